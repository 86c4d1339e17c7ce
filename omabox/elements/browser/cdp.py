"""The Chrome DevTools Protocol: JSON messages, each ended by a NUL, on a socket that only the browser has."""

import asyncio
import contextlib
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

MAX_MESSAGE_SIZE = 512 * 1024 * 1024
# A page's strings may hold half a surrogate pair, which is not Unicode.
ESCAPES = re.compile(rb"\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.", re.IGNORECASE)
# A page that is opened at this address is omabox's own. Nobody is told that they were attached to it.
SCRATCH_URL = "about:blank#omabox-scratch"


class Refusal(OmaboxError):
    """The browser rejected a command, often because the page changed in the meantime."""


class Message(Struct, rename="camel"):
    id: int = 0
    session_id: str = ""
    method: str = ""
    params: Raw = Raw(b"{}")
    result: Raw = Raw(b"{}")
    error: Params | None = None


class Connection:
    def __init__(self, listener: Callable[[str, str, Raw], None]) -> None:
        """Call `listener` with the session, the name and the parameters of each event."""
        self._listener = listener
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Raw]]] = {}
        # Messages that belong to other tools' clients, which get them unchanged and in order. Events are routed by
        # their session. Replies are routed by their number, since one for a session that has ended names no session.
        self.event_routes: dict[str, Callable[[bytes], None]] = {}
        self.reply_routes: dict[int, Callable[[bytes], None]] = {}
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def open(self, end: socket.socket) -> None:
        reader, self._writer = await asyncio.open_unix_connection(sock=end, limit=MAX_MESSAGE_SIZE)
        self._reading = asyncio.create_task(self._read(reader))

    def send(self, session: str, method: str, **params: Any) -> asyncio.Future[Raw]:
        """Send a command without waiting, and return a future for its reply. Commands go out in order."""
        reply: asyncio.Future[Raw] = asyncio.get_running_loop().create_future()
        # Retrieve the exception, so that asyncio does not log it for a reply that nobody awaits.
        reply.add_done_callback(lambda done: done.cancelled() or done.exception())
        if self.closed.done():
            reply.set_exception(closed_error())
            return reply
        number = self.next_number()
        self._waiting[number] = session, reply
        reply.add_done_callback(lambda _: self._waiting.pop(number, None))
        message = {"id": number, "method": method, "params": params} | ({"sessionId": session} if session else {})
        self.write(msgspec.json.encode(message))
        return reply

    def ask_among_events(self, session: str, method: str, on_result: Callable[[Raw], None]) -> None:
        """Send a command, and handle its result before any later event. A future's callback may run after some."""
        number = self.next_number()

        def on_reply(data: bytes) -> None:
            reply = msgspec.json.decode(_as_unicode(data), type=Message)
            if not reply.error:
                on_result(reply.result)

        self.reply_routes[number] = on_reply
        self.write(msgspec.json.encode({"id": number, "method": method, "sessionId": session}))

    def next_number(self) -> int:
        return next(self._numbers)

    def write(self, message: bytes) -> None:
        self._writer.write(message + b"\0")

    async def drain(self) -> None:
        """Wait until the browser has read most of what was written, or has closed."""
        with contextlib.suppress(OSError):
            await self._writer.drain()

    async def call(self, session: str, method: str, **params: Any) -> Params:
        return msgspec.json.decode(await self.send(session, method, **params), type=Params)

    def abandon(self, session: str | None, error: OmaboxError) -> None:
        """Fail the pending commands of a session, or of all. The browser never answers for a closed or crashed page."""
        for its_session, reply in list(self._waiting.values()):
            if session in (None, its_session) and not reply.done():
                reply.set_exception(error)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                self._dispatch((await reader.readuntil(b"\0"))[:-1])
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError, OSError):
            pass
        finally:
            self._writer.close()
            self.closed.set_result(None)
            self.abandon(None, closed_error())

    def _dispatch(self, data: bytes) -> None:
        message = msgspec.json.decode(_as_unicode(data), type=Message)
        if session := _attachment_to_scratch_page(message):
            self.send(session, "Runtime.runIfWaitingForDebugger")
        elif message.method and message.session_id in self.event_routes:
            self.event_routes[message.session_id](data)
        elif message.method:
            self._listener(message.session_id, message.method, message.params)
        elif message.id in self.reply_routes:
            self.reply_routes.pop(message.id)(data)
        elif message.id in self._waiting:
            _, reply = self._waiting[message.id]
            if reply.done():
                return
            if message.error:
                reply.set_exception(Refusal(f"the browser says: {message.error['message']}", hint=""))
            else:
                reply.set_result(message.result)


def _attachment_to_scratch_page(message: Message) -> str | None:
    """Return the new session, if the message says that one was attached to a scratch page."""
    if message.method != "Target.attachedToTarget":
        return None
    event = msgspec.json.decode(message.params, type=Params)
    return str(event["sessionId"]) if event["targetInfo"]["url"] == SCRATCH_URL else None


def _as_unicode(data: bytes) -> bytes:
    """Replace each half of a surrogate pair that stands alone."""
    if b"\\ud" not in data:
        return data
    return ESCAPES.sub(lambda found: rb"\ufffd" if found[1] else found[0], data)


def closed_error() -> OmaboxError:
    return OmaboxError("the browser has closed", hint="see `omabox log browser`; `omabox browser open URL` starts it")
