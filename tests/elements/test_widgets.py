"""Native apps by name, in the real toolkits."""

import re

import pytest
from harness import PATIENCE, WAIT, scaled

from omabox import Box, OmaboxError

pytestmark = pytest.mark.shares_box

TOOLKITS = ["qt", "gtk3", "gtk4"]


def test_the_calculator_multiplies_again_and_again(omabox):
    (box := Box.get()).start(["gnome-calculator"], env={"GSK_RENDERER": "cairo"})
    box.wait_window("calculator", timeout=PATIENCE)
    # Each click redraws the whole window, which at the size of the screen takes most of the test's time.
    box.resize_window("calculator", 420, 620)
    box.widget.wait("8", role="button", timeout=PATIENCE)
    display = next(e.ref for e in box.widget.snapshot().elements if e.role == "textbox")
    for _ in range(scaled(3, 20)):
        for name in ("Clear Display [Escape]", "1", "6", "0", "×", "8", "="):
            box.widget.click(name, role="button")
        box.widget.wait(display, "1280")
    assert omabox("widget", "read", display).stdout == "1280\n"


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_a_form_is_filled_and_read_back(omabox, toolkit):
    app, widget = omabox.form(toolkit), Box.get().widget
    omabox("widget", "wait", "Save", *WAIT)
    lines = omabox("widget", "snapshot").stdout.splitlines()
    assert any(re.fullmatch(r' +textbox "Name" value="old"( \[focused\])? @e\d+', line) for line in lines), lines
    [forged] = [line for line in lines if "Forged" in line]
    assert not forged.strip().startswith("button")
    omabox("widget", "fill", "Password", "in the clear")
    assert "clear" not in widget.snapshot().text
    omabox("widget", "fill", "Name", "-Zoë 日本")
    omabox("widget", "fill", "Password", "--pass", "KEY", env={"KEY": "hunter two"})
    for name, text in {"Notes": "one\ntwo", "Volume": "42", "Count": "7"}.items():
        widget.fill(name, text)
    widget.select("Size", "Large")
    for _ in range(2):
        widget.check("Agree")
    assert [widget.read(name).value for name in ("Name", "Notes", "Size", "Volume")] == [
        "-Zoë 日本",
        "one\ntwo",
        "Large",
        "42",
    ]
    assert (omabox("widget", "read", "Agree").stdout, "hunter" in widget.snapshot().text) == ("checked\n", False)
    widget.click("Save")
    assert app.expect("saved") == ["-Zoë 日本", "hunter two", "one\ntwo", "Large", 42, 7, True]
    for deed, fault in {
        lambda: widget.click("Locked", timeout=0): "disabled",
        lambda: widget.click("Safe", timeout=0): 'button "Save".* @e',
        lambda: widget.fill("Volume", "101"): "from 0 to 100",
        lambda: widget.select("Size", "Huge"): '"Small", "Medium", "Large"',
    }.items():
        with pytest.raises(OmaboxError, match=fault):
            deed()
    for row in ("Row 150", "Row 3"):
        widget.click(row)
        assert app.expect("row") == [row]
    widget.menu(["File", "Recent", "notes.txt"])
    assert app.expect("menu") == ["notes.txt"]
    widget.click("File")
    widget.wait("Open")
    with pytest.raises(OmaboxError, match="covered"):
        widget.click("Save", timeout=0)
    widget.click("Open")
    assert app.expect("menu") == ["Open"]
    widget.click("Save")
    assert (len(app.expect("saved")), app.all("locked")) == (7, [])


@pytest.mark.parametrize(("toolkit", "scale"), [("qt", "1"), ("gtk3", "1"), ("gtk4", "1"), ("gtk3", "1.25")])
def test_a_modal_dialog_shows_blocks_and_is_clicked_where_it_floats(host, toolkit, scale):
    host("up", "--size", "1280x800", "--scale", scale)
    app = host.form(toolkit, "3")
    host("widget", "click", "Add", *WAIT)
    host.window("Question")
    assert re.search(r'button "OK".* (@e\d+)', host("widget", "snapshot").stdout)
    assert "Question" in host("widget", "click", "Save", "--timeout", "0", code=1).stderr
    host("window", "move", "Question", 500, 300)
    if toolkit == "qt":
        host("widget", "select", "Tea", "Oolong")
        assert host("widget", "read", "Tea").stdout == "Oolong\n"
    else:
        host("widget", "fill", "Reason", "why not")
        assert host("widget", "read", "Reason").stdout == "why not\n"
    ok = next(mark["ref"] for mark in host.json("shot", "--marks")["marks"] if mark["name"] == "OK")
    host("widget", "click", "OK")
    assert app.expect("answer") == [1, *["why not"] * (toolkit != "qt")]
    host("widget", "wait", "OK", "--gone", *WAIT)
    host("widget", "click", ok, "--timeout", "0", code=1)


@pytest.mark.second_pass
def test_the_first_snapshot_has_the_widgets_of_an_app_that_is_open(omabox):
    omabox.form("qt", "3")
    omabox.window("Qt form")
    assert 'button "Save"' in omabox("widget", "snapshot").stdout


def test_a_stopped_app_holds_up_no_other(omabox):
    omabox.form("qt", "3")
    other = omabox.form("gtk3", "3")
    omabox("widget", "wait", "Save", "--window", "Qt form", *WAIT)
    omabox("widget", "wait", "Save", "--window", "GTK form", *WAIT)
    assert "ambiguous" in omabox("widget", "click", "Save", code=2).stderr
    omabox.sh(f"kill -STOP {omabox.window('Qt form')['pid']}")
    assert "Qt form" in omabox("widget", "snapshot", "--window", "Qt form", "--timeout", "1s", code=124).stderr
    everything = omabox("widget", "snapshot").stdout
    assert 'window "Qt form" [not answering]' in everything and 'button "Save"' in everything
    omabox("widget", "click", "Save")
    other.expect("saved")


def test_a_long_list_is_cut_and_its_last_row_is_in_reach(omabox):
    app, widget = omabox.form("qt", "10000"), Box.get().widget
    widget.wait("Save", timeout=PATIENCE)
    cut = widget.snapshot()
    assert (cut.truncated, 'button "Save"' in cut.text, len(cut.elements) < 1000) == (True, True, True)
    widget.click("Row 9999")
    assert app.expect("row") == ["Row 9999"]
