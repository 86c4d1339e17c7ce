"""A box from asyncio, for the window and the panel, which hold several calls open at once."""

from collections.abc import AsyncIterator
from typing import Any

from isal import isal_zlib

from omabox.actions.base import Action, Caller, Failure, decode
from omabox.actions.calls import begin
from omabox.actions.link import Channel, Link
from omabox.actions.people import Update, Watch
from omabox.actions.wire import BrokenLink, Kind
from omabox.box import registry
from omabox.box.registry import Record


async def _nothing_to_serve(channel: Channel) -> None:
    pass


def connect(record: Record) -> Link:
    descriptor = registry.connect(record).detach()
    return Link(descriptor, descriptor, _nothing_to_serve, first_channel=1)


async def as_person(link: Link, action: Action[Any]) -> Channel:
    return await begin(link, action, Caller(role="person"))


async def data_of(channel: Channel) -> AsyncIterator[bytes]:
    while (message := await channel.receive())[0] is not Kind.RESULT:
        if message[0] is Kind.FAILURE:
            raise decode(message[1], Failure).error()
        if message[0] is Kind.DATA:
            yield message[1]


class Picture:
    """A screen's XRGB pixels, kept up to date from the box's updates."""

    def __init__(self) -> None:
        self.width = self.height = self.stride = 0
        self.pixels = bytearray()
        self.pointer: tuple[int, int] | None = None
        # The first row and the number of rows of each part that the last update changed.
        self.damage: list[tuple[int, int]] = []

    def apply(self, update: Update) -> None:
        if update.stride < update.width * 4 or update.stride % 4:
            raise BrokenLink("the box sent a malformed frame")
        if (update.width, update.height, update.stride) != (self.width, self.height, self.stride):
            self.width, self.height, self.stride = update.width, update.height, update.stride
            self.pixels = bytearray(self.stride * self.height)
        self.pointer, self.damage = update.pointer, []
        for band in update.bands:
            room = len(self.pixels) - (start := band.top * self.stride)
            if room <= 0:
                raise BrokenLink("the box sent rows outside its frame")
            rows = isal_zlib.decompressobj().decompress(band.pixels, room)
            self.pixels[start : start + len(rows)] = rows
            self.damage.append((band.top, len(rows) // self.stride))


async def pictures(link: Link, watch: Watch) -> AsyncIterator[Picture]:
    """Only one is asked for ahead, so the newest wins and a viewer that pauses costs nothing."""
    picture = Picture()
    with await as_person(link, watch) as channel:
        await channel.send(Kind.DATA)
        async for payload in data_of(channel):
            await channel.send(Kind.DATA)
            picture.apply(decode(payload, Update))
            yield picture
