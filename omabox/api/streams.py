"""A box from asyncio, for the window and the panel, which hold several calls open at once."""

from collections.abc import AsyncIterator
from typing import Any

from omabox.actions.base import Action, Caller, Failure, decode
from omabox.actions.people import Update, Watch
from omabox.box import registry
from omabox.box.live_picture import Picture
from omabox.box.registry import Record
from omabox.link.calls import begin
from omabox.link.channels import Channel, Link
from omabox.link.framing import Kind


async def _nothing_to_serve(channel: Channel) -> None:
    pass


def connect(record: Record) -> Link:
    descriptor = registry.connect(record).detach()
    return Link(descriptor, descriptor, _nothing_to_serve, first_channel=1)


async def as_person(link: Link, action: Action[Any]) -> Channel:
    return await begin(link, action, Caller(role="person"))


async def data_of(channel: Channel) -> AsyncIterator[bytes]:
    while (message := await channel.receive())[0] != Kind.RESULT:
        if message[0] == Kind.FAILURE:
            raise decode(message[1], Failure).error()
        if message[0] == Kind.DATA:
            yield message[1]


async def pictures(link: Link, watch: Watch) -> AsyncIterator[Picture]:
    """Yield the screen as it changes. Only one picture is asked for ahead, so the newest wins over those before it."""
    picture = Picture()
    with await as_person(link, watch) as channel:
        await channel.send(Kind.DATA)
        async for payload in data_of(channel):
            await channel.send(Kind.DATA)
            picture.apply(decode(payload, Update))
            yield picture
