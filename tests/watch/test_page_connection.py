"""The live page behind a relay that fails."""

import pytest
from harness import eventually
from live_page import LAPTOP

pytestmark = pytest.mark.xdist_group("live-page")

CTRL = 2


def test_a_cut_connection_is_made_again_and_nothing_typed_meanwhile_is_sent(page, shop, relay):
    page.take_over(LAPTOP, relay.url)
    buttons = page.rectangle("#take"), page.rectangle("#release")
    page.mouse("Pressed", page.over("pad"), buttons=1)
    shop.expect("down")
    relay.cut()
    page.wait_state("reconnecting")
    shop.expect("up")
    page.mouse("Released", page.over("pad"))
    assert (page.rectangle("#take"), page.rectangle("#release")) == buttons
    assert "out of reach" in page.text("curtain")
    page.photograph("reconnecting-laptop")
    page.desktop.type("lost")

    relay.mend()
    page.wait_state("driving")
    page.wait_picture()
    page.type("kept\n")
    assert shop.expect("signed in") == [["kept", ""]]
    assert "ended" not in page.evaluate("states")


def test_a_silent_connection_lifts_the_keys_and_never_delivers_what_was_stuck_in_it(page, shop, relay):
    page.take_over(LAPTOP, relay.url)
    page.mouse("Pressed", page.over("pad"), buttons=1, modifiers=CTRL)
    assert shop.expect("down")[0][:2] == [0, True]
    stuck = set(relay.websockets)
    relay.fall_silent()
    page.type("stuck\n")
    assert shop.expect("key up") == [["Control"]]
    shop.expect("up")
    page.wait_state("reconnecting")
    page.mouse("Released", page.over("pad"))

    relay.mend()
    eventually(lambda: stuck & relay.websockets, set())
    page.wait_state("driving")
    assert "check that your last input arrived" in page.text("toast")
    page.type("fresh\n")
    assert shop.expect("signed in") == [["fresh", ""]]


def test_a_slow_link_full_of_frames_is_not_taken_for_a_dead_one(page, shop, relay):
    shop.reset("?noise")
    relay.bytes_a_second = 1_000_000 // 8
    page.take_over(LAPTOP, relay.url)
    # That many beats outlast the patience of both ends.
    eventually(lambda: relay.from_server.count(b'{"beat"') > 8)
    page.type("slow\n")
    assert shop.expect("signed in") == [["slow", ""]]
    assert "reconnecting" not in page.evaluate("states")
    assert relay.from_client.count(b"Upgrade: websocket") == 1
