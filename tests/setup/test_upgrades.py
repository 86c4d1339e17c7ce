"""What happens to running boxes and to agents when omabox, Python or the private Hyprland is replaced."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import MACHINE, PYTHON, WAIT, copy_of_source, succeed

from omabox.box.keeper import code_snapshot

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
