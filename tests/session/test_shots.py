import asyncio
import io
import socket

import pytest
from harness import PATIENCE, WAIT
from PIL import Image, ImageChops

from omabox import Box
from omabox.compositor.copier import Copier
from omabox.runtimes.hyprland import find_hyprland
from omabox.system import box_paths

pytestmark = pytest.mark.shares_box

BLUE, RED, BAR = (0, 0, 255), (255, 0, 0), (0x1A, 0x1B, 0x26)
# With a folder in its place, the library cannot link a frame, and the server must use screencopy.
HIDE_PUBLISHED_FRAMES = "cd $XDG_RUNTIME_DIR/omabox/frames && rm -f BOX-0 && mkdir BOX-0"


def same(one, other):
    return one.size == other.size and ImageChops.difference(one, other).getbbox() is None


def grim(omabox, *options):
    return Image.open(io.BytesIO(omabox("run", "--", "grim", *options, "-", text=False).stdout)).convert("RGB")


def set_monitor(omabox, fields, output="BOX-0"):
    omabox("hyprctl", "eval", f'hl.monitor({{output = "{output}", {fields}}})')


def await_monitor(omabox, text):
    omabox("wait", "cmd", *WAIT, "--", "sh", "-c", f"hyprctl monitors | grep -q '{text}'")


@pytest.mark.parametrize("size", [(1001, 701), (3840, 2160), (64, 64)])
def test_the_first_shot_has_the_size_and_a_drawn_bar(host, size):
    host("up", "--size", "{}x{}".format(*size))
    picture = host.shot()
    assert picture.size == size
    assert picture.getpixel((2, 2)) == BAR
    assert len(picture.crop((0, 0, 64, 30)).getcolors(4096)) > 4


@pytest.mark.core
def test_a_shot_equals_grims(omabox):
    omabox.app("qt")
    omabox("window", "resize", "probe", 600, 300)
    omabox.settle()
    # Leaves out the caret, which blinks between the two.
    above_the_field = (0, 0, 1280, omabox.window("probe")["at"][1] + 200)
    assert same(omabox.shot().crop(above_the_field), grim(omabox).crop(above_the_field))


@pytest.mark.core
@pytest.mark.own_box
def test_a_shot_is_never_stale(omabox):
    omabox.app("qt")
    omabox("window", "resize", "probe", 300, 300)
    omabox.settle()
    box = Box.get()
    for x in range(100, 900, 20):
        box.move_window("probe", x, 100)
        edge = box.shot(region=(x - 1, 200, 2, 1)).image()
        assert edge.getpixel((0, 0)) != edge.getpixel((1, 0)) == BLUE
    for level in range(1, 4):
        box.hyprctl("eval", f'hl.config({{misc = {{background_color = "rgb({level:02x}0000)"}}}})')
        assert box.shot(region="0,700 8x8").image().getpixel((0, 0)) == (level, 0, 0)


def test_a_shot_of_a_flashing_screen_is_never_torn(omabox, tmp_path):
    flash = r"while :; do printf '\033]11;#ff0000\a'; sleep 0.01; printf '\033]11;#0000ff\a'; sleep 0.01; done"
    omabox("run", "-d", "--", "foot", "sh", "-c", flash)
    omabox.window("foot")
    box, seen = Box.get(), []
    while len(seen) < 40 or not {RED, BLUE} <= set(seen):
        shot = box.shot(region="100,100 1100x650")
        colours = shot.image().getcolors()
        assert len(colours) == 1, f"shot {len(seen)} is torn: {shot.save(tmp_path / 'torn.png')}"
        seen.append(colours[0][1])


def test_region_fit_and_formats(omabox):
    whole = omabox.shot()
    assert same(omabox.shot("-g", "10,5 100x40"), whole.crop((10, 5, 110, 45)))
    assert omabox.shot("--fit", 640).size == (640, 400)
    assert omabox.shot("--fit", 5000).size == (1280, 800)
    assert Image.open(omabox("shot", "-o", "new/a b.jpg").stdout.strip()).format == "JPEG"
    assert same(Image.open(io.BytesIO(omabox("shot", "-o", "-", text=False).stdout)), whole)
    report = omabox.json("shot", "-o", "c.png")
    assert (report["path"], report["width"], report["height"]) == (str(omabox.work / "c.png"), 1280, 800)


@pytest.mark.parametrize("region", ["5000,5000 40x40", "1270,0 40x40"])
def test_a_region_off_the_screen_is_refused(omabox, region):
    error = omabox("shot", "-g", region, "-o", "out.png", code=1).stderr
    assert region in error
    assert "1280x800" in error
    assert not (omabox.work / "out.png").exists()


@pytest.mark.core
def test_a_window_is_shot_whether_shown_covered_or_hidden(omabox):
    app = omabox.app("qt", "blue")

    def check():
        picture = omabox.shot("--window", "blue")
        assert list(picture.size) == omabox.window("blue")["size"]
        assert picture.getpixel((0, 0)) == picture.getpixel((300, 300)) == BLUE

    check()
    omabox.app("gtk3", "red")
    omabox("window", "resize", "red", 500, 500)
    omabox("window", "move", "red", *app.window["at"])
    omabox.settle()
    assert omabox.shot().getpixel((300, 300)) == RED
    check()
    omabox("keys", "super+2")
    check()
    assert omabox.shot("--window", "layer:waybar").size == (1280, 30)


@pytest.mark.own_box
def test_changed_crops_to_what_is_new(omabox):
    assert omabox.shot("--changed").size == (1280, 800)
    unchanged = omabox("shot", "--changed")
    assert (unchanged.stdout, "nothing changed" in unchanged.stderr) == ("", True)
    omabox("run", "--", "notify-send", "-t", "0", "Hello")
    omabox("wait", "layer", "notifications", *WAIT)
    region = omabox.json("shot", "--changed")["region"]
    assert region["x"] > 640
    assert region["height"] < 200


@pytest.mark.own_box
def test_a_screen_away_from_the_origin_has_its_own_corner(omabox):
    set_monitor(omabox, 'mode = "800x600", position = "2000x300", scale = 1', "SIDE")
    omabox("hyprctl", "output", "create", "headless", "SIDE")
    await_monitor(omabox, "800x600.* at 2000x300")
    omabox("keys", "--screen", 1, "shift")
    app = omabox.app("qt")
    assert app.window["screen"] == 1
    corner = omabox.shot("--screen", 1, "-g", "0,0 60x60")
    assert corner.getpixel((55, 55)) == BLUE
    assert same(corner, grim(omabox, "-g", "2000,300 60x60"))
    omabox("click", 112, 142, "--screen", 1)
    assert app.expect("press")[1:3] == [112 - app.window["at"][0], 142 - app.window["at"][1]]


@pytest.mark.parametrize("transform", [1, 3, 2, 4, 5, 6, 7])
@pytest.mark.own_box
def test_a_turned_screen_is_shot_upright(omabox, transform):
    set_monitor(omabox, f'mode = "1280x800", position = "0x0", scale = 1, transform = {transform}')
    await_monitor(omabox, f"transform: {transform}")
    omabox.settle()
    picture = omabox.shot()
    assert picture.size == ((800, 1280) if transform % 2 else (1280, 800))
    assert picture.getpixel((400, 2)) == BAR
    # Since 0.57 screencopy is upright already, and an older grim turns it again.
    if find_hyprland().version() < (0, 57):
        assert same(picture, grim(omabox))
    omabox.sh(HIDE_PUBLISHED_FRAMES)
    assert same(picture, omabox.shot())


@pytest.mark.own_box
def test_a_screen_that_is_off_fails_at_once(omabox):
    omabox("hyprctl", "dispatch", 'hl.dsp.dpms({action = "off"})')
    assert "powered off" in omabox("shot", code=1).stderr
    omabox("hyprctl", "dispatch", 'hl.dsp.dpms({action = "on"})')
    assert omabox.shot().size == (1280, 800)


@pytest.mark.own_box
def test_screencopy_serves_where_no_frame_is_published(omabox):
    published = omabox.shot()
    omabox.sh(HIDE_PUBLISHED_FRAMES)
    assert same(omabox.shot(), published)
    assert "foot" in omabox("keys", "super+Return", "--wait", *WAIT).stdout
    assert same(omabox.shot(), grim(omabox))


@pytest.mark.core
@pytest.mark.own_box
def test_a_copy_of_what_has_just_gone_fails_and_the_next_one_works(omabox, monkeypatch):
    omabox("screen", "add", "--size", "320x240")
    monkeypatch.setattr(box_paths, "RUNTIME_DIR", str(omabox.runtime_of("default")))

    async def copy():
        copier = Copier()
        assert (await copier.screen("BOX-1", PATIENCE)).size == (320, 240)
        # This blocks the event loop, so the copier does not hear of it.
        omabox("screen", "rm", 1)
        assert await copier.screen("BOX-1", PATIENCE) is None
        assert await copier.window("0x1234", PATIENCE) is None
        assert (await copier.screen("BOX-0", PATIENCE)).size == (1280, 800)
        copier._connection.wayland.close()

    asyncio.run(copy())


@pytest.mark.core
def test_an_animation_slows_down_unwatched_and_its_next_shot_is_not_stale(host):
    box = host.up(size="320x240", render="cpu")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(PATIENCE)
        box.start(["/usr/bin/python3", host.put("animation.py"), str(listener.getsockname()[1])])
        listener.accept()[0].close()
    assert box.shot().image().getpixel((160, 120)) == BLUE


def test_the_very_first_frames_have_no_cursor(host):
    for _ in range(3):
        with Box.up(size="320x240") as box:
            assert len(box.shot(region="100,60 120x120").image().getcolors()) == 1
