"""What happens to running boxes and to agents when omabox, Python or the private Hyprland is replaced."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import msgspec
import pytest
import small_omarchy as small
from harness import MACHINE, PYTHON, ROOT, WAIT, copy_of_source, succeed

from omabox.actions.base import Caller, Envelope, decode_call, encode
from omabox.box import other_versions, registry
from omabox.box.keeper import code_snapshot
from omabox.errors import UsageError, explained

pytestmark = pytest.mark.timeout(900)

# It gives the tree in $NEW_HYPRLAND in place of a download, and notes the suite that it was asked for.
MMDEBSTRAP = """#!/bin/bash
echo "${@: -2:1}" > ~/suite
mkdir "${@: -1}" && ln -s "$NEW_HYPRLAND/usr" "${@: -1}/usr"
"""


@pytest.fixture
def environment(host):
    """A virtual environment with omabox installed in it. `environment.install()` makes all of it anew."""

    class Environment:
        folder, source = host.root / "venv", copy_of_source(host.root / "source")
        omabox = folder / "bin/omabox"

        def install(self):
            succeed("uv", "venv", "--clear", "--python", PYTHON, self.folder, env=MACHINE)
            succeed("uv", "pip", "install", "--python", self.folder, self.source, env=MACHINE)

        def __call__(self, *words, **env):
            user = {name: value for name, value in host.env.items() if name != "PYTHONPATH"} | env
            return subprocess.run([self.omabox, *words], env=user, cwd=host.work, capture_output=True, text=True)

    made = Environment()
    made.install()
    return made


def test_a_box_works_after_omabox_is_installed_again_and_after_it_is_removed(host, environment):
    assert environment("up", "--size", "640x480").returncode == 0
    module = environment.source / "omabox/session/handlers/input/keyboard.py"
    module.write_text(module.read_text() + "raise SystemExit('a later version, which a running box must not load')\n")
    environment.install()
    job = [
        "run -d -- foot sh -c 'head -n1 > ~/typed'",
        f"wait window foot {' '.join(WAIT)}",
        "keys -t kept Return",
        f"wait window foot --gone {' '.join(WAIT)}",
        "save work",
        "file get typed -",
    ]
    done = environment("batch", host.write("job", "\n".join(job)))
    assert (done.returncode, done.stdout[-5:]) == (0, "kept\n"), done.stderr

    # These load the remaining libraries, and parts of the keeper, for the first time.
    shutil.rmtree(environment.folder)
    host("secret", "set", "a=b", input="hidden")
    assert host("secret", "get", "a=b").stdout == "hidden"
    host("record", "start")
    host("shot", "-o", "picture.jpg")
    host("widget", "snapshot")
    assert host.json("record", "stop")["seconds"] > 0
    assert "ModuleNotFoundError" not in host("log", "box").stdout


def test_an_old_snapshot_of_the_code_is_removed_only_once_no_box_holds_it(host):
    source = copy_of_source(host.root / "source")
    host.env |= {"PYTHONPATH": str(source), "XDG_CACHE_HOME": str(host.home / ".cache")}

    def start_a_later_version(name):
        long_ago = time.time() - 2 * code_snapshot.KEPT_UNUSED
        for snapshot in snapshots():
            os.utime(snapshot, (long_ago, long_ago))
        (source / "omabox/errors.py").touch()
        host("up", name, "--size", "320x200", "--no-shell")

    def snapshots():
        return set(host.home.glob(".cache/omabox/code/omabox-*"))

    start_a_later_version("first")
    [first] = snapshots()
    start_a_later_version("second")
    [second] = snapshots() - {first}
    assert first.exists()
    host("down", "first")
    start_a_later_version("third")
    assert (first.exists(), second.exists()) == (False, True)


def hook_of(settings):
    [entry] = json.loads(settings.read_text())["hooks"]["PreToolUse"]
    return entry["hooks"][0]["command"]


def reword_hook_as_the_first_release(settings):
    judge, _, _ = hook_of(settings).partition(" || ")
    old_line = f"{judge} || {{ test $? = 2 || echo 'omabox: denied, since its hook failed' >&2; exit 2; }}"
    settings.write_text(settings.read_text().replace(json.dumps(hook_of(settings)), json.dumps(old_line)))
    assert hook_of(settings) == old_line


@pytest.mark.no_box
def test_setup_updates_what_was_accepted_but_not_the_hook_that_codex_trusts(host):
    host.write(".codex/config.toml", "")
    host.write(".config/waybar/config", "{}")
    style = host.write(".config/waybar/style.css", "")
    host("setup", "--yes")
    host("guard", "on", "--approval")
    claude, codex = host.home / ".claude/settings.json", host.home / ".codex/hooks.json"
    new_hook, new_style = hook_of(claude), style.read_text().replace("#f7768e", "red")
    style.write_text(new_style.replace(", #custom-omabox.stopped", ""))
    reword_hook_as_the_first_release(claude)
    reword_hook_as_the_first_release(codex)
    trusted = codex.read_text()

    updated = host("setup", "--json")
    assert json.loads(updated.stdout)["changed"] == [str(claude), str(style)]
    assert "--yes" not in updated.stderr
    assert (hook_of(claude), style.read_text()) == (new_hook, new_style)
    host("guard", "on")
    assert codex.read_text() == trusted
    # The hook of another installation must change, and then the user is told.
    codex.write_text(trusted.replace("KILL 570 ", "KILL 570 /elsewhere"))
    assert "/hooks" in host("guard", "on").stderr


@pytest.mark.no_box
def test_setup_updates_the_plugin_in_omarchys_bar(host):
    small.four(host)
    host.write(".config/omarchy/shell.json", json.dumps({"bar": {"layout": {"left": [{"id": "omabox"}]}}}))
    widget = host.write(".config/omarchy/plugins/omabox/Widget.qml", "// Of an earlier version.")
    assert f"Updated the widget: {widget}" in host("setup").stdout
    assert widget.read_text() == (ROOT / "share/omarchy/Widget.qml").read_text()


def test_a_box_of_an_earlier_version_refuses_what_it_lacks_and_says_how_to_keep_its_files(host):
    host.up(size="320x200", no_shell=True)
    path = host.runtime / "omabox/boxes/default/box.json"
    path.write_text(json.dumps({key: value for key, value in json.loads(path.read_text()).items() if key != "version"}))
    record = registry.running("default")
    assert "omabox save SAVE -b default" in host("watch", code=1).stderr

    def refusal(action, fields):
        with pytest.raises(UsageError) as refused:
            decode_call(encode(Envelope(action, msgspec.Raw(encode(fields)), Caller())))
        return str(other_versions.explain(record, refused.value))

    assert "started by omabox 0.1.0, which lacks the action 'newer'; to start it again" in refusal("newer", {})
    assert "lacks the option 'newer' of 'shot'" in refusal("shot", {"newer": 1})
    assert "0.1.0" not in refusal("shot", {"screen": "first"})
    assert "omabox save" in other_versions.explain(record, explained(ImportError("replaced"))).hint
    assert f"{record.folder}/home" in other_versions.explain(record, explained(ModuleNotFoundError("deleted"))).hint


def test_after_an_upgrade_of_python_it_says_how_to_repair_it_and_locks_nobody_out(host, environment):
    later_python = MACHINE.get("OMABOX_TEST_LATER_PYTHON")
    if not later_python:
        pytest.skip("it needs a second Python, which tests/run gets with micromamba")
    assert environment("guard", "on", "--approval").returncode == 0
    claude, codex = host.home / ".claude/settings.json", host.home / ".codex/hooks.json"
    hooks = {"claude": hook_of(claude), "codex": hook_of(codex)}

    def answer(agent):
        event = json.dumps({"tool_input": {"command": "omabox ls"}})
        env = {name: value for name, value in host.env.items() if name != "PYTHONPATH"}
        return subprocess.run(["sh", "-c", hooks[agent]], env=env, input=event, capture_output=True, text=True)

    assert [(done.returncode, done.stdout) for done in map(answer, hooks)] == [(0, "")] * 2

    (python := environment.folder / "bin/python").unlink()
    python.symlink_to(later_python)
    (environment.folder / "pyvenv.cfg").write_text(f"home = {Path(later_python).parent}\n")
    (environment.folder / "pipx_metadata.json").touch()
    for words, status in ((["ls"], 1), (["up"], 1), (["run", "true"], 125)):
        done = environment(*words)
        assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
        assert "to repair it, run `pipx reinstall omabox`" in done.stderr

    asked = json.loads(answer("claude").stdout)["hookSpecificOutput"]
    assert asked["permissionDecision"] == "ask"
    assert "To repair omabox" in asked["permissionDecisionReason"]
    denied = answer("codex")
    assert denied.returncode == 2
    assert "pipx reinstall omabox" in denied.stderr and "omabox guard off" in denied.stderr
    assert "for a person" in environment("guard", "off", CODEX_THREAD_ID="a").stderr
    assert codex.exists()
    assert environment("guard", "off").returncode == 0
    assert (claude.exists(), codex.exists()) == (False, False)

    # A Python that was removed leaves the hook's own words.
    python.unlink()
    assert json.loads(answer("claude").stdout)["hookSpecificOutput"] == asked
    assert "To repair omabox" in answer("codex").stderr


def test_a_new_private_hyprland_must_draw_before_it_replaces_the_old(host):
    working = Path(host.env.pop("OMABOX_HYPRLAND"))
    if working == Path("/"):
        pytest.skip("this machine has a Hyprland of its own, and so no private one")
    # This one tells its version, but finds no Mesa to draw with.
    broken = host.root / "broken"
    (broken / "usr").mkdir(parents=True)
    subprocess.run(["cp", "-a", "--link", working / "usr/bin", working / "usr/lib", broken / "usr"], check=True)
    host.env["PATH"] = f"{host.write('bin/mmdebstrap', MMDEBSTRAP, 0o755).parent}:{host.env['PATH']}"
    data = host.home / ".local/share/omabox"
    host("config", "size", "320x200")

    def upgrade(suite, tree, code=0):
        return host("setup", "--system", "--hyprland", suite, env={"NEW_HYPRLAND": str(tree)}, code=code).stderr

    def installed():
        return (data / "hyprland/.packages").read_text().split()[0], sorted(os.listdir(data))

    upgrade("forky", working)
    host("up")
    assert "the one that you had is kept" in upgrade("sid", broken, code=1)
    assert installed() == ("forky", ["hyprland"])
    assert "Running boxes may need" in upgrade("trixie-backports", working)
    assert installed() == ("trixie-backports", ["hyprland", "retired"])
    assert (host.home / "suite").read_text() == "trixie\n"
    assert "BOX-0" in host.sh("hyprctl monitors")
    host("down")
    host("setup", "--system")
    assert installed() == ("trixie-backports", ["hyprland"])
    assert "not a Debian suite" in upgrade("sid;ls", working, code=2)
