"""A box from asyncio, for the window and the panel, which hold several calls open at once."""

from collections.abc import AsyncIterator
from typing import Any

from omabox.actions.base import Action, Caller, Failure, decode
from omabox.actions.calls import begin
from omabox.actions.link import Channel, Link
from omabox.actions.people import Update, Watch
from omabox.actions.wire import Kind
from omabox.box import registry
from omabox.box.pictures import Picture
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


async def pictures(link: Link, watch: Watch) -> AsyncIterator[Picture]:
    """Only one is asked for ahead, so the newest wins and a viewer that pauses costs nothing."""
    picture = Picture()
    with await as_person(link, watch) as channel:
        await channel.send(Kind.DATA)
        async for payload in data_of(channel):
            await channel.send(Kind.DATA)
            picture.apply(decode(payload, Update))
            yield picture
