"""Copying the clipboard once, between the user's desktop and a box."""

import asyncio
from collections.abc import Callable

from omabox.actions.meanings import DEFAULT_TIMEOUT
from omabox.api.client import Client
from omabox.box.registry import Record
from omabox.compositor.clipboard import Clipboard
from omabox.compositor.wayland import Wayland
from omabox.errors import TimedOut
from omabox.host.detach import Outcome
from omabox.host.window import WindowRequest
from omabox.link.waiting import first_of
from omabox.peek import helper_process
from omabox.system.deadlines import naming_the_factor, stretched


async def _copy(request: WindowRequest, record: Record, wayland: Wayland, report: Callable[[Outcome], None]) -> None:
    box, clipboard = Client(record, role="person"), Clipboard(wayland)
    if request.from_box:
        clipping = box.get_clipboard()
        await clipboard.set(clipping)
        report(Outcome(clipping.type))
        # On Wayland the clipboard's owner serves its content, so stay until something else is copied.
        await first_of(clipboard.replaced.wait(), wayland.lost)
        return
    try:
        clipping = await asyncio.wait_for(clipboard.get(), stretched(DEFAULT_TIMEOUT))
    except TimeoutError:
        raise TimedOut(
            "the app that owns your clipboard does not hand it over", hint=naming_the_factor("copy it again")
        ) from None
    box.set_clipboard(clipping.data, clipping.type, sensitive=clipping.sensitive)
    report(Outcome(clipping.type))


def main() -> None:
    helper_process.run(_copy)
