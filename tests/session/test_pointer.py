import pytest
from harness import WAIT

pytestmark = pytest.mark.shares_box


def on_screen(app, x, y):
    return app.window["at"][0] + x, app.window["at"][1] + y


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_each_button_lands_on_its_pixel(omabox, toolkit):
    app = omabox.app(toolkit)
    for number, button in enumerate(["left", "middle", "right"], 1):
        omabox("click", *on_screen(app, 100 * number, 50), button)
        assert app.expect("press")[:3] == [number, 100 * number, 50]


def test_double_click_and_modifiers(omabox):
    app = omabox.app("qt")
    omabox("click", 30, 40, "--window", "probe", "--double")
    assert app.expect("double") == [1, 30, 40, ""]
    omabox("click", 300, 40, "--window", "probe", "--mod", "ctrl+shift")
    assert app.expect("press") == [1, 300, 40, "Control+Shift"]
    omabox("click", 500, 40, "--window", "probe")
    assert app.expect("press") == [1, 500, 40, ""]


@pytest.mark.parametrize("scale", [1.25, 2])
def test_coordinates_are_pixels_of_the_screenshot_at_any_scale(host, scale):
    host("up", "--size", "1280x800", "--scale", scale)
    app = host.app("qt")
    picture = host.shot()
    assert picture.size == (1280, 800)
    left, top = app.window["at"]
    assert picture.getpixel((left + 1, top + 1)) == (0, 0, 255) != picture.getpixel((left - 2, top - 2))
    host("click", *on_screen(app, 200, 100))
    assert app.expect("press")[1:3] == pytest.approx([200 / scale, 100 / scale], abs=0.6)


def test_pixels_of_a_cropped_and_scaled_shot(omabox):
    app = omabox.app("qt")
    left, top = on_screen(app, 100, 100)
    for options, ending in [
        (["-g", f"{left},{top} 400x200"], "png"),
        (["--window", "probe", "-g", "100,100 400x200"], "jpg"),
    ]:
        shot = omabox("shot", *options, "--fit", 100, "-o", f"part.{ending}").stdout.strip()
        omabox("click", 10, 20, "--in", shot)
        assert app.expect("press")[1:3] == [142, 182]
        omabox("click", 600, 600)
        app.expect("press")
    assert "100x50" in omabox("click", 100, 20, "--in", shot, code=1).stderr
    assert "not a shot" in omabox("click", 1, 1, "--in", __file__, code=1).stderr


def test_move_and_scroll(omabox):
    app = omabox.app("qt")
    omabox("move", *on_screen(app, 70, 80))
    app.expect("motion", 70, 80)
    for direction, notch in [("down", [0, -120]), ("up", [0, 120]), ("left", [120, 0]), ("right", [-120, 0])]:
        omabox("scroll", direction, 2)
        assert [app.expect("wheel"), app.expect("wheel")] == [[*notch, 70, 80]] * 2
    omabox("scroll", "down", 1, "--at", "200,300", "--window", "probe")
    assert app.expect("wheel") == [0, -120, 200, 300]


@pytest.mark.core
def test_drag_moves_with_the_button_held(omabox):
    app = omabox.app("qt")
    omabox("drag", 50, 60, 400, 300, "--window", "probe")
    assert app.expect("press")[:3] == [1, 50, 60]
    assert app.expect("release")[:3] == [1, 400, 300]
    assert len(app.all("held")) > 2


def test_drag_and_drop_in_a_page(omabox):
    app = omabox.app("chromium")
    omabox("drag", 150, 250, 700, 250, "--window", "probe")
    app.expect("dragend")
    assert app.all("held")
    assert app.all("drop") == [["parcel"]]


@pytest.mark.second_pass
def test_a_click_in_a_hidden_window_brings_it_forward(omabox):
    app = omabox.app("qt")
    omabox("keys", "super+2")
    assert not omabox.window("probe")["visible"]
    omabox("click", 20, 30, "--window", "probe")
    assert app.expect("press")[1:3] == [20, 30]


def test_a_new_window_under_a_resting_pointer_gets_the_click(omabox):
    omabox("move", 300, 300)
    app = omabox.app("gtk3")
    omabox("click", 300, 300, "--wait", *WAIT)
    assert app.expect("press")[1:3] == [300 - app.window["at"][0], 300 - app.window["at"][1]]


def test_points_off_the_screen_or_window_are_refused(omabox):
    omabox.app("qt")
    for point in [(1280, 10), (-1, 10), (10, 800)]:
        assert "1280x800" in omabox("click", *point, code=1).stderr
    assert "outside" in omabox("click", 1270, 5, "--window", "probe", code=1).stderr
    assert "no screen 1" in omabox("move", 1, 1, "--screen", 1, code=1).stderr
    assert "nomod" in omabox("click", 1, 1, "--mod", "nomod", code=2).stderr
