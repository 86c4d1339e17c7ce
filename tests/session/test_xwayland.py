import select
import socket

import pytest
from harness import CHROMIUM, WAIT, colours, eventually
from toolkit_apps import SYSTEM_PYTHON, TITLE, await_name, command_for, toolkit_in_box

from omabox import Box

# One of these takes a display that the others would use.
pytestmark = pytest.mark.xdist_group("x11")

CURE = "turn X11 on with `omabox xwayland`"


@pytest.mark.core
def test_an_x11_app_takes_keys_and_clicks(host):
    host("up", "--xwayland", "--size", "1280x800")
    app = host.app("gtk3", env=["GDK_BACKEND=x11"])
    assert app.window["xwayland"]
    host("click", 120, 80, "--window", "probe")
    assert app.expect("press")[:3] == [1, 120, 80]
    for text in ("Hello, X! ~|@", "crème ß Ж 日本 🙂 end", "".join(chr(0x4E00 + index) for index in range(150))):
        host("keys", "-t", text, "Return")
        assert app.expect("text") == [text]
    assert host.shot("--window", "probe").getpixel((5, 5)) == (255, 0, 0)


def test_xterm_gets_text_under_another_layout(host):
    host("up", "--xwayland", "--layout", "de")
    host("run", "-d", "--", "xterm", "-e", "sh", "-c", "head -n1 > ~/typed")
    host.window("xterm")
    host("keys", "-t", "yz@-/ é Ж", "Return")
    host("jobs", "wait", 1, *WAIT)
    assert host.sh("cat ~/typed") == "yz@-/ é Ж\n"


def test_the_hosts_x_server_and_the_boxs_never_meet(host):
    # A stand-in for the host's, on the very display that a box would take first.
    with socket.socket(socket.AF_UNIX) as hosts:
        hosts.bind("\0/tmp/.X11-unix/X32")
        hosts.listen()
        host("up", "--xwayland", env={"DISPLAY": ":32"})
        display = host.sh("printenv DISPLAY").strip()
        assert display != ":32"
        assert "name of display" in host.sh("xdpyinfo")
        assert not select.select([hosts], [], [], 0)[0]
    assert f"@/tmp/.X11-unix/X{display[1:]}" not in host.sh("cat /proc/net/unix")


@pytest.mark.shares_box
def test_there_is_no_x_server_unless_asked(omabox):
    assert omabox.sh("printenv DISPLAY; pgrep -fc '[X]wayland'; true") == "0\n"


@pytest.mark.shares_box
def test_an_app_that_needs_x11_is_told_the_cure(omabox):
    commands = [
        ["xterm"],
        command_for(omabox, "tk"),
        ["env", "QT_QPA_PLATFORM=xcb", *command_for(omabox, "qt5")],
        ["env", "SDL_VIDEODRIVER=x11", SYSTEM_PYTHON, omabox.put("polling_game.py")],
        [*CHROMIUM, "--ozone-platform=x11"],
    ]
    for command in commands:
        # The harness would take Tk's traceback for omabox's own.
        assert CURE in omabox.start("run", "--", *command).communicate()[1], command
    assert omabox("run", "--", "sh", "-c", "echo cannot open file >&2; exit 1", code=1).stderr == "cannot open file\n"

    # Java fails with an exit status of 0.
    assert CURE in omabox("run", "-d", "--wait", "--", *command_for(omabox, "swing"), code=125).stderr
    started = omabox("run", "-d", "--", "xterm")
    job = started.stdout.strip()
    assert CURE in started.stderr + omabox("jobs", "wait", job, code=1).stderr
    assert CURE in omabox("jobs", "log", job).stderr


@pytest.mark.second_pass
def test_x11_comes_on_in_a_running_box(host):
    box = host.up(size="1280x800")
    assert "already up" in host("up", "--xwayland", "--size", "640x480", code=1).stderr
    assert host.sh("printenv DISPLAY; true") == ""
    host("up", "--xwayland")
    display = host("xwayland").stdout
    assert host.sh("printenv DISPLAY") == display
    assert Box.get().record.spec["xwayland"]
    assert f"@/tmp/.X11-unix/X{display[1:]}" not in host.sh("cat /proc/net/unix")

    # It outlasts a reload, and binds get the display too.
    box.hyprctl("reload")
    box.hyprctl("dispatch", 'hl.dsp.exec_cmd("xterm")')
    assert host.window("xterm")["xwayland"]


def test_x11_stays_off_if_xwayland_does_not_start(host):
    box = host.up(size="640x480")
    shim = "/run/box/omabox/bin/Xwayland"
    host.sh(f"touch {shim}; mv {shim} /tmp/kept; echo 'exit 1' > {shim}; chmod 755 {shim}")
    assert "Hyprland started no X server" in host("xwayland", code=1).stderr
    assert host.sh("printenv DISPLAY; true") == ""
    host.sh(f"rm {shim}; test ! -s /tmp/kept || mv /tmp/kept {shim}")
    assert box.start_xwayland().display == host.sh("printenv DISPLAY").strip()


def test_swing_and_qt_5_draw_and_show_their_widgets(host):
    box = host.up(size="1280x800", xwayland=True)
    assert "Picked up" not in box.run(["java", "-version"], check=True).stderr
    swing = box.start(command_for(host, "swing"))
    window = host.window(TITLE)
    eventually(lambda: (255, 0, 0) in colours(host.shot("--window", TITLE)))
    await_name(host, window, "Approve")
    assert toolkit_in_box(host, window["pid"]) == "java"
    box.stop_job(swing.id)
    box.wait_window(TITLE, gone=True)

    # Without this property, Qt 5 joins the bus only some of the time.
    assert "unix:" in host.sh("xprop -root AT_SPI_BUS")
    box.start(command_for(host, "qt5"), env={"QT_QPA_PLATFORM": "xcb"})
    await_name(host, host.window(TITLE), "Approve")
