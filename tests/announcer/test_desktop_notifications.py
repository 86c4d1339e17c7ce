"""A request's notification, in a real mako. tests/desktops/test_real_omarchy.py clicks it in Omarchy's shell."""

import os
import signal

import pytest
from harness import OMABOX, PICTURES, WAIT, eventually

from omabox import Box, TimedOut

AGENT = {"OMABOX_SESSION": "agent"}


def on_show(desktop):
    with desktop.acting():
        return [shown.body for shown in Box.get().notifications() if shown.open]


def click_notification(desktop, picture):
    desktop("wait", "layer", "notifications", *WAIT)
    if PICTURES:
        desktop.settle()
        desktop("shot", "-o", f"{PICTURES}/{picture}.png")
    desktop("click", 1150, 70)


def test_a_click_takes_over_and_every_answer_removes_the_notification(host, desktop):
    with host.acting():
        box = Box.up("shop", size="640x480", notify=lambda _: None)

        def ask(reason):
            with pytest.raises(TimedOut):
                box.handover(reason, timeout=0)

        # The agent's shell has no display, and its command has ended by the time of the click.
        words = ("handover", "-b", "shop", "First", "--timeout", "0")
        told = host("guard", "exec", "--", *OMABOX, *words, env=AGENT, code=124).stderr
        assert "nobody could be notified" not in told
        ask("Pay <b>now</b> & $(sign) in")
        assert on_show(desktop) == ["Pay &lt;b&gt;now&lt;/b&gt; &amp; $(sign) in"]
        click_notification(desktop, "mako")
        assert desktop.window("class:omabox-interactive")["active"]
        assert box.info.control == "person"
        host("release", "-b", "shop")

        def die():
            os.kill(box.info.pid, signal.SIGKILL)

        for answer in (box.cancel_handover, box.takeover, die):
            ask("Again")
            assert on_show(desktop) == ["Again"]
            answer()
            eventually(lambda: on_show(desktop), [])
            if answer == box.takeover:
                box.release()


def test_a_click_opens_the_held_command_and_does_not_approve_it(host, desktop):
    other = host.start("guard", "run", "touch other", env=AGENT)
    eventually(lambda: on_show(desktop), ["touch other"])
    wanted = host.start("guard", "run", f"touch wanted {'x' * 200} the-end", env=AGENT)
    eventually(lambda: len(on_show(desktop)), 2)
    assert "the-end" not in on_show(desktop)[1]
    click_notification(desktop, "mako-approval")
    desktop("wait", "text", "the-end", *WAIT)
    assert (wanted.poll(), other.poll()) == (None, None)
    desktop("keys", "a")
    assert (wanted.wait(), (host.work / "the-end").exists()) == (0, True)
    desktop("wait", "window", "foot", "--gone", *WAIT)
    assert (on_show(desktop), other.poll()) == (["touch other"], None)
    other.kill()
    eventually(lambda: on_show(desktop), [])
