"""Passing one page's input on to the box, in order, and telling the page what became of it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from omabox.actions.base import decode, encode
from omabox.actions.people import Drive, DriveReport, InputEvent, ScreenEvent, TypedEvent
from omabox.api.streams import as_person
from omabox.errors import OmaboxError, Refused
from omabox.link.calls import outcome
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind

CUT_SHORT = "the box was released before all of your text was typed"


class Driver:
    """One call of Drive. It lasts until `finish`, or until the agent has the box again."""

    def __init__(self, channel: Channel, action: Drive, tell_page: Callable[..., Awaitable[None]]) -> None:
        self._channel, self._action, self._tell_page = channel, action, tell_page
        self._texts_under_way = 0
        self._listening = asyncio.create_task(self._listen())

    @classmethod
    async def start(cls, link: Link, screen: int, tell_page: Callable[..., Awaitable[None]]) -> "Driver":
        action = Drive(screen, reports=True)
        return cls(await as_person(link, action), action, tell_page)

    @property
    def has_ended(self) -> bool:
        return self._channel.closed.done()

    async def send(self, event: InputEvent) -> None:
        if isinstance(event, TypedEvent):
            self._texts_under_way += 1
        with contextlib.suppress(ChannelClosed):
            await self._channel.send(Kind.DATA, encode(event))

    async def switch_to(self, screen: int) -> None:
        await self.send(ScreenEvent(screen))

    async def finish(self) -> None:
        """Wait until the box has dealt with all that was sent, and has lifted every key and button."""
        with contextlib.suppress(ChannelClosed):
            await self._channel.send(Kind.END)
        await asyncio.shield(self._listening)

    async def _listen(self) -> None:
        with self._channel, contextlib.suppress(ChannelClosed):
            try:
                await outcome(self._channel, self._action, self._on_message)
            except Refused:
                # The page's status shows that the agent has the box, so only lost text is news.
                if self._texts_under_way:
                    await self._tell_page(note=CUT_SHORT)
            except OmaboxError as error:
                await self._tell_page(note=error.problem)

    async def _on_message(self, kind: int, payload: bytes) -> None:
        if kind == Kind.NOTE:
            await self._tell_page(note=payload.decode(errors="replace"))
        elif decode(payload, DriveReport) == "typed":  # type: ignore[arg-type]
            self._texts_under_way -= 1
        else:
            await self._tell_page(copied=True)
