"""The live page under fingers and a composing keyboard. The shop's server says what reached it."""

import json
import time

import pytest
from harness import eventually
from live_page import LANDSCAPE, PORTRAIT, SCREEN

pytestmark = pytest.mark.xdist_group("live-page")

LONG_REASON = ("Please sign in to <b>the shop</b>, and confirm the order. " * 9)[:480]
# The middle of the form's pad, from its own corner.
PAD_MIDDLE = (170, 150)


def line(start, right, down, steps=6):
    return [(start[0] + right * step / steps, start[1] + down * step / steps) for step in range(steps + 1)]


def test_a_whole_sign_in(page, shop):
    asking = shop.host.start("handover", LONG_REASON)
    page.open(PORTRAIT)
    page.wait_state("requested")
    assert page.text("reason") == LONG_REASON
    assert page.rectangle("#screen")["width"] == PORTRAIT[0]
    page.photograph("requested-portrait")
    page.tap(page.middle("#take"))
    page.wait_state("driving")

    page.tap(page.over("user"))
    page.tap(page.middle("#keyboard"))
    eventually(lambda: page.evaluate("document.activeElement.id"), "keys")
    page.compose("nihon")
    page.type("日本")
    # This word is still being composed when the finger moves on, and belongs in the first field.
    page.compose("zoë")
    assert page.text("word") == "zoë"
    page.photograph("driving-portrait")
    page.tap(page.over("password"))
    page.compose("made")
    page.type("made-")

    page.allow_clipboard("denied")
    page.tap(page.middle("#paste"))
    eventually(lambda: page.evaluate("document.activeElement.id"), "paste-text")
    page.type("up word")
    page.photograph("paste-portrait")
    page.tap(page.middle("#paste-send"))
    eventually(lambda: page.evaluate("document.getElementById('paste-text').value"), "")
    page.tap(page.over("submit"))
    assert shop.expect("signed in") == [["日本zoë", "made-up word"]]

    page.tap(page.middle("#release"))
    assert asking.wait() == 0
    page.wait_state("watching")
    trace = json.dumps(shop.host.json("trace"), ensure_ascii=False)
    assert [word for word in ("zoë", "made-", "up word") if word in trace] == []


def test_on_its_side_the_picture_is_large_and_every_key_is_on_screen(page, shop):
    shop.host("handover", LONG_REASON, "--timeout", "0", code=124)
    page.take_over(LANDSCAPE)
    assert page.rectangle("#screen")["height"] == pytest.approx(LANDSCAPE[1], abs=1)
    page.photograph("driving-landscape")
    page.tap(page.middle("#keyboard"))
    eventually(lambda: page.evaluate("document.activeElement.id"), "keys")
    for word, keys in [("ac", ["Left"]), ("b", ["Right"]), ("d", ["Up"]), ("<", ["Down"]), (">", ["Escape", "Tab"])]:
        page.compose(word)
        for key in keys:
            page.tap(page.middle(f"[data-key={key}]"))
        eventually(lambda: page.text("word"), "")
    page.compose("last")
    page.tap(page.middle("[data-key=Return]"))
    assert shop.expect("signed in") == [["<abcd>", "last"]]
    assert shop.expect("key up") == [["Escape"]]

    for is_full in (True, False):
        page.tap(page.middle("#full"))
        eventually(lambda: page.evaluate("Boolean(document.fullscreenElement)"), is_full)


def test_one_finger_taps_presses_drags_and_scrolls(page, shop):
    page.take_over(PORTRAIT)
    x, y = middle = page.over("pad")
    scale = PORTRAIT[0] / SCREEN[0]
    page.touch([middle], hold=0.6)
    assert shop.expect("down")[0] == pytest.approx([2, False, *PAD_MIDDLE], abs=2)
    page.touch(line(middle, 100 * scale, 0), hold=0.6)
    assert shop.expect("up", 2)[1] == pytest.approx([0, PAD_MIDDLE[0] + 100, PAD_MIDDLE[1]], abs=2)
    assert shop.expect("down")[1] == pytest.approx([0, False, *PAD_MIDDLE], abs=2)

    began = time.time()
    page.touch([middle], began=began)
    page.touch([(x + 6, y + 6)], began=began + 0.1)
    first, second = shop.expect("down", 4)[2:]
    assert first == second

    page.touch(line(middle, 0, -120 * scale))
    eventually(lambda: shop.expect("scrolled")[-1], pytest.approx([120], abs=30))
    assert len(shop.events("down")) == 4


def test_two_fingers_zoom_and_pan_and_a_tap_still_lands_where_it_looks(page, shop):
    page.take_over(PORTRAIT)
    x, y = page.over("pad")
    page.touch(line((x - 20, y), -40, 0), line((x + 20, y), 40, 0))
    eventually(lambda: page.rectangle("#screen")["width"], pytest.approx(3 * PORTRAIT[0], abs=2))
    assert page.over("pad")[0] == pytest.approx(x, abs=2)
    page.touch(line((100, y), -60, 0), line((200, y), -60, 0))
    eventually(lambda: page.over("pad")[0], pytest.approx(x - 60, abs=2))

    page.tap(page.over("pad", 30, 40))
    assert shop.expect("down") == [pytest.approx([0, False, PAD_MIDDLE[0] + 30, PAD_MIDDLE[1] + 40], abs=2)]
    assert shop.events("scrolled") == []

    # A phone's keyboard makes the page shorter, and what was tapped stays in sight.
    page.resize((PORTRAIT[0], 400))
    eventually(lambda: page.over("pad", 30, 40)[1] < page.rectangle("#area")["bottom"] < 400)
    page.tap(page.middle("#fit"))
    eventually(lambda: page.rectangle("#screen")["width"] <= PORTRAIT[0])
