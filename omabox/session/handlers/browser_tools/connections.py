"""Serving the CDP clients of other tools."""

import asyncio

from omabox.actions.base import Done
from omabox.actions.browser_tools import CdpConnection
from omabox.elements.browser import clients
from omabox.elements.browser.cdp import closed_error
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.session.handlers.registry import handler
from omabox.session.session import Session


@handler
async def serve_client(session: Session, action: CdpConnection, channel: Channel) -> Done:
    async def pass_commands() -> None:
        while (message := await channel.receive())[0] == Kind.DATA:
            await client.send(message[1])

    async def pass_messages() -> None:
        async for message in client.messages():
            await channel.send(Kind.DATA, message)

    # A start that was cancelled with its client would leave a window that nothing controls.
    browser = await asyncio.shield(session.by_name.browser(session))
    async with clients.attached(browser) as client:
        await channel.send(Kind.STARTED)
        directions = [asyncio.ensure_future(pass_commands()), asyncio.ensure_future(pass_messages())]
        try:
            await first_of(*directions, browser.cdp.closed)
        finally:
            for direction in directions:
                direction.cancel()
            endings = await asyncio.gather(*directions, return_exceptions=True)
    if browser.cdp.closed.done():
        raise closed_error()
    for ending in endings:
        if isinstance(ending, Exception):
            raise ending
    return Done()
