"""Carrying a TCP connection over a channel, with its half-close and back-pressure. Both ends of a link use this."""

import asyncio
import contextlib
import errno
import socket
import struct
from collections.abc import Awaitable, Callable, Iterable

from omabox.actions.base import Action, Done, Failure, decode
from omabox.errors import OmaboxError
from omabox.link.calls import begin
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import MAX_PAYLOAD, Kind
from omabox.link.waiting import in_background
from omabox.system.deadlines import stretched

LOOPBACKS = ("127.0.0.1", "::1")
CONNECT_DEADLINE = stretched(15.0)
# This is below the link's limit on channels, so that some are left for actions.
MAX_CONNECTIONS = 256


def _socket(address: str) -> socket.socket:
    return socket.socket(
        socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_STREAM | socket.SOCK_NONBLOCK
    )


def listen_on_loopback(port: int) -> list[socket.socket]:
    """Listen on both IPv4 and IPv6 loopback, since `localhost` may be either."""
    listeners = []
    for address in LOOPBACKS:
        try:
            listener = _socket(address)
            listeners.append(listener)
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((address, port))
            listener.listen(128)
        except OSError as error:
            if address == "::1" and error.errno in (errno.EAFNOSUPPORT, errno.EADDRNOTAVAIL):
                return listeners[:1]
            for listener in listeners:
                listener.close()
            raise
    return listeners


class Acceptor:
    """Runs `serve` for each connection, and closes the connection afterwards."""

    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(MAX_CONNECTIONS)

    def add(self, listeners: Iterable[socket.socket], serve: Callable[[socket.socket], Awaitable[None]]) -> None:
        for listener in listeners:
            in_background(self._accept(listener, serve))

    async def _accept(self, listener: socket.socket, serve: Callable[[socket.socket], Awaitable[None]]) -> None:
        while True:
            with contextlib.suppress(ConnectionError):
                connection, _ = await asyncio.get_running_loop().sock_accept(listener)
                await self._slots.acquire()
                in_background(self._serve(connection, serve))

    async def _serve(self, connection: socket.socket, serve: Callable[[socket.socket], Awaitable[None]]) -> None:
        try:
            await serve(connection)
        except (OSError, OmaboxError, ChannelClosed):
            # Close with a reset, so that the app does not take a cut connection for a complete answer.
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        finally:
            connection.close()
            self._slots.release()


async def connect_to(addresses: Iterable[str], port: int) -> socket.socket:
    """Connect to the first address that answers. If none does, raise the first one's OSError."""
    failures: list[OSError] = []
    for address in addresses:
        with contextlib.ExitStack() as on_failure:
            try:
                connection = on_failure.enter_context(_socket(address))
                async with asyncio.timeout(CONNECT_DEADLINE):
                    await asyncio.get_running_loop().sock_connect(connection, (address, port))
            except OSError as error:
                failures.append(error)
                continue
            on_failure.pop_all()
            return connection
    raise failures[0]


async def serve_connection(connection: socket.socket, channel: Channel) -> Done:
    """Answer a Connect call: confirm it, then relay between the connection and the channel."""
    with connection:
        await channel.send(Kind.STARTED)
        await splice(connection, channel)
    return Done()


async def dial(link: Link, target: Action[Done]) -> Channel:
    """Ask the other end for a connection, and return its channel. Raise the other end's error if it refuses."""
    channel = await begin(link, target)
    try:
        kind, payload = await channel.receive()
        if kind != Kind.STARTED:
            raise decode(payload, Failure).error()
    except BaseException:
        channel.close()
        raise
    return channel


async def carry(connection: socket.socket, channel: Channel) -> None:
    """Relay a connection over a channel from `dial`, then wait until the other end has written everything out."""
    with channel:
        if await splice(connection, channel):
            await channel.receive()


async def splice(connection: socket.socket, channel: Channel) -> bool:
    """Copy data both ways, and return whether both directions ended cleanly."""
    loop = asyncio.get_running_loop()
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    async def outward() -> None:
        while data := await loop.sock_recv(connection, MAX_PAYLOAD):
            await channel.send(Kind.DATA, data)
        await channel.send(Kind.END)

    async def inward() -> bool:
        try:
            while (message := await channel.receive())[0] == Kind.DATA:
                await loop.sock_sendall(connection, message[1])
            if message[0] != Kind.END:
                raise ChannelClosed
            connection.shutdown(socket.SHUT_WR)
        except OSError:
            # The app no longer reads, but what it has written must still go out.
            return False
        return True

    sending, receiving = asyncio.ensure_future(outward()), asyncio.ensure_future(inward())
    try:
        # If the other end has left, what it sent before still counts.
        with contextlib.suppress(ChannelClosed):
            await asyncio.gather(sending, receiving)
        return await receiving and sending.exception() is None
    finally:
        sending.cancel()
        receiving.cancel()
        await asyncio.gather(sending, receiving, return_exceptions=True)
