import json

import pytest
from harness import WAIT

pytestmark = pytest.mark.shares_box


def terminal(omabox, title):
    job = json.loads(omabox("run", "-d", "--json", "--", "foot", "--title", title, "sleep", "1000").stdout)
    return omabox.window(f"pid:{job['pid']}")


def test_listing_and_selectors(omabox):
    one, two = terminal(omabox, "one ünï"), terminal(omabox, "two")
    listed = omabox.json("windows")
    assert {"address", "class", "title", "pid", "workspace", "at", "size", "active"} <= listed[0].keys()
    assert [(window["title"], window["active"]) for window in listed] == [("one ünï", False), ("two", True)]
    assert "one ünï" in omabox("windows").stdout
    for selector, window in [
        ("ÜNÏ", one),
        ("title:^t", two),
        (one["address"], one),
        (f"pid:{two['pid']}", two),
        ("active", two),
    ]:
        assert omabox.json("window", "focus", selector)["address"] == window["address"]
    ambiguous = omabox("window", "close", "foot", code=2).stderr
    assert one["address"] in ambiguous
    assert two["address"] in ambiguous
    assert "two" in omabox("window", "close", "three", code=1).stderr
    assert "regular expression" in omabox("window", "focus", "title:(", code=2).stderr
    assert [layer["name"] for layer in omabox.json("layers")] == ["waybar"]


def test_move_resize_and_close(omabox):
    terminal(omabox, "one")
    omabox("window", "move", "one", 200, 100)
    omabox("window", "resize", "one", 500, 300)
    [client] = json.loads(omabox("hyprctl", "-j", "clients").stdout)
    assert (client["at"], client["size"], client["floating"]) == ([200, 100], [500, 300], True)
    assert omabox.json("window", "move", "one", -20, 50)["at"] == [-20, 50]
    omabox("window", "close", "one", *WAIT)
    assert omabox.json("windows") == []


def test_a_window_that_stays_open_is_no_success(omabox):
    omabox.sh(f"kill -STOP {terminal(omabox, 'stuck')['pid']}")
    assert "still open" in omabox("window", "close", "stuck", "--timeout", "300ms", code=124).stderr


def test_a_title_cannot_steer_the_terminal(omabox):
    terminal(omabox, "a\x1b[2Jb\nc")
    lines = omabox("windows").stdout.splitlines()
    assert len(lines) == 2
    assert "\x1b" not in lines[1]


def test_hyprctl(omabox):
    assert "Hyprland" in omabox("hyprctl", "version").stdout
    omabox("hyprctl", "dispatch", "hl.dsp.focus({workspace = 3})")
    assert omabox.json("hyprctl", "activeworkspace")["id"] == 3
    assert omabox("hyprctl", "--batch", "cursorpos; cursorpos").stdout.count(",") == 2
    assert "unknown request" in omabox("hyprctl", "nonsense", code=1).stderr
    assert "refused" in omabox("hyprctl", "dispatch", "nonsense", code=1).stderr
    # Hyprland reads 1023 bytes at a time.
    assert omabox("hyprctl", "eval", "x=".ljust(1023 - len("/eval "), "x")).stdout == "ok\n"
    assert "BOX-0" in omabox.sh("hyprctl monitors")
