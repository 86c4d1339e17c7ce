"""An action by name reaches its own widget, or is refused. The apps report what they really received."""

import subprocess

import pytest
from harness import PATIENCE, WAIT, App

from omabox import Box, OmaboxError, UsageError

pytestmark = pytest.mark.shares_box


def open_traps(host, toolkit):
    program = host.put(f"{toolkit[:-1]}_traps.py")
    command = ["env", "GSK_RENDERER=cairo", "/usr/bin/python3", program, toolkit[-1]]
    app = App(host.start("run", "--", *command, stderr=subprocess.STDOUT))
    Box.get().widget.wait("Next page", timeout=PATIENCE)
    return app


def element(name):
    return next(each for each in Box.get().widget.snapshot().elements if each.name == name)


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt5", "qt6"])
def test_what_is_hidden_or_covered_is_refused_and_the_rest_is_hit(omabox, toolkit):
    app, box = open_traps(omabox, toolkit), Box.get()
    widget, keep = box.widget, element("Keep")
    widget.click("Next page")
    widget.wait("Delete", timeout=PATIENCE)
    snapshot = widget.snapshot()
    assert "Keep" not in snapshot.text
    assert "Far" not in snapshot.text
    assert snapshot.truncated
    for target, problem in {"Keep": "no element named", keep.ref: "hidden or gone", "Under": "covered by"}.items():
        with pytest.raises(OmaboxError, match=problem):
            widget.click(target, timeout=0)

    with pytest.raises(UsageError, match="matches 3 elements"):
        widget.click("Remove")
    with pytest.raises(OmaboxError, match="matches only 3"):
        widget.click("Remove", nth=3, timeout=0)
    widget.click("Remove", nth=1)
    omabox("widget", "click", "Remove", "--within", "Edsger")
    # A rectangle is in the pixels that `click` takes.
    over = element("Over").rect
    box.click(over.x + over.width // 2, over.y + over.height // 2)
    widget.click("Far")
    app.expect("pressed", "Far")
    assert app.all("pressed") == [["Next page"], ["Remove", "Grace"], ["Remove", "Edsger"], ["Over"], ["Far"]]

    widget.hover("Help")
    omabox("wait", "text", "Opens the manual", "--ocr", *WAIT)


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_keys_never_go_to_another_field_and_rows_keep_their_refs(omabox, toolkit):
    app, widget = open_traps(omabox, toolkit), Box.get().widget
    done = omabox("widget", "fill", "Title", "Example")
    assert "the toolkit's own action was used" in done.stderr
    assert (widget.read("Title").value, widget.read("Password").value) == ("Example", "")

    widget.click(element("Archive").ref)
    assert app.expect("pressed") == ["Archive"]
    widget.drag("Letters", "Archive")
    assert app.expect("dropped on") == ["Archive"]
    assert app.all("typed") == []


def test_an_id_picks_one_of_several(omabox):
    app = open_traps(omabox, "gtk3")
    omabox("widget", "click", "--id", "remove_grace")
    assert app.expect("pressed") == ["Remove", "Grace"]
    assert "remove_alan" in omabox("widget", "click", "Remove", "--id", "remove_alan", "--timeout", "0", code=1).stderr
    assert "--id" in omabox("widget", "click", code=2).stderr


def test_a_notification_over_a_widget_does_not_take_its_click(omabox):
    app, box = open_traps(omabox, "qt6"), Box.get()
    box.run(["notify-send", "--expire-time=0", "Updates", "are ready"], check=True)
    [layer] = box.wait_layer("notifications", timeout=PATIENCE)
    box.resize_window("Traps", 200, 600)
    box.move_window("Traps", layer.at[0] + 20, layer.at[1])
    box.wait_still(timeout=PATIENCE)
    with pytest.raises(OmaboxError, match="is on something else"):
        box.widget.click("Keep", timeout=0)
    box.dismiss_notification(box.notifications()[-1].id)
    box.widget.click("Keep")
    box.widget.click("Help")
    app.expect("pressed", "Help")
    assert app.all("pressed") == [["Keep"], ["Help"]]


def test_a_game_is_clicked_by_ocr_and_a_terminals_text_is_no_target(omabox):
    box = Box.get()
    game = App(omabox.start("run", "--", "/usr/bin/python3", omabox.put("pygame_menu.py"), stderr=subprocess.STDOUT))
    box.widget.wait("New game", timeout=PATIENCE)
    ref = element("4").ref
    assert f'text "4" [ocr] {ref}' in box.widget.snapshot().text
    box.widget.click(ref)
    box.widget.click("Quit", hold="50ms")
    box.widget.wait("You chose Quit", timeout=PATIENCE)
    assert [game.expect("pressed"), game.expect("pressed")] == [["4"], ["Quit"]]
    assert "OCR" in omabox("widget", "fill", "Quit", "text", "--timeout", "0", code=1).stderr

    box.start(["foot", "sh", "-c", "echo Publish; cat"])
    box.wait_text("Publish", timeout=PATIENCE)
    with pytest.raises(OmaboxError, match="no element named"):
        box.widget.click("Publish", timeout=0)


def test_a_list_that_opens_while_its_window_is_read_has_its_true_place(omabox):
    app = App(omabox.start("run", "--", "/usr/bin/python3", omabox.put("gtk3_slow_list.py"), stderr=subprocess.STDOUT))
    box = Box.get()
    box.widget.click("Size", timeout=PATIENCE)
    # This read begins while the app is still busy, and ends when the list is open.
    early = box.widget.snapshot(window="Slow list", timeout=PATIENCE)
    box.wait_still(timeout=PATIENCE)
    assert [each.rect for each in early.elements] == [each.rect for each in box.widget.snapshot().elements]
    box.widget.click("9 points")
    assert app.expect("chosen") == ["9 points"]
