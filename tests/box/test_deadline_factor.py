"""The setting that stretches omabox's own deadlines on a slow machine."""

import re
import sys

import pytest
from harness import ROOT, WAIT, succeed

from omabox.actions.windows import Windows
from omabox.box import client

VARIABLE = "OMABOX_DEADLINE_FACTOR"
PLAIN_DEADLINE = re.compile(r"^([A-Z_, ]*(?:DEADLINE|TIMEOUT|GRACE)[A-Z_, ]*) = [\d., ]+$", re.MULTILINE)
NOT_STRETCHED = {
    # Defaults of a caller's timeout.
    "actions/browser.py LOAD_TIMEOUT",
    "actions/browser_tools.py STATE_TIMEOUT",
    "actions/commands.py START_TIMEOUT",
    "actions/elements.py TARGET_TIMEOUT",
    "actions/meanings.py DEFAULT_TIMEOUT",
    "actions/plugins.py PANEL_TIMEOUT",
    "api/replay.py USUAL_REPLAY_TIMEOUT",
    "box/options/notify_settings.py LONGEST_TIMEOUT",
    # An agent's own limit on a hook, and the time for which a lost sandbox is paid for.
    "guard/agents/hooks.py APPROVAL_TIMEOUT",
    "runtimes/e2b.py SANDBOX_TIMEOUT, RENEWAL_INTERVAL",
    # It matches a pause of the pointer.
    "session/handlers/evidence/pictures.py HOVER_TIMEOUT",
}


def start_deadline(host, **env):
    code = "from omabox.actions.plan import START_DEADLINE; print(START_DEADLINE)"
    return float(succeed(sys.executable, "-c", code, env=host.env | env))


def test_a_box_keeps_the_factor_that_it_started_with(host):
    host("up", "--size", "320x200", "--no-shell", env={VARIABLE: "4"})
    # The server usually kills a job two seconds after asking it to end.
    slow_to_end = "trap 'sleep 2.3; echo whole > ~/ended; exit' TERM; echo ready; sleep 60 & wait"
    job = host("run", "-d", "--", "sh", "-c", slow_to_end).stdout.split()[0]
    host("wait", "log", "--job", job, "ready", *WAIT)
    host("jobs", "stop", job)
    assert host.sh("cat ~/ended") == "whole\n"

    given = host("wait", "window", "nothing", "--timeout", "100ms", code=124).stderr
    assert "in 0.1s" in given
    assert "deadline_factor" not in given

    job = host("run", "-d", "--", "sh", "-c", f"echo {'a' * 60}!; sleep 60").stdout.split()[0]
    assert "raise the setting deadline_factor" in host("wait", "log", "--job", job, r"^(\w+\s?)+$", code=124).stderr


@pytest.mark.no_box
def test_a_caller_outwaits_a_box_whose_deadlines_are_longer():
    assert client.time_limit(Windows(), box_factor=100) > 100 * 30


@pytest.mark.no_box
def test_the_variable_comes_before_the_file(host):
    assert (host("config", "deadline_factor").stdout, start_deadline(host)) == ("1\n", 180)
    host("config", "deadline_factor", "2.5")
    assert (host("config", "deadline_factor").stdout, start_deadline(host)) == ("2.5\n", 450)
    assert start_deadline(host, **{VARIABLE: "10"}) == 1800


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.no_box
def test_any_editors_file_gives_the_same_factor(host, encoding):
    text = '  "deadline_factor"="3"  # Büro\r\n# deadline_factor = 9\r\n'
    (host.home / ".config/omabox/config.toml").write_text(text, encoding)
    assert (host.json("config")["deadline_factor"], start_deadline(host)) == (3, 540)


@pytest.mark.parametrize(
    ("text", "factor"),
    [("deadline_factor = 0x10\n", 16), ("notify_command = '''\ndeadline_factor=9\n'''\n", 1)],
)
@pytest.mark.no_box
def test_the_factor_in_force_is_the_one_that_config_shows(host, text, factor):
    host.write(".config/omabox/config.toml", text)
    assert (host.json("config")["deadline_factor"], start_deadline(host)) == (factor, 180 * factor)


@pytest.mark.no_box
def test_a_bad_factor_is_named_and_can_be_removed(host):
    for value in ("0.5", "101", "nan"):
        assert "is not a number from 1 to 100" in host("config", "deadline_factor", value, code=2).stderr
    assert f"{VARIABLE} is '4x'" in host("up", env={VARIABLE: "4x"}, code=2).stderr
    host.write(".config/omabox/config.toml", "# Mine.\ndeadline_factor = true\n")
    assert "line 2: deadline_factor is" in host("up", code=1).stderr
    assert host.json("config", "deadline_factor", "--unset") == {"deadline_factor": 1}


@pytest.mark.no_box
def test_each_deadline_is_stretched_or_listed_as_an_exception():
    package = ROOT / "omabox"
    plain = {
        f"{path.relative_to(package)} {name}"
        for path in package.rglob("*.py")
        for name in PLAIN_DEADLINE.findall(path.read_text())
    }
    assert plain - NOT_STRETCHED == set(), "write it as stretched(SECONDS), from omabox.system.deadlines"
