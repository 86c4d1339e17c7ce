import random
import signal

import pytest
from harness import WAIT

pytestmark = pytest.mark.shares_box

PRINTABLE = "".join(map(chr, range(32, 127)))
WORLDLY = "crème ß Ж 日本 🙂 end"


def typed(omabox, app, text):
    omabox("keys", "-t", text, "Return")
    return app.expect("text")[0]


@pytest.mark.parametrize("toolkit", ["foot", "gtk3", "gtk4", "qt", "chromium"])
def test_any_text_arrives_whole(omabox, toolkit):
    app = omabox.app(toolkit)
    # More distinct characters than there are spare keys, mixed with the layout's own.
    many = "".join(chr(0x4E00 + index) + "aB"[index % 2] for index in range(150))
    thousand = "".join(random.Random(1).choices(PRINTABLE, k=1000))
    for text in ("abcdefghijklm.", PRINTABLE, WORLDLY, "e\u0301 €—“ÅŁ” 👩\u200d💻❤\ufe0f", many, thousand):
        assert typed(omabox, app, text) == text
    # Only these two probes report each key.
    if toolkit in ("qt", "chromium"):
        pressed = {key[0].removeprefix("Key_") for key in app.all("key")}
        assert "Space" in pressed
        assert not {"Backspace", "Tab", "Escape"} & pressed


@pytest.mark.parametrize("layout", ["de", "fr", "ru", "us(dvorak)", "us,ru,gr,il"])
def test_text_is_the_same_under_any_layout(host, layout):
    host("up", "--layout", layout)
    assert host.json("hyprctl", "getoption", "input:kb_layout")["str"] == layout.replace("(dvorak)", "")
    app = host.app("gtk3")
    for text in ("yz@-/", PRINTABLE, WORLDLY):
        assert typed(host, app, text) == text
    host("keys", "-t", "old", "ctrl+a", "-t", "new", "Return")
    assert app.expect("text") == ["new"]


@pytest.mark.own_box
def test_text_follows_a_layout_changed_while_the_box_runs(omabox):
    app = omabox.app("foot")
    assert typed(omabox, app, "yz é") == "yz é"
    omabox("hyprctl", "eval", 'hl.config({input = {kb_layout = "de"}})')
    assert typed(omabox, app, "yz é") == "yz é"
    omabox("hyprctl", "reload")
    assert typed(omabox, app, "yz é") == "yz é"


@pytest.mark.core
def test_text_that_looks_like_options_is_text(omabox):
    app = omabox.app("foot")
    done = omabox(
        "keys", "-t", "-5", "-t", " --help", "-t", "--wait", "--text=-b", "--pass", "PIN", "Return", env={"PIN": "42"}
    )
    assert app.expect("text") == ["-5 --help--wait-b42"]
    assert done.stdout == ""


def test_combinations_and_key_names(omabox):
    app = omabox.app("qt")
    for combo, received in [
        ("enter", ["Key_Return", ""]),
        ("Return", ["Key_Return", ""]),
        ("CTRL+K", ["Key_K", "Control"]),
        ("ctrl+shift+F5", ["Key_F5", "Control+Shift"]),
        ("ctrl++", ["Key_Plus", "Control+Shift"]),
        ("pgdn", ["Key_PageDown", ""]),
    ]:
        omabox("keys", combo)
        assert app.expect("key", received[0]) == received[1:]


def test_text_ignores_caps_lock_and_combinations_obey_it(omabox):
    app = omabox.app("gtk3")
    omabox("keys", "capslock", "-t", "aB", "c", "capslock", "d", "Return")
    assert app.expect("text") == ["aBCd"]


@pytest.mark.parametrize(
    ("step", "named"), [(["ctrl+nokey"], "nokey"), (["hyperx+a"], "hyperx"), (["-t", "a\x1b"], "x1b")]
)
def test_a_bad_step_types_nothing(omabox, step, named):
    app = omabox.app("gtk3")
    assert named in omabox("keys", "-t", "hi", *step, code=2).stderr
    assert typed(omabox, app, "clean") == "clean"


def test_an_interrupted_call_leaves_no_key_down(omabox):
    app = omabox.app("qt")
    typing = omabox.start("keys", "-t", "A" * 10000)
    app.expect("key", "Key_A")
    typing.send_signal(signal.SIGINT)
    typing.wait()
    omabox("keys", "F7")
    assert app.expect("key", "Key_F7") == [""]


@pytest.mark.parametrize("layout", ["us", "fr"])
def test_hyprlands_binds_fire(host, layout):
    host("up", "--layout", layout)
    host("keys", "super+Return")
    assert host.window("foot")["active"]
    host("keys", "SUPER+W")
    host("wait", "window", "foot", "--gone", *WAIT)


def test_text_with_nowhere_to_go_is_refused(omabox):
    assert "no window has the keyboard" in omabox("keys", "-t", "lost", code=1).stderr


def test_too_much_text_is_refused(omabox):
    assert "10000" in omabox("keys", "-t", "x" * 10001, code=2).stderr


def test_keys_go_to_the_named_window(omabox):
    first, _ = omabox.app("gtk3", "first"), omabox.app("qt", "second")
    omabox("keys", "--window", "first", "-t", "here", "Return")
    assert first.expect("text") == ["here"]


@pytest.mark.core
def test_wait_says_what_changed(omabox):
    change = omabox.json("keys", "super+Return", "--wait", *WAIT)["change"]
    assert "foot" in change["opened"][0]
    assert change["region"]["width"] > 1000
    assert omabox("keys", "shift", "--wait").stdout == "nothing changed\n"
