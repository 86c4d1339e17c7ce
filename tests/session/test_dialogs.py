"""File choosers and other dialogs work, and fit the screen."""

import subprocess

import pytest
import small_omarchy
from harness import PATIENCE, App
from toolkit_apps import SYSTEM_PYTHON

from omabox import Box


def open_chooser(host, toolkit, purpose):
    argv = ["env", "GSK_RENDERER=cairo", SYSTEM_PYTHON, host.put("file_dialog.py"), toolkit, purpose]
    return App(host.start("run", "--", *argv, stderr=subprocess.STDOUT))


def assert_clear_of_the_bar_and_edges(host, selector):
    """Check the first report of the window, which is what an agent would aim by."""
    window = host.window(selector)
    (x, y), (width, height) = window["at"], window["size"]
    [screen], [bar] = Box.get().screens(), Box.get().wait_window("layer:waybar")
    assert window["floating"]
    assert 0 <= x <= screen.size[0] - width
    assert bar.size[1] <= y <= screen.size[1] - height


@pytest.mark.shares_box
@pytest.mark.parametrize(
    ("toolkit", "purpose"), [("gtk3", "open"), ("gtk4", "save"), ("qt", "save"), ("portal", "open"), ("portal", "save")]
)
def test_a_chooser_fits_and_returns_the_file(omabox, toolkit, purpose):
    box, path = Box.get(), "/tmp/letter.txt"
    if purpose == "open":
        box.run(["touch", path], check=True)
    app = open_chooser(omabox, toolkit, purpose)
    assert_clear_of_the_bar_and_edges(omabox, "title:^chooser$")
    omabox.settle()
    if purpose == "open":
        box.keys("ctrl+l", wait=True, timeout=PATIENCE)
    box.type(path, wait=True, timeout=PATIENCE)
    box.keys("Return")
    assert app.expect("chose") == [path]


def test_a_chooser_fits_a_small_scaled_screen_over_a_narrow_parent(host):
    box = host.up(size="1200x700", scale=1.25)
    box.start(["foot"])
    host.window("foot")
    # This one is small enough, but Hyprland centres it on its parent, which has the right half of the screen.
    app = open_chooser(host, "qt", "open")
    assert_clear_of_the_bar_and_edges(host, "title:^chooser$")
    app.process.terminate()
    box.wait_window("title:^chooser$", gone=True, timeout=PATIENCE)
    open_chooser(host, "gtk3", "open")
    assert_clear_of_the_bar_and_edges(host, "title:^chooser$")

    # A window that a rule puts over the edge gets no margin. Hyprland 0.57 itself moves it up to the edge.
    box.hyprctl("eval", 'hl.window_rule({match = {title = "placed"}, float = true, size = "200 200", move = "-40 0"})')
    box.start(["foot", "--title", "placed"])
    assert host.window("placed")["at"][0] <= 0


def test_a_chooser_fits_and_x11_comes_on_with_a_hyprlang_config(host):
    small_omarchy.three(host)
    box = host.up(size="1280x800")
    open_chooser(host, "gtk3", "open")
    assert_clear_of_the_bar_and_edges(host, "title:^chooser$")
    box.start_xwayland()
    assert "name of display" in host.sh("xdpyinfo")
