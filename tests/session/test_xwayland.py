import select
import socket

import pytest
from harness import WAIT

# One of these takes a display that the others would use.
pytestmark = pytest.mark.xdist_group("x11")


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
