import os
import signal
import subprocess

import pytest
from harness import WAIT, Exits, colours, eventually
from PIL import ImageChops

BLUE, RED = (0, 0, 255), (255, 0, 0)
AGENT = {"OMABOX_SESSION": ""}


def window_pid(host, name):
    """Found by the log that it holds locked."""
    found = subprocess.run(["pgrep", "-f", f"omabox-window {name}$"], capture_output=True, text=True, check=True)
    [pid] = [int(pid) for pid in found.stdout.split() if str(host.home) in os.readlink(f"/proc/{pid}/fd/2")]
    return pid


def middle(desktop):
    return desktop.shot().getpixel((640, 300))


@pytest.mark.second_pass
def test_peek_shows_the_box_on_workspace_9_and_disturbs_nothing(host, desktop):
    mine = desktop.app("gtk3", "mine")
    host.up(size="800x400")
    app = host.app("qt")
    host("peek", env=AGENT)
    window = desktop.window("class:omabox-peek")
    assert (window["workspace"], window["active"], window["visible"]) == (9, False, False)
    assert desktop.json("hyprctl", "activeworkspace")["id"] == 1
    desktop("keys", "-t", "still mine", "Return")
    assert mine.expect("text") == ["still mine"]
    assert "already open" in host("peek").stderr
    assert (len(desktop.json("windows")), host.json("ls")[0]["peeking"]) == (2, True)

    host("peek", "--focus")
    eventually(lambda: middle(desktop), BLUE)
    picture = desktop.shot("--window", "class:omabox-peek")
    left, top, right, bottom = ImageChops.difference(picture, picture.crop((0, 0, 1, 1)).resize(picture.size)).getbbox()
    assert (right - left, (right - left) / (bottom - top)) == (picture.width, pytest.approx(2, abs=0.01))
    desktop("click", 640, 300)
    desktop("keys", "-t", "not for the box", "Return")
    host("keys", "-t", "own", "Return")
    assert (app.expect("text"), app.all("press")) == (["own"], [])

    host("window", "close", "probe")
    host.app("gtk3")
    eventually(lambda: middle(desktop), RED)
    host("move", 400, 200)
    eventually(lambda: (255, 255, 255) in colours(desktop.shot("-g", "636,410 24x30")))
    assert (255, 255, 255) not in colours(host.shot("-g", "390,190 40x40"))
    exits = Exits([window_pid(host, "default")])
    host("down")
    assert exits.survivors() == []


def test_peek_is_pixel_for_pixel_on_a_scaled_monitor_and_free_when_hidden(host, desktop):
    desktop("screen", "set", 0, "--scale", 2)
    host.up(size="800x600")
    host("run", "-d", "--wait", *WAIT, "--", "foot", "sh", "-c", "ls /usr/bin | head -n 20; tput civis; cat")
    host("peek", "--workspace", 1)
    desktop("window", "resize", "class:omabox-peek", 800, 600)
    desktop("window", "move", "class:omabox-peek", 100, 100)
    eventually(lambda: ImageChops.difference(desktop.shot("-g", "100,100 800x600"), host.shot()).getbbox(), None)

    desktop("keys", "super+2")
    host("run", "-d", "--wait", "--timeout", "3s", "--", "foot", "sh", "-c", "while :; do date +%N; done", code=None)

    def bytes_read():
        with open(f"/proc/{window_pid(host, 'default')}/io") as counts:
            return counts.readline()

    before = bytes_read()
    for _ in range(5):
        host("wait", "change", *WAIT)
    assert bytes_read() == before
    desktop("keys", "super+1")
    eventually(lambda: bytes_read() != before)


def test_watching_does_not_keep_a_box_up_and_needs_no_hyprland(host, desktop):
    assert "WAYLAND_DISPLAY" in host("up", "--interactive", env={"WAYLAND_DISPLAY": ""}, code=1).stderr
    (host.runtime / "hypr").unlink()
    host("up", "--idle", "8s")
    assert "only Hyprland" in host("peek").stderr
    assert desktop.window("class:omabox-peek")["workspace"] == 1
    desktop("wait", "window", "class:omabox-peek", "--gone", *WAIT)
    assert "idle" in host("shot", code=1).stderr


@pytest.fixture
def interactive(host, desktop):
    host("up", "--interactive")
    window = desktop.window("class:omabox-interactive")
    eventually(lambda: host.json("screen")[0]["size"], window["size"])
    desktop("move", 600, 300)
    return window


@pytest.mark.second_pass
def test_an_interactive_box_takes_the_users_keys_clicks_and_size(host, desktop, interactive):
    assert host.json("ls")[0]["mode"] == "interactive"
    app = host.app("qt")
    desktop("hyprctl", "eval", 'hl.config({input = {kb_layout = "de"}})')
    desktop("keys", "-t", "yz@ü", "Return")
    assert app.expect("text") == ["yz@ü"]
    left, top = app.window["at"]
    desktop("click", left + 100, top + 50, "right", "--window", "active")
    assert app.expect("press")[:3] == pytest.approx([3, 100, 50], abs=0.6)
    desktop("scroll", "down", 1)
    assert app.expect("wheel")[:2] == [0, -120]
    host("keys", "-t", "yz from the agent é", "Return")
    assert app.expect("text") == ["yz from the agent é"]

    desktop("window", "resize", "active", 700, 500)
    eventually(lambda: host.json("ls")[0]["size"], "700x500")
    desktop("screen", "set", 0, "--scale", 1.25)
    eventually(lambda: (host.json("ls")[0]["size"], host.json("ls")[0]["scale"]), ("875x625", 1.25))
    exits = Exits(host.processes())
    desktop("window", "close", "active", *WAIT)
    assert exits.survivors() == []
    assert host.leftovers() == []


@pytest.mark.second_pass
def test_super_keys_go_where_the_user_says(host, desktop, interactive):
    def workspaces():
        return tuple(side.json("hyprctl", "activeworkspace")["id"] for side in (desktop, host))

    def is_red():
        return desktop.shot().getpixel((interactive["at"][0] - 1, 400)) == RED

    desktop("keys", "super+2", "super+1")
    desktop("move", 600, 300)
    assert (workspaces(), is_red()) == ((1, 1), False)
    desktop("keys", "super+alt+Escape")
    eventually(is_red)
    desktop("keys", "super+3")
    eventually(workspaces, (1, 3))
    eventually(is_red, False)

    host("keys-to-box", "on")
    eventually(is_red)
    desktop("keys", "super+4", "super+5")
    eventually(workspaces, (1, 5))
    for leave in (["move", 600, 10], ["keys", "super+alt+Escape"]):
        desktop(*leave)
        eventually(is_red, False)
        desktop("keys", "super+2")
        assert workspaces() == (2, 5)
        desktop("keys", "super+1")
        desktop("hyprctl", "reload")
        desktop("move", 600, 300)
        eventually(is_red)

    os.kill(window_pid(host, "default"), signal.SIGKILL)
    desktop("wait", "window", "class:omabox", "--gone", *WAIT)
    desktop("keys", "super+2")
    assert desktop.json("hyprctl", "activeworkspace")["id"] == 2


def test_no_key_stays_down_when_the_focus_leaves(host, desktop, interactive):
    app = host.app("qt")
    # The desktop acts on this while SUPER and Shift are down in the box.
    desktop("hyprctl", "eval", 'hl.bind("SUPER + SHIFT + F9", hl.dsp.focus({workspace = 2}))')
    desktop("keys", "super+shift+F9")
    for _ in range(2):
        app.expect("key-up")
    host("click", 50, 50, "--window", "probe")
    assert app.expect("press")[3] == ""


def test_clip_carries_the_clipboard_once_each_way(host, desktop):
    host.up()
    assert "empty" in host("clip", code=1).stderr
    desktop("clipboard", "set", "--pass", "PIN", env={"PIN": "1234"})
    assert "for a person" in host("clip", env=AGENT, code=1).stderr
    host("clip")
    desktop("clipboard", "set", "later")
    assert host.json("clipboard", "get").items() >= {"text": "1234", "sensitive": True}.items()
    host("clipboard", "set", input=b"\x89PNG picture", text=False)
    assert host.json("clip", "--from-box") == {"type": "image/png"}
    host("down")
    assert desktop("clipboard", "get", text=False).stdout == b"\x89PNG picture"
