"""What differs between Hyprland's versions. tests/run runs these on two of them."""

import json
import random

import pytest
from harness import WAIT, coloured_foot, colours, eventually

from omabox import Box, OmaboxError
from omabox.compositor.workspaces import WorkspaceNumbers
from omabox.runtimes.hyprland import NEWEST_TESTED, Installation
from omabox.system import hyprland_replies
from omabox.system.hyprland_replies import Workspace

pytestmark = pytest.mark.second_pass

RED = (255, 0, 0)
CLIENT = {
    "address": "0x1",
    "at": [0, 0],
    "size": [9, 9],
    "monitor": 0,
    "pid": 7,
    "class": "foot",
    "title": "a\x1b",
    "workspace": {"address": "web", "type": "normal", "name": "web"},
}
LAUNCHER = """import sys
import gi

gi.require_version("Gtk", "3.0")
gi.require_version("GtkLayerShell", "0.1")
from gi.repository import Gtk, GtkLayerShell

window, entry = Gtk.Window(), Gtk.Entry()
GtkLayerShell.init_for_window(window)
GtkLayerShell.set_namespace(window, "my launcher")
GtkLayerShell.set_keyboard_mode(window, GtkLayerShell.KeyboardMode.EXCLUSIVE)
entry.connect("activate", lambda _: (print(entry.get_text()), Gtk.main_quit()))
window.add(entry)
window.show_all()
Gtk.main()"""


def terminal(box, title, colour):
    box.start([*coloured_foot(colour), "--title", title, "sleep", "1000"])
    box.wait_window(title, timeout="60s")


@pytest.mark.core
def test_named_and_special_workspaces(omabox):
    box = Box.get()

    def windows():
        return {window["title"]: window for window in omabox.json("windows")}

    terminal(box, "numbered", "0000ff")
    box.hyprctl("dispatch", 'hl.dsp.focus({workspace = "name:web"})')
    terminal(box, "named", "ff0000")
    box.hyprctl("dispatch", 'hl.dsp.workspace.toggle_special("notes")')
    terminal(box, "scratch", "00ff00")
    first = windows()
    assert {title: (each["workspace_name"], each["special"], each["visible"]) for title, each in first.items()} == {
        "numbered": ("1", False, False),
        "named": ("web", False, True),
        "scratch": ("special:notes", True, True),
    }
    assert {title: each["workspace"] for title, each in first.items()} == {
        "numbered": 1,
        "named": -1337,
        "scratch": -98,
    }
    assert "special:notes" in omabox("windows").stdout
    # The special workspace covers the named one, whose window must be captured on its own.
    box.wait_still()
    assert box.shot(window="named").image().getpixel((300, 300)) == RED

    box.hyprctl("dispatch", 'hl.dsp.workspace.toggle_special("notes")')
    box.hyprctl("dispatch", 'hl.dsp.focus({workspace = "name:mail"})')
    terminal(box, "other", "000000")
    later = windows()
    assert [title for title, each in later.items() if each["visible"]] == ["other"]
    assert (later["named"]["workspace"], later["other"]["workspace"]) == (-1337, -1338)
    assert box.focus_window("named").visible


@pytest.mark.core
@pytest.mark.shares_box
def test_a_launcher_takes_the_keys(omabox):
    box = Box.get()
    terminal(box, "behind", "000000")
    launcher = box.start(["/usr/bin/python3", "-c", LAUNCHER])
    box.wait_layer("my launcher", timeout="60s")
    assert "'my launcher' holds the keyboard" in omabox("keys", "--window", "behind", "a", code=1).stderr
    assert "takes no keys" in omabox("keys", "--window", "layer:waybar", "a", code=1).stderr
    omabox("keys", "--window", "layer:my launcher", "-t", "firefox", "Return")
    box.wait_job(launcher.id, timeout="60s")
    assert box.log(launcher.id).splitlines()[-1] == "firefox"


def test_an_error_in_omaboxs_own_lua_is_reported(omabox):
    box = Box.get()
    terminal(box, "any", "000000")
    box.hyprctl("eval", "hl.get_layers = function() return {{mapped = true, renamed = 1}} end")
    assert "attempt to compare" in omabox("keys", "--window", "any", "a", code=1).stderr


@pytest.mark.parametrize("workspace", ["name:boxes", "special:boxes"])
def test_peek_opens_on_a_named_or_special_workspace(host, desktop, workspace):
    host.up(size="640x480")
    host("run", "-d", "--", *coloured_foot("ff0000"))
    assert host("peek", "--workspace", workspace).stderr == ""
    window = desktop.window("class:omabox-peek")
    assert (window["workspace_name"], window["visible"]) == (workspace.removeprefix("name:"), False)
    assert host("peek", "--focus").stderr == ""
    eventually(lambda: RED in colours(desktop.shot()))


def test_a_rule_that_the_users_hyprland_refuses_is_reported(host, desktop):
    host.up(size="640x480")
    desktop("hyprctl", "eval", 'hl.window_rule = function() error("rules have moved") end')
    assert "rules have moved" in host("peek").stderr
    desktop("wait", "window", "class:omabox-peek", *WAIT)


@pytest.mark.no_box
def test_doctor_warns_of_a_hyprland_newer_than_any_tested(host, monkeypatch):
    from omabox.setup import doctor

    (program := host.root / "hyprland/usr/bin/Hyprland").parent.mkdir(parents=True)
    program.touch()
    monkeypatch.setenv("OMABOX_HYPRLAND", str(host.root / "hyprland"))
    monkeypatch.setattr(doctor, "CHECKS", [check for check in doctor.CHECKS if check[0] == "hyprland"])
    major, minor = NEWEST_TESTED
    for version, status in {(major, minor, 9): "ok", (major, minor + 1, 0): "warn", (0, 54, 0): "fail"}.items():
        monkeypatch.setattr(Installation, "version", lambda _, version=version: version)
        [finding] = doctor.examine()
        assert (finding.status, "newer than" in finding.detail) == (status, status == "warn")


@pytest.mark.no_box
def test_a_reply_may_gain_keys_and_lose_optional_ones():
    reply = json.dumps([CLIENT | {"novelty": {"a": 1}}]).replace("\\u001b", "\x1b")
    [client] = hyprland_replies.CLIENTS.decode(reply)
    assert (client.title, client.workspace, client.floating) == ("a\x1b", Workspace("web"), False)
    for key in CLIENT:
        with pytest.raises(OmaboxError, match=f"`clients`.*`{key}`.*upgrade omabox"):
            hyprland_replies.CLIENTS.decode(json.dumps([{name: CLIENT[name] for name in CLIENT if name != key}]))


@pytest.mark.no_box
def test_a_title_does_not_end_a_reply_in_a_batch():
    title = '"}]\n\n\n["wrong"]'
    clients = json.dumps([CLIENT | {"title": title}]).replace("\\n", "\n")
    [client], rest = hyprland_replies.CLIENTS.decode_first(f'{clients}\n\n\n["right"]')
    assert (client.title, hyprland_replies.CONFIG_ERRORS.decode(rest)) == (title, ["right"])


@pytest.mark.no_box
def test_a_damaged_reply_is_an_error_of_ours():
    rng, reply, refused = random.Random(11), json.dumps([CLIENT]), 0
    for _ in range(2000):
        at = rng.randrange(len(reply))
        damaged = reply[:at] + rng.choice(["", "null", "0", '"', "[", "{}", "-", "."]) + reply[at + rng.randrange(4) :]
        try:
            [client] = hyprland_replies.CLIENTS.decode(damaged)
        except OmaboxError:
            refused += 1
        else:
            assert isinstance(client.pid, int)
    assert 0 < refused < 2000


@pytest.mark.no_box
def test_workspaces_without_ids_get_distinct_numbers_below_zero():
    numbers = WorkspaceNumbers()
    workspaces = [Workspace(f"{kind}{index}") for index in range(150) for kind in ("special:", "named")]
    given = [numbers.number_of(workspace) for workspace in workspaces]
    assert (len(set(given)), max(given)) == (300, -2)
    assert [numbers.number_of(workspace) for workspace in workspaces] == given
