"""Carries the clipboard once, between the user's desktop and a box."""

import asyncio
from collections.abc import Callable

from omabox.actions.base import DEFAULT_TIMEOUT
from omabox.actions.waiting import first_of
from omabox.api.box import Box
from omabox.box.detach import Outcome
from omabox.box.host_window import Errand
from omabox.box.registry import Record
from omabox.compositor.clipboard import Clipboard
from omabox.compositor.wayland import Wayland
from omabox.errors import TimedOut
from omabox.peek import errands


async def _carry(errand: Errand, record: Record, wayland: Wayland, report: Callable[[Outcome], None]) -> None:
    box, clipboard = Box(record, role="person"), Clipboard(wayland)
    if errand.from_box:
        await clipboard.set(clipping := box.get_clipboard())
        report(Outcome(clipping.type))
        # A clipboard's content lives in its owner.
        await first_of(clipboard.replaced.wait(), wayland.lost)
        return
    try:
        clipping = await asyncio.wait_for(clipboard.get(), DEFAULT_TIMEOUT)
    except TimeoutError:
        raise TimedOut("the app that owns your clipboard does not hand it over", hint="copy it again") from None
    box.set_clipboard(clipping.data, clipping.type, sensitive=clipping.sensitive)
    report(Outcome(clipping.type))


def main() -> None:
    errands.run(_carry)
