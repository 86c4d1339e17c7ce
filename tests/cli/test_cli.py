import json
import re

import pytest

from omabox.cli import index, outline
from omabox.cli.program import command_at, execute
from omabox.runtimes import OFFERS
from omabox.runtimes.hyprland import NEWEST_TESTED, find_hyprland


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nonsense"], "nonsense"),
        (["up", "--nonsense"], "--nonsense"),
        (["up", "bad/name"], "bad/name"),
        (["up", "x" * 41], "40"),
        (["up", "--size", "big"], "big"),
        (["up", "--size", "99999x10"], "8192"),
        (["up", "--size", "1366x768", "--scale", "1.5"], "0.6667, 1, 2"),
        (["up", "--scale", "nan"], "nan"),
        (["up", "--idle", "soon"], "soon"),
        (["up", "--env", "NOVALUE"], "NOVALUE"),
        (["up", "--env", "LD_PRELOAD=x"], "LD_PRELOAD"),
        (["up", "--env", "HOME=/x"], "HOME"),
        (["up", "--layout", 'us"})'], "layout"),
        (["shot", "-g", "1,2,3"], "1,2,3"),
        (["click", "one", "2"], "one"),
        (["click", "1", "2", "thumb"], "thumb"),
        (["wait", "still", "--timeout", "-1s"], "-1s"),
        (["keys"], "COMBO"),
        (["run"], "CMD"),
        (["run", "--wait", "true"], "-d"),
    ],
)
@pytest.mark.no_box
def test_wrong_usage_names_the_value(host, arguments, named):
    done = host(*arguments, code=2)
    assert done.stderr.startswith("omabox: ")
    assert named in done.stderr
    assert (done.stdout, host.leftovers()) == ("", [])


@pytest.mark.no_box
def test_help_lists_the_everyday_commands_first_and_every_command_under_a_heading(host):
    overview = host("--help").stdout
    headings = re.findall(r"^(\S.*):$", overview, re.MULTILINE)
    assert headings == ["Options", *outline.HEADINGS]
    assert re.findall(r"^  ([a-z-]{2,}) {2}", overview.partition("Everyday:")[2], re.MULTILINE) == outline.names()
    assert {path.split()[0] for path in index.PATHS} == set(outline.names())


@pytest.mark.no_box
def test_every_command_and_parameter_has_help(capsys):
    for path in [*index.PATHS, *outline.GROUPS]:
        assert execute([*path.split(), "--help"]) == 0
        assert f"omabox {path}" in capsys.readouterr().out
    for path in index.PATHS:
        command = command_at(path)
        assert command.help, path
        assert all(parameter.field.help for parameter in command.grammar.parameters), path


@pytest.mark.shares_box
def test_logs(omabox):
    assert "Hyprland" in omabox("log").stdout
    assert "Bar configured" in omabox.json("log", "waybar")["text"]
    assert "waybar" in omabox("log", "nothing", code=1).stderr


BATCH = """# A comment.
run -d -- foot sh -c 'head -n1 > ~/typed'

omabox wait window foot --timeout 60s   # So is this.
keys -t "a #1 'b'" -t c#d Return
wait cmd --timeout 60s -- test -s /home/box/typed
run -- cat /home/box/typed
"""


@pytest.mark.parametrize(
    "saved",
    [BATCH.encode(), ("\ufeff" + BATCH.replace("\n", " \r\n ")).encode(), BATCH.encode("utf-16")],
    ids=["plain", "windows", "utf-16"],
)
def test_batch(host, saved):
    host("up", "named")
    (host.work / "steps").write_bytes(saved)
    assert host("batch", "steps", "-b", "named").stdout.endswith("a #1 'b'c#d\n")


@pytest.mark.shares_box
def test_batch_checks_every_line_first_and_stops_at_a_failure(omabox):
    assert "line 2" in omabox("batch", "-", input="run touch /tmp/ran\nclick nowhere\n", code=2).stderr
    assert "line 2" in omabox("batch", "-", input="run touch /tmp/ran\nkeys -t 'open\n", code=2).stderr
    done = omabox("batch", "-", "--json", input="run echo hi\nwindows\nrun false\nrun touch /tmp/ran", code=1)
    assert "line 3" in done.stderr
    assert json.loads(done.stdout)[:2] == [{"exit_code": 0, "stdout": "hi\n", "stderr": ""}, []]
    omabox.sh("test ! -e /tmp/ran")


def test_doctor_tries_a_box_and_explains_a_failure(host):
    report = host.json("doctor")
    assert {check["name"] for check in report["checks"]} >= {"user namespaces", "hyprland", "renderer", "fonts"}
    lacking = {check["name"]: check["status"] for check in report["checks"] if check["status"] != "ok"}
    if find_hyprland().version()[:2] > NEWEST_TESTED:
        assert lacking.pop("hyprland") == "warn"
    assert lacking.items() <= dict.fromkeys(["image", *OFFERS], "off").items()
    assert host.leftovers() == []
    broken = host("doctor", env={"OMABOX_HYPRLAND": "/nowhere"}, code=1).stdout
    assert "fail  hyprland" in broken
    assert "omabox setup" in broken
