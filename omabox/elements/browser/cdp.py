"""The Chrome DevTools Protocol: JSON messages, each ended by a NUL, on a socket that only the browser has."""

import asyncio
import itertools
import re
import socket
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Raw, Struct

from omabox.errors import OmaboxError

T = TypeVar("T")
Params = dict[str, Any]

LARGEST_MESSAGE = 512 * 1024 * 1024
# A page's strings may hold half a surrogate pair, which is not Unicode.
ESCAPES = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)


class Refusal(OmaboxError):
    """The browser would not do a command, often because the page has changed meanwhile."""


class Message(Struct, rename="camel"):
    id: int = 0
    session_id: str = ""
    method: str = ""
    params: Raw = Raw(b"{}")
    result: Raw = Raw(b"{}")
    error: Params | None = None


class Connection:
    def __init__(self, listener: Callable[[str, str, Raw], None]) -> None:
        """`listener` hears each event's session, name and parameters."""
        self._listener = listener
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Raw]]] = {}
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def open(self, end: socket.socket) -> None:
        reader, self._writer = await asyncio.open_unix_connection(sock=end, limit=LARGEST_MESSAGE)
        self._reading = asyncio.create_task(self._read(reader))

    def send(self, session: str, method: str, **params: Any) -> asyncio.Future[Raw]:
        """It is on its way at once, so several go in order with no wait between them."""
        reply: asyncio.Future[Raw] = asyncio.get_running_loop().create_future()
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        if self.closed.done():
            reply.set_exception(_gone())
            return reply
        self._waiting[number := next(self._numbers)] = session, reply
        reply.add_done_callback(lambda _: self._waiting.pop(number, None))
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self._writer.write(msgspec.json.encode(message) + b"\0")
        return reply

    async def call(self, session: str, method: str, **params: Any) -> Params:
        return msgspec.json.decode(await self.send(session, method, **params), type=Params)

    def abandon(self, session: str | None, error: OmaboxError) -> None:
        """The browser never answers what a closed or crashed page was asked."""
        for asked, reply in list(self._waiting.values()):
            if session in (None, asked) and not reply.done():
                reply.set_exception(error)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                self._take((await reader.readuntil(b"\0"))[:-1])
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError, OSError):
            pass
        finally:
            self._writer.close()
            self.closed.set_result(None)
            self.abandon(None, _gone())

    def _take(self, data: bytes) -> None:
        if b"\\ud" in data:
            data = ESCAPES.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)
        message = msgspec.json.decode(data, type=Message)
        if message.method:
            self._listener(message.session_id, message.method, message.params)
        elif (waiting := self._waiting.get(message.id)) and not waiting[1].done():
            if message.error:
                waiting[1].set_exception(Refusal(f"the browser says: {message.error['message']}", hint="try again"))
            else:
                waiting[1].set_result(message.result)


def _gone() -> OmaboxError:
    return OmaboxError("the browser has closed", hint="see `omabox log browser`; `omabox browser open URL` starts it")
