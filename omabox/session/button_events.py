"""Telling the keeper where an action pressed and released a pointer button, for the trace's pictures."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from omabox.actions.base import encode
from omabox.actions.evidence import ButtonPlace
from omabox.compositor.pointer import Point, Pointer
from omabox.compositor.screens import Screen
from omabox.errors import OmaboxError
from omabox.link.channels import Channel, ChannelClosed
from omabox.link.framing import Kind

PlaceFinder = Callable[[], Coroutine[Any, Any, ButtonPlace | None]]


@dataclass
class _Report:
    channel: Channel
    sending: list[asyncio.Task[None]] = field(default_factory=list)

    async def send(self, locate: PlaceFinder, earlier: list[asyncio.Task[None]]) -> None:
        with contextlib.suppress(OmaboxError, ChannelClosed):
            if not earlier:
                # The picture before the click is taken now. Finding the place may last until the click has been drawn.
                await self.channel.send(Kind.BUTTON, b"")
            event = await locate()
            await asyncio.gather(*earlier)
            if event:
                await self.channel.send(Kind.BUTTON, encode(event))


# The report of the action that the current task carries out.
_REPORT: ContextVar[_Report | None] = ContextVar("report", default=None)


@contextlib.asynccontextmanager
async def reported(pointer: Pointer, channel: Channel) -> AsyncIterator[None]:
    """Send the button events of the block on the channel, each as soon as its place is known."""
    pointer.on_button = _note_on_screen
    report = _Report(channel)
    token = _REPORT.set(report)
    try:
        yield
    finally:
        _REPORT.reset(token)
        if report.sending and not channel.closed.done():
            await report.sending[-1]


def note(locate: PlaceFinder) -> None:
    """Report a button event. `locate` finds its place in the background, so that the input does not wait."""
    if report := _REPORT.get():
        report.sending.append(asyncio.create_task(report.send(locate, report.sending[-1:])))


def _note_on_screen(screens: list[Screen], point: Point, down: bool) -> None:
    async def locate() -> ButtonPlace | None:
        for screen in screens:
            if screen.logical_region.holds(*point):
                return ButtonPlace(screen.index, *screen.pixels(*point, 0, 0).corners[:2], down)
        return None

    note(locate)
