import json
import sys
import tomllib

import pytest
from harness import APPS, OMABOX, WAIT

pytestmark = pytest.mark.second_pass

CLAUDE = """{
  "model": "x",
  "hooks": {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "mine"}]}]
  }
}
"""
CODEX = """# Mine.
model = "x"  # Keep.

[shell_environment_policy]
set = { BROWSER = "lynx", A = "1" }

[projects."/p"]
trust_level = "trusted"
"""


def test_a_stray_window_fails_while_boxes_peek_and_host_work(host, desktop):
    (host.runtime / "wayland-0").symlink_to(host.runtime / "wayland-1")
    guarded = ("guard", "exec", "--")
    for app, complaint in [
        (["foot", "true"], "failed to connect to wayland"),
        (["/usr/bin/python3", APPS / "qt_probe.py", "qt", "stray"], "platform plugin"),
        (["xterm", "-e", "true"], "open display"),
    ]:
        done = host(*guarded, *app, code=None)
        assert done.returncode != 0
        assert complaint in done.stderr
    assert "omabox host" in host(*guarded, "xdg-open", "http://127.0.0.1:9", code=1).stderr
    assert desktop.json("windows") == []
    host(*guarded, *OMABOX, "up")
    host(*guarded, *OMABOX, "peek")
    assert desktop.window("omabox-peek")["workspace"] == 9
    assert "for a person" in host(*guarded, *OMABOX, "guard", "off", code=1).stderr
    # As under Codex, which keeps no old values: from the agent's own process, or else from Hyprland's lock.
    lost = {"OMABOX_GUARD": "1", "WAYLAND_DISPLAY": "omabox-guard"}
    asking = [*OMABOX, "host", "--", "printenv", "WAYLAND_DISPLAY"]
    agent = host.spawn(["sh", "-c", 'env OMABOX_GUARD=1 WAYLAND_DISPLAY=x "$@"; :', "sh", *asking], stdout=-1)
    assert agent.communicate()[0] == "wayland-1\n"
    assert host(*asking[len(OMABOX) :], env=lost).stdout == "wayland-1\n"
    # With a command, since the login shell of a system user ends at once.
    host.start(*guarded, *OMABOX, "host", "--", "foot", "--title", "wanted", "cat")
    desktop("wait", "window", "wanted", *WAIT)
    assert host.json("guard", "log")[-1]["command"] == "foot --title wanted cat"
    host("host", "--", "sh", "-c", "exit 7", code=7)
    host("host", "--", "no-such-program", code=127)


def test_with_a_guard_on_file_actions_stay_in_the_workspace(omabox):
    (omabox.work / "away").symlink_to(omabox.home)
    omabox.sh("echo x > ~/x; mkdir -p ~/tree/.git/hooks; touch ~/tree/.git/hooks/pre-commit")
    guarded = ("guard", "exec", "--", *OMABOX)
    omabox(*guarded, "file", "get", "x", "kept")
    omabox(*guarded, "file", "put", "kept", "y")
    for refused in (
        *(("file", "get", "x", place) for place in ("../x", "away/x", ".git/hooks/x", ".mcp.json")),
        ("file", "get", "tree", "."),
        ("file", "put", omabox.write("notes", "private"), "z"),
        ("shot", "-o", omabox.home / "a.png"),
    ):
        assert "a guard is on" in omabox(*guarded, *refused, code=1).stderr
    assert not [*omabox.root.glob("x"), *omabox.home.glob("x"), *omabox.work.glob("**/.git")]
    assert "batch may not" in omabox(*guarded, "batch", "-", input="ls\nhost -- true\n", code=1).stderr


@pytest.mark.parametrize("dress", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.no_box
def test_on_twice_then_off_restores_the_files(host, dress):
    files = {host.write(".claude/settings.json", ""): dress(CLAUDE), host.write(".codex/config.toml", ""): dress(CODEX)}
    for path, text in files.items():
        path.write_bytes(text.encode())
    host("guard", "on", "--approval")
    assert host.json("guard", "on")["changed"] == []
    assert host.json("guard")["codex"] == {"display": True, "approval": True, "sandbox": False}
    claude, codex = (path.read_text(encoding="utf-8-sig") for path in files)
    assert [len(entries) for entries in json.loads(claude)["hooks"].values()] == [1, 2]
    assert tomllib.loads(codex)["shell_environment_policy"]["set"]["WAYLAND_DISPLAY"] == "omabox-guard"
    host("guard", "off")
    assert {path: path.read_bytes().decode() for path in files} == files
    assert not (host.home / ".codex/hooks.json").exists()


@pytest.mark.no_box
def test_off_keeps_what_was_changed_meanwhile(host):
    claude, codex = host.write(".claude/settings.json", CLAUDE), host.write(".codex/config.toml", CODEX)
    host("guard", "on", "--approval", "--sandbox")
    claude.write_text(json.dumps(json.loads(claude.read_text()) | {"theme": "dark"}, indent=4))
    codex.write_text(codex.read_text() + "\n[tui]\nx = 1  # New.\n")
    host("setup", "--remove", env={"CODEX_THREAD_ID": "a"}, code=1)
    host("setup", "--remove")
    assert json.loads(claude.read_text()) == json.loads(CLAUDE) | {"theme": "dark"}
    assert tomllib.loads(codex.read_text()) == tomllib.loads(CODEX) | {"tui": {"x": 1}}
    assert all(comment in codex.read_text() for comment in ("# Mine.", "# Keep.", "# New."))


@pytest.mark.no_box
def test_with_no_settings_off_leaves_nothing(host):
    host("guard", "on", "--approval")
    host("guard", "off")
    assert sorted(path.name for path in host.home.iterdir()) == [".config", ".local"]


@pytest.mark.no_box
def test_links_stay_and_their_last_target_changes(host):
    real = host.write("dotfiles/settings.json", CLAUDE, 0o640)
    (middle := host.home / "store/settings.json").parent.mkdir()
    middle.symlink_to(real)
    middle.parent.chmod(0o555)
    (first := host.home / "elsewhere/settings.json").parent.mkdir()
    first.symlink_to(middle)
    moved = {"CLAUDE_CONFIG_DIR": str(first.parent)}
    host("guard", "on", "claude", env=moved)
    assert "guard hook" in real.read_text()
    assert (first.is_symlink(), middle.is_symlink(), real.stat().st_mode & 0o777) == (True, True, 0o640)
    host("guard", "off", env=moved)
    assert (real.read_text(), first.is_symlink()) == (CLAUDE, True)


@pytest.mark.parametrize("switch", ["on", "off"])
@pytest.mark.no_box
def test_a_broken_file_is_named_and_nothing_is_touched(host, switch):
    settings = host.write(".claude/settings.json", broken := '{\n  "model": "x",\n}\n')
    assert f"{settings}: line 2" in host("guard", switch, code=1).stderr
    assert (settings.read_text(), (host.home / ".codex").exists()) == (broken, False)
    settings.write_text(CLAUDE)
    config = host.write(".codex/config.toml", "model =\n")
    assert f"{config} is not valid TOML" in host("guard", switch, code=1).stderr
    assert settings.read_text() == CLAUDE


@pytest.mark.no_box
def test_the_agent_inherits_no_ignored_signal(host):
    status = host("guard", "exec", "--", "grep", "SigIgn", "/proc/self/status").stdout
    assert int(status.split()[1], 16) & 1 << 12 == 0
    host("guard", "exec", "--", sys.executable, "-c", "raise SystemExit(4)", code=4)


# Like the real one, it calls its commands by their absolute paths.
OMARCHY = """#!/bin/sh
here=${0%/*}
if [ -x "$here/omarchy-$1-$2" ]; then command=$1-$2; shift 2; else command=$1; shift; fi
[ "$1" != --help ] && [ -x "$here/omarchy-$command" ] || { echo usage; exit; }
exec "$here/omarchy-$command" "$@"
"""


@pytest.mark.no_box
def test_omarchys_commands_are_refused_unless_they_only_read(host):
    host.env["PATH"] = f"{host.write('bin/omarchy', OMARCHY, 0o755).parent}:{host.env['PATH']}"
    for name in ("theme-set", "theme-list", "bar", "system-reboot", "cmd-present", "novel"):
        host.write(f"bin/omarchy-{name}", f"#!/bin/sh\necho {name} >> ~/ran", 0o755)
    refused = ["omarchy theme set nord", "omarchy bar position bottom", "omarchy-system-reboot", "omarchy novel"]
    refused += ["omarchy theme set list", "omarchy theme set nord --help", "omarchy-theme-set --help"]
    allowed = ["omarchy theme list", "omarchy-theme-list", "omarchy cmd present git", "omarchy theme set --help"]
    allowed += ["omarchy theme", "omarchy --help"]
    script = "".join(f"{line} >/dev/null; echo $?\n" for line in refused + allowed)
    done = host("guard", "exec", "--", "sh", "-c", script)
    assert done.stdout.split() == ["1"] * len(refused) + ["0"] * len(allowed)
    assert done.stderr.count("omabox host") == len(refused)
    assert (host.home / "ran").read_text().split() == ["theme-list", "theme-list", "cmd-present"]
