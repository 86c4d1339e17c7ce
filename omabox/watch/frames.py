"""Sending a screen's frames to one page. They pass through as the box compressed them, and the page unpacks them."""

import asyncio

import msgspec
from websockets.asyncio.server import ServerConnection

from omabox.actions.base import decode
from omabox.actions.people import Update, Watch
from omabox.api.streams import as_person, data_of
from omabox.link.channels import Link
from omabox.link.framing import Kind


class FrameSender:
    def __init__(self, page: ServerConnection, link: Link) -> None:
        self._page, self._link = page, link
        self._drawn = asyncio.Event()

    def note_drawn(self) -> None:
        """The page has drawn a frame. It says so once for each."""
        self._drawn.set()

    async def send(self, screen: int) -> None:
        """Send the whole screen, and then each change, until this is cancelled."""
        with await as_person(self._link, Watch(screen)) as channel:
            await channel.send(Kind.DATA)
            async for payload in data_of(channel):
                update = decode(payload, Update)
                bands = [(band.top, len(band.pixels)) for band in update.bands]
                head = msgspec.json.encode(msgspec.structs.asdict(update) | {"bands": bands})
                self._drawn.clear()
                await self._page.send(b"".join([head, b"\n", *(band.pixels for band in update.bands)]))
                await self._drawn.wait()
                await channel.send(Kind.DATA)
