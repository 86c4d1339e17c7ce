import pytest
from harness import WAIT


def shapes(host):
    return [(screen["size"], screen["scale"], screen["rotate"]) for screen in host.json("screen", "list")]


def check_screen(host, index, size, scale):
    """A window on that screen is where the picture shows it, and takes clicks and keys there."""
    host("keys", "--screen", index, "shift")
    app = host.app("qt", f"on{index}")
    assert app.window["screen"] == index
    left, top = app.window["at"]
    picture = host.shot("--screen", index)
    assert list(picture.size) == size
    assert picture.getpixel((left + 1, top + 1)) == (0, 0, 255) != picture.getpixel((left - 2, top - 2))
    assert host.shot("--window", f"on{index}").getpixel((1, 1)) == (0, 0, 255)
    host("drag", left + 100, top + 50, left + 200, top + 150, "--screen", index)
    assert app.expect("press")[1:3] == pytest.approx([100 / scale, 50 / scale], abs=0.6)
    assert app.expect("release")[1:3] == pytest.approx([200 / scale, 150 / scale], abs=0.6)
    host("scroll", "up", 1, "--at", f"{left + 40},{top + 60}", "--screen", index)
    assert app.expect("wheel")[2:] == pytest.approx([40 / scale, 60 / scale], abs=0.6)
    assert (
        host.json("keys", "--screen", index, "-t", "wide text", "--wait", *WAIT)["change"]["region"]["y"] > size[1] / 2
    )
    host("window", "close", f"on{index}")


def test_each_screen_has_its_own_size_scale_and_rotation(host):
    host("up", "--screens", 2, "--size", "800x600")
    assert (
        host("screen", "add", "--size", "1000x600", "--scale", 1.25, "--rotate", 270, "--at", "-900,-300").stdout
        == "2\n"
    )
    host("screen", "set", 1, "--size", "1200x800", "--scale", 2, "--rotate", 90)
    expected = [([800, 600], 1, 0), ([800, 1200], 2, 90), ([600, 1000], 1.25, 270)]
    assert shapes(host) == expected
    host("hyprctl", "reload")
    assert shapes(host) == expected
    assert [layer["screen"] for layer in host.json("layers")] == [0, 1, 2]
    for index, (size, scale, _) in enumerate(expected):
        check_screen(host, index, size, scale)


@pytest.mark.core
def test_screens_come_and_go(host):
    host.up(size="800x600")
    host("screen", "add", "--size", "640x480", "--rotate", 90)
    assert host.shot("--screen", 1).size == (480, 640)
    host("screen", "rm", 0)
    assert host("screen", "add", "--size", "320x200").stdout == "1\n"
    assert shapes(host) == [([480, 640], 1, 90), ([320, 200], 1, 0)]
    assert [(box["size"], box["screens"]) for box in host.json("ls")] == [("480x640", 2)]
    assert host.shot().getpixel((400, 2)) == (0x1A, 0x1B, 0x26)


def test_a_bad_change_changes_nothing(omabox):
    assert "those that fit" in omabox("screen", "set", 0, "--scale", 1.7, code=2).stderr
    assert "45" in omabox("screen", "set", 0, "--rotate", 45, code=2).stderr
    assert "no screen 3" in omabox("screen", "set", 3, "--scale", 2, code=1).stderr
    assert "only screen" in omabox("screen", "rm", 0, code=1).stderr
    omabox("screen", "set", 0, "--at", "0,0")
    assert "overlap" in omabox("screen", "add", "--at", "100,100", code=1).stderr
    assert shapes(omabox) == [([1280, 800], 1, 0)]
    assert "9" in omabox("up", "other", "--screens", 9, code=2).stderr


@pytest.mark.second_pass
def test_size_host_copies_the_users_screen(host, desktop):
    assert "WxH" in desktop("up", "other", "--size", "host", code=1).stderr
    desktop("screen", "set", 0, "--size", "1200x900", "--scale", "1.3333")
    box = host.json("up", "copy", "--size", "host")
    assert (box["size"], box["scale"]) == ("1200x900", pytest.approx(4 / 3))
