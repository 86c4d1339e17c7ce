"""`text` and `wait text`, on a real app of each kind."""

import shutil
import subprocess

import pytest
import small_omarchy
from clients import mcp_client, on_stdio
from harness import PATIENCE, WAIT, App

from omabox import Box, TimedOut
from omabox.system import box_paths

# It asks for every key's press and release, in kitty's protocol, and prints whatever it gets.
ECHO_INPUT = r"stty raw -echo; printf '\033[>31uready:'; exec cat -v"


def start(box, *argv, window):
    box.start(list(argv))
    return box.wait_window(window, timeout=PATIENCE)[0]


def terminal(box, title, line, program="foot"):
    return start(box, program, "--title", title, "sh", "-c", f"{line}; exec sleep 600", window=f"title:^{title}$")


def python_app(host, source, *arguments):
    app = App(host.start("run", "--", "/usr/bin/python3", host.put(source), *arguments, stderr=subprocess.STDOUT))
    app.expect("ready")
    return app


def sources(shown):
    return {window.title: window.source for window in shown.windows}


def wrap_tesseract(box, line):
    """Have a shell line run before each start of the engine."""
    script = f'#!/bin/sh\n{line}\nexec {shutil.which("tesseract")} "$@"\n'
    box.run(["install", "/dev/stdin", f"{box_paths.SHIMS}/tesseract"], input=script, check=True)


def test_tk_and_pygame_are_read_by_ocr_and_only_once(host):
    box = host.up(size="1280x800", xwayland=True)
    wrap_tesseract(box, "echo >> /tmp/runs")

    def engine_runs():
        return len(box.run(["cat", "/tmp/runs"]).stdout)

    python_app(host, "tk_form.py", "dark")
    assert "[ocr]\n  Nothing was pressed" in host("wait", "text", "Nothing  was\npressed", *WAIT).stdout
    host.settle()
    lines = host("text", "--window", "order").stdout.splitlines()
    assert lines[:3] == ["Order 4711: 3 items", "First name  Ada", "Last name  Lovelace"]
    assert lines[-4:-1] == ["0  1  2  3  4", "5  6  7  8  9", "Cancel  Approve"]

    runs = engine_runs()
    assert runs > 0
    assert box.text(window="order", region=(0, 0, 400, 30)).text == "Order 4711: 3 items"
    timed_out = host("wait", "text", "Order 4712", "--timeout", "0.5", code=124).stderr
    assert "Order 4711: 3 items" in timed_out
    # OCR could have mistaken these characters, so the text may well be there.
    host("wait", "text", "order 47ll", "--gone", "--timeout", "0", code=124)
    assert engine_runs() == runs

    game = python_app(host, "pygame_menu.py")
    box.wait_text("Choose a level", window="title:^Game$", timeout=PATIENCE)
    assert box.text(window="title:^Game$").text == "High score: 9250\nNew game  Quit\n1  2  3  4  5\nChoose a level"
    box.click(184, 204, window="title:^Game$")
    game.expect("pressed", "3")
    box.wait_text("Choose a level", gone=True, timeout=PATIENCE)
    assert [window.text for window in box.wait_text("chose 3", timeout=PATIENCE).windows] == ["You chose 3"]


def test_without_the_engines_data_the_error_names_it_and_terminals_are_still_read(host):
    box = host.up(size="800x600")
    wrap_tesseract(box, "export TESSDATA_PREFIX=/tmp")
    terminal(box, "shell", "echo hello")
    box.wait_text("hello", timeout=PATIENCE)
    box.wait_still(timeout=PATIENCE)
    assert "OCR needs tesseract's English data" in host("text", "--ocr", code=1).stderr
    assert "install tesseract-ocr" in host("wait", "text", "other", "--ocr", "--gone", code=1).stderr


@pytest.mark.shares_box
def test_a_search_in_htop_is_read_exactly(omabox):
    box = Box.get()
    start(box, "foot", "htop", window="foot")
    box.wait_text("F3Search", timeout=PATIENCE)
    box.type("/waybar")
    omabox("wait", "text", "Search: waybar", "--window", "foot", *WAIT)
    (window,) = omabox.json("text")["windows"]
    assert (window["class"], window["source"], window["problem"]) == ("foot", "terminal", None)
    assert "F3Search" not in window["text"]


@pytest.mark.shares_box
def test_reading_a_terminal_sends_it_no_key_and_moves_no_focus(omabox):
    box = Box.get()
    terminal(box, "listener", ECHO_INPUT)
    box.wait_text("ready:", timeout=PATIENCE)
    box.text()
    active = terminal(box, "active", "echo 'Grüße  日本語 0O1l'; cat")
    box.wait_text("Grüße", timeout=PATIENCE)
    box.keys("Caps_Lock", "a")
    assert box.text(window="listener").text == "ready:"
    box.text(window="active")
    box.keys("b", "Caps_Lock", "c")
    box.wait_text("ABc", timeout=PATIENCE)
    assert box.text(window="active").text == "Grüße  日本語 0O1l\nABc"
    assert [window.address for window in box.windows() if window.active] == [active.address]


@pytest.mark.shares_box
def test_each_footclient_has_its_own_text_even_when_hidden(omabox):
    box = Box.get()
    box.start(["foot", "--server"])
    omabox("wait", "cmd", *WAIT, "--", "footclient", "true")
    for title in ("one", "two"):
        terminal(box, title, f"echo this is {title}", "footclient")
        box.wait_text(f"this is {title}", timeout=PATIENCE)
    start(box, "foot", "-c", "/dev/null", "-T", "three", "sh", "-c", "echo other config; sleep 600", window="three")
    box.wait_text("other config", timeout=PATIENCE)
    assert sources(box.text()) == {"one": "terminal", "two": "terminal", "three": "ocr"}
    box.hyprctl("dispatch", "hl.dsp.focus({workspace = 2})")
    assert box.text().windows == []
    assert [box.text(window=f"title:^{title}$").text for title in ("one", "two")] == ["this is one", "this is two"]


@pytest.mark.parametrize("version", [4, 3])
def test_the_users_own_foot_bindings_still_work_on_omarchy(host, version):
    (small_omarchy.four if version == 4 else small_omarchy.three)(host)
    own = "[key-bindings]\npipe-visible=[sh -c 'cat > /tmp/theirs'] Control+Shift+p\n[scrollback]\nlines=500"
    host.write(".config/foot/foot.ini", own)
    box = host.up(size="800x600", no_shell=True)
    terminal(box, "shell", "echo on Omarchy")
    assert sources(box.wait_text("on Omarchy", timeout=PATIENCE)) == {"shell": "terminal"}
    box.keys("ctrl+shift+p")
    host("wait", "cmd", *WAIT, "--", "grep", "on Omarchy", "/tmp/theirs")


@pytest.mark.shares_box
def test_pages_and_widgets_give_their_own_text_and_hide_secrets(omabox, site):
    box = Box.get()
    echo = "<input aria-label=Key oninput=\"out.textContent = 'Got ' + value\"><p id=out></p>"
    box.browser.open(site.page(f"{echo}<p style='margin-top: 3000px'>Far below"))
    # The secret is also the name of a source, which must stay as it is.
    omabox("browser", "fill", "Key", "--pass", "KEY", env={"KEY": "terminal"})
    terminal(box, "shell", "echo the key is terminal")
    omabox.form("gtk3")
    box.wait_text("the key is", timeout=PATIENCE)
    box.widget.wait("Name", timeout=PATIENCE)
    texts = {window["source"]: window["text"] for window in omabox.json("text")["windows"]}
    assert texts.keys() == {"page", "terminal", "widgets"}
    assert texts["terminal"] == "the key is ‹secret›"
    assert "Got ‹secret›" in texts["page"]
    assert "Far below" in texts["page"]
    assert "Name" in texts["widgets"]
    assert "the key is ‹secret›" in omabox("wait", "text", "absent", "--timeout", "0", code=124).stderr
    box.browser.close()


@pytest.mark.shares_box
def test_text_is_not_gone_just_because_it_cannot_be_read(omabox):
    box = Box.get()
    omabox.form("gtk3")
    box.widget.wait("Name", timeout=PATIENCE)
    box.wait_text("absent", gone=True, timeout=PATIENCE)
    with pytest.raises(TimedOut, match="no window matches 'misspelt'"):
        box.wait_text("Name", window="misspelt", gone=True, timeout=0)
    box.run(["kill", "-STOP", str(box.windows()[0].pid)], check=True)
    with pytest.raises(TimedOut, match=r"(?s)cannot tell whether.*does not answer"):
        box.wait_text("absent", gone=True, timeout=0)


@pytest.mark.shares_box
def test_bad_input_is_explained_and_mcp_returns_plain_text(omabox):
    box = Box.get()
    for title in ("first", "second"):
        terminal(box, title, f"echo {title} line")
    assert "is empty" in omabox("wait", "text", " ", code=2).stderr
    assert "matches 2 windows" in omabox("wait", "text", "line", "--window", "foot", code=2).stderr
    assert "nothing matches" in omabox("text", "--window", "third", code=1).stderr
    assert "is not inside" in omabox("text", "--window", "first", "-g", "0,0 5000x10", code=1).stderr
    with mcp_client(on_stdio(omabox, "-b", box.name)) as call:
        assert call("wait", do="text", text="second line", timeout=PATIENCE).endswith("[terminal]\n  second line")
        assert call("desktop", do="text", window="second") == "second line"
