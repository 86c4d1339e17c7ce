"""The inner side of an isolated network: ports forwarded to the host, and an HTTP proxy. `Egress` decides on each."""

import asyncio
import re
import socket
from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

from omabox.actions.network import PROXY_PORT, Connect
from omabox.errors import OmaboxError, Refused
from omabox.link import relays
from omabox.link.channels import Channel, Link
from omabox.link.framing import Kind
from omabox.system.deadlines import stretched

LONGEST_HEAD = 64 * 1024
HEAD_DEADLINE = stretched(60.0)
HOP_BY_HOP_HEADER = re.compile(rb"(proxy-connection|proxy-authorization|connection|keep-alive)\s*:", re.IGNORECASE)


class Fence:
    def __init__(self, link: Link, on_failure: Callable[[OmaboxError], None]) -> None:
        self._link, self._on_failure = link, on_failure
        self._acceptor = relays.Acceptor()

    def serve(self, port: int, listeners: list[socket.socket]) -> None:
        self._acceptor.add(listeners, self._proxy if port == PROXY_PORT else partial(self._forward_to_host, port))

    def listen(self, ports: list[int]) -> None:
        """Listen on all of the ports. If one fails, listen on none."""
        listeners: dict[int, list[socket.socket]] = {}
        for port in ports:
            try:
                listeners[port] = relays.listen_on_loopback(port)
            except OSError as error:
                for listener in (listener for group in listeners.values() for listener in group):
                    listener.close()
                raise OmaboxError(f"port {port} in the box: {error.strerror}", hint="stop what listens there") from None
        for port, group in listeners.items():
            self.serve(port, group)

    async def _dial(self, target: Connect) -> Channel:
        try:
            return await relays.dial(self._link, target)
        except OmaboxError as error:
            self._on_failure(error)
            raise

    async def _forward_to_host(self, port: int, connection: socket.socket) -> None:
        await relays.carry(connection, await self._dial(Connect(port)))

    async def _proxy(self, connection: socket.socket) -> None:
        reply = partial(asyncio.get_running_loop().sock_sendall, connection)
        head, rest = await _read_head(connection)
        try:
            target, forwarded = parse_request(head)
        except ValueError:
            return await _send_error(
                connection, "400 Bad Request", "this is a proxy, and that was not a request for one"
            )
        try:
            channel = await self._dial(target)
        except OmaboxError as error:
            return await _send_error(
                connection, "403 Forbidden" if isinstance(error, Refused) else "502 Bad Gateway", str(error)
            )
        with channel:
            if not forwarded:
                await reply(b"HTTP/1.1 200 Connection established\r\n\r\n")
            if forwarded + rest:
                await channel.send(Kind.DATA, forwarded + rest)
            await relays.carry(connection, channel)
        return None


async def _read_head(connection: socket.socket) -> tuple[bytes, bytes]:
    received = b""
    async with asyncio.timeout(HEAD_DEADLINE):
        while b"\r\n\r\n" not in received and len(received) < LONGEST_HEAD:
            if not (piece := await asyncio.get_running_loop().sock_recv(connection, 16384)):
                break
            received += piece
    head, separator, rest = received.partition(b"\r\n\r\n")
    return (head, rest) if separator else (b"", b"")


async def _send_error(connection: socket.socket, status: str, reason: str) -> None:
    body = f"omabox: {reason}\n".encode(errors="replace")
    head = f"HTTP/1.1 {status}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {len(body)}\r\n"
    loop = asyncio.get_running_loop()
    await loop.sock_sendall(connection, f"{head}Connection: close\r\n\r\n".encode() + body)
    connection.shutdown(socket.SHUT_WR)
    # Closing on an unread request would reset the connection, and lose the answer.
    async with asyncio.timeout(HEAD_DEADLINE):
        while await loop.sock_recv(connection, 65536):
            pass


def parse_request(head: bytes) -> tuple[Connect, bytes]:
    """Return a request's destination and the head to send there, which is empty for a tunnel. May raise ValueError."""
    first, *headers = head.split(b"\r\n")
    method, address, version = first.decode("latin-1").split(" ")
    url = urlsplit(f"//{address}" if method == "CONNECT" else address)
    if not url.hostname or not url.hostname.isprintable() or url.scheme not in ("", "http", "ws"):
        raise ValueError(address)
    if method == "CONNECT":
        return Connect(url.port or 443, url.hostname), b""
    path = address[address.index(url.netloc) + len(url.netloc) :]
    # A later request on this connection might be for another host, so there must be none.
    upgrading = any(header.lower().startswith(b"upgrade:") for header in headers)
    lines = [
        f"{method} {'' if path.startswith('/') else '/'}{path} {version}".encode("latin-1"),
        *(header for header in headers if not HOP_BY_HOP_HEADER.match(header)),
        b"Connection: Upgrade" if upgrading else b"Connection: close",
    ]
    return Connect(url.port or 80, url.hostname), b"\r\n".join(lines) + b"\r\n\r\n"
