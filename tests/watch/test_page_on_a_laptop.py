"""The live page under a mouse and a keyboard. The keys are real ones, pressed in the person's own box."""

import contextlib
import os
import signal

import pytest
from harness import eventually
from live_page import LAPTOP, PORTRAIT, FirefoxPage
from omarchy_binds import CLIPBOARD_BINDS

from omabox.actions.people import Release

pytestmark = pytest.mark.xdist_group("live-page")

CTRL = 2
BESIDE_THE_PICTURE = (5, LAPTOP[1] / 2)
MINE = "the person's own"
# WebDriver's names for keys.
CONTROL, TAB, ENTER = "\ue009", "\ue004", "\ue007"


@pytest.fixture
def person(page):
    page.desktop.set_clipboard(MINE.encode())
    return page.desktop


@contextlib.contextmanager
def terminal_in(shop):
    try:
        yield shop.host.app("foot")
    finally:
        shop.host.end_processes()
        shop.reset()
        shop.box.wait_window("title:^probe$", gone=True)


@contextlib.contextmanager
def hyprland_stopped(shop):
    """Keep a paste under way for as long as a test needs."""
    processes = shop.host.processes("default").items()
    # Its own children have the same line, and come later.
    pid = next(pid for pid, line in processes if "Hyprland --config" in line)
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def test_a_double_click_is_one_action_and_earlier_typing_is_discarded(page, shop, person):
    page.open(LAPTOP)
    steps_before = len(shop.host.json("trace"))
    places = page.rectangle("#take"), page.rectangle("#release")
    person.type("too early")
    take = page.middle("#take")
    # The second click of a double click comes either before the answer or after it.
    page.click(take, count=2)
    page.wait_state("driving")
    page.click(take)
    assert (page.rectangle("#take"), page.rectangle("#release")) == places
    person.type("in time\n")
    assert shop.expect("signed in") == [["in time", ""]]
    page.photograph("driving-laptop")

    release = page.middle("#release")
    page.click(release, count=2)
    page.wait_state("watching")
    page.click(release)
    person.type("too late")
    assert [step["kind"] for step in shop.host.json("trace")[steps_before:]] == ["takeover", "drive", "release"]

    page.click(take)
    page.wait_state("driving")
    person.type("again\n")
    assert shop.expect("signed in", 2)[1] == ["again", ""]


def test_no_key_or_button_stays_down_in_whatever_order_they_are_let_go(page, shop):
    page.take_over(LAPTOP)
    pad = page.over("pad")
    page.mouse("Pressed", pad, buttons=1, modifiers=CTRL)
    page.call("Input.dispatchKeyEvent", type="keyUp", key="Control")
    assert shop.expect("key up") == [["Control"]]
    page.mouse("Released", pad)

    for first, second, left_down in [("left", "right", 2), ("right", "left", 1)]:
        page.mouse("Pressed", pad, "left", buttons=1)
        page.mouse("Pressed", pad, "right", buttons=3)
        page.mouse("Released", pad, first, buttons=left_down)
        page.mouse("Released", pad, second)
    assert [up[0] for up in shop.expect("up", 5)] == [0, 0, 2, 2, 0]
    assert [down[:2] for down in shop.expect("down")] == [[0, True], [0, False], [2, False], [0, False], [2, False]]


def test_a_clipboard_crosses_only_when_the_person_asks(page, shop, person):
    shop.box.set_clipboard(b"the agent's")
    page.take_over(LAPTOP)
    page.allow_clipboard("granted")
    # A middle click beside the picture must not paste the person's selection.
    person.set_clipboard(b"selected", primary=True)
    page.mouse("Pressed", BESIDE_THE_PICTURE, "middle", buttons=4)
    page.mouse("Released", BESIDE_THE_PICTURE, "middle")
    person.keys("ctrl+v", "Return")
    assert shop.expect("signed in") == [[MINE, ""]]
    assert person.get_clipboard().data.decode() == MINE
    page.click(page.middle("#copy"))
    eventually(lambda: person.get_clipboard().data, b"the agent's")

    person.set_clipboard(b"by the button\n")
    eventually(lambda: page.evaluate("navigator.clipboard.readText()"), "by the button\n")
    page.click(page.middle("#paste"))
    assert shop.expect("signed in", 2)[1] == ["by the button", ""]
    shop.box.call(Release())
    assert shop.box.get_clipboard().data == b"the agent's"


def test_a_copy_in_the_box_is_pasted_there_and_reaches_the_persons_clipboard(page, shop, person):
    page.take_over(LAPTOP)
    page.allow_clipboard("denied")
    person.type("inside")
    person.keys("ctrl+a", "ctrl+c", "Tab", "ctrl+v", "Return")
    assert shop.expect("signed in") == [["inside", "inside"]]
    assert person.get_clipboard().data.decode() == MINE
    page.click(page.middle("#copy"))
    eventually(lambda: page.evaluate("document.getElementById('copy-text').value"), "inside")
    page.click(page.middle("#copy-dialog .close"))

    page.allow_clipboard("granted")
    page.type("outward")
    # This is Ctrl+A on a Russian layout.
    page.call("Input.dispatchKeyEvent", type="rawKeyDown", key="ф", code="KeyA", modifiers=CTRL)
    person.keys("ctrl+x")
    eventually(lambda: person.get_clipboard().data, b"outward")
    assert "outward" not in str(shop.host.json("trace"))


def test_super_v_on_omarchy_pastes_in_a_terminal(page, shop, person):
    def next_line():
        person.keys("Return")
        return terminal.expect("text")

    shop.host("hyprctl", "-b", "person", "eval", CLIPBOARD_BINDS)
    shop.box.set_clipboard(b"from the box")
    with terminal_in(shop) as terminal:
        page.take_over(LAPTOP)
        page.allow_clipboard("granted")
        person.keys("super+v", "Return")
        assert terminal.expect("text") == [MINE]
        page.click(page.middle("#copy"))
        eventually(lambda: person.get_clipboard().data, b"from the box")
        person.keys("super+v")
        # The terminal reads the clipboard in its own time, so the first lines may be empty.
        eventually(next_line, ["from the box"])


def test_release_waits_for_a_long_paste_and_a_release_from_elsewhere_says_that_it_cut_one_short(page, shop):
    text = "0123456789" * 300
    with terminal_in(shop) as terminal:
        page.take_over(LAPTOP)
        with hyprland_stopped(shop):
            page.type(text + "\n")
            page.click(page.middle("#release"))
            page.wait_state("releasing")
            assert shop.control == "person"
        page.wait_state("watching")
        assert terminal.expect("text") == [text]
        assert page.text("toast") == ""

        page.click(page.middle("#take"))
        page.wait_state("driving")
        with hyprland_stopped(shop):
            page.type(text)
            shop.box.call(Release())
            eventually(lambda: page.text("toast"), "The box was released before all of your text was typed")


def test_the_page_follows_the_screens_and_keys_go_to_the_one_on_show(page, shop, person):
    def tabs():
        return page.evaluate("[...document.querySelectorAll('nav:not([hidden]) button')].map(tab => tab.textContent)")

    page.open(LAPTOP)
    shop.host("screen", "add", "--size", "640x400")
    eventually(tabs, ["Screen 0", "Screen 1"])
    shop.host("keys", "--screen", 1, "shift")
    with terminal_in(shop) as terminal:
        assert terminal.window["screen"] == 1
        page.click(page.middle("#take"))
        page.wait_state("driving")
        page.click(BESIDE_THE_PICTURE)
        person.type("first\n")
        assert shop.expect("signed in") == [["first", ""]]
        page.click(page.middle("nav :last-child"))
        eventually(lambda: page.text("size"), "640 × 400")
        person.type("second\n")
        assert terminal.expect("text") == ["second"]

    shop.host("screen", "rm", 1)
    eventually(lambda: (tabs(), page.text("size"), page.text("curtain")), ([], "800 × 500", ""))


def test_the_keyboard_alone_takes_over_and_releases(page, shop, person):
    page.open(LAPTOP)
    person.keys("Tab", "Return")
    page.wait_state("driving")
    person.type("by\tkeys\n")
    assert shop.expect("signed in") == [["by", "keys"]]
    person.keys("shift+Escape", "Return")
    page.wait_state("watching")
    assert shop.events("key up") == []


def test_firefox_signs_in_at_a_phones_size_and_recovers_from_a_cut(page, shop, relay):
    with FirefoxPage.started(shop, page.desktop) as firefox:
        firefox.take_over(PORTRAIT, relay.url)
        firefox.tap(firefox.over("password"))
        firefox.type("made-up word")
        firefox.tap(firefox.over("user"))
        firefox.type("zoë")
        firefox.tap(firefox.over("submit"))
        assert shop.expect("signed in") == [["zoë", "made-up word"]]

        relay.cut()
        firefox.wait_state("reconnecting")
        firefox.type("lost")
        relay.mend()
        firefox.wait_state("driving")
        firefox.wait_picture()
        firefox.type("twice")
        for letter, after in [("a", ""), ("c", TAB), ("v", ENTER)]:
            firefox.keys(("Down", CONTROL), ("Down", letter), ("Up", CONTROL), ("Up", letter))
            if after:
                firefox.type(after)
        assert shop.expect("signed in", 2)[1] == ["twice", "twice"]

        firefox.pointer("mouse", firefox.over("pad"), ("Down", 0), ("Down", 2), ("Up", 0), ("Up", 2))
        assert [up[0] for up in shop.expect("up", 2)] == [0, 2]
        firefox.tap(firefox.middle("#release"))
        firefox.wait_state("watching")
