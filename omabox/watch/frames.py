"""Sending a screen's updates to one page, as fast as its link carries them.

The box encodes the images and the browser decodes them. Here they are only bytes.

An update is a line of JSON that lists its patches, and then their images. It is cut into messages, each of which
starts with a line of JSON too: the screen's size, the pointer, and whether it is the update's first and last.
"""

import asyncio
import time
from collections import deque
from collections.abc import Iterator

import msgspec
from websockets.asyncio.server import ServerConnection

from omabox.actions.base import decode, encode
from omabox.actions.patches import PatchRequest, PatchUpdate, WatchPatches
from omabox.api.streams import as_person, data_of
from omabox.link.channels import Channel, Link
from omabox.link.framing import Kind
from omabox.watch.link_speed import LinkSpeed

# This takes 0.8 seconds at 1 Mbit/s.
LARGEST_PIECE = 96 * 1024
# With two, one update crosses the link while the page's answer to the other is on its way back.
UPDATES_IN_FLIGHT = 2


def messages_of(update: PatchUpdate) -> Iterator[bytes]:
    patches = [{"area": patch.area, "parts": patch.parts, "length": len(patch.image)} for patch in update.patches]
    body = b"".join([msgspec.json.encode(patches), b"\n", *(patch.image for patch in update.patches)])
    screen = {"width": update.width, "height": update.height, "pointer": update.pointer}
    for start in range(0, len(body), LARGEST_PIECE):
        end = start + LARGEST_PIECE
        head = msgspec.json.encode(screen | {"first": start == 0, "last": end >= len(body)})
        yield head + b"\n" + body[start:end]


class FrameSender:
    def __init__(self, page: ServerConnection, link: Link) -> None:
        self._page, self._link = page, link
        self._speed = LinkSpeed()
        self._messages_sent = self._messages_drawn = 0
        # For each of the latest updates, the number of messages that had been sent when it ended.
        self._update_ends = deque([0] * UPDATES_IN_FLIGHT, maxlen=UPDATES_IN_FLIGHT)
        self._drawn = asyncio.Event()

    def note_drawn(self) -> None:
        """Count a message as drawn. The page says so once for each."""
        self._messages_drawn += 1
        self._drawn.set()

    async def send(self, screen: int) -> None:
        """Send the whole screen, and then each change, until this is cancelled."""
        # With nothing before it, this measures the round trip.
        await self._time_delivery(0, time.monotonic())
        with await as_person(self._link, WatchPatches(screen)) as channel:
            await self._request_update(channel)
            async for payload in data_of(channel):
                await self._send_update(decode(payload, PatchUpdate))
                await self._request_update(channel)

    async def _request_update(self, channel: Channel) -> None:
        """Ask the box for an update, once the page has caught up. A hidden page draws nothing, and so never does."""
        while self._messages_drawn < self._update_ends[0]:
            self._drawn.clear()
            await self._drawn.wait()
        await channel.send(Kind.DATA, encode(PatchRequest(self._speed.budget)))

    async def _send_update(self, update: PatchUpdate) -> None:
        size, sent_at = 0, time.monotonic()
        for message in messages_of(update):
            size += len(message)
            self._messages_sent += 1
            await self._page.send(message)
        self._update_ends.append(self._messages_sent)
        await self._time_delivery(size, sent_at)

    async def _time_delivery(self, size: int, sent_at: float) -> None:
        """Follow the bytes with a ping. The browser answers it on arrival, however long the page takes to draw."""

        def note(pong: asyncio.Future[float]) -> None:
            if not pong.cancelled() and not pong.exception():
                self._speed.note_delivery(size, sent_at, time.monotonic())

        asyncio.ensure_future(await self._page.ping()).add_done_callback(note)
