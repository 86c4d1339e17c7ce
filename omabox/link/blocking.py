"""A channel to a keeper for a caller that blocks. Routine commands load this, so it imports little."""

from __future__ import annotations

import _socket
import os
import select
import time

from omabox.errors import OmaboxError
from omabox.link import framing
from omabox.link.framing import Kind, Message
from omabox.system.deadlines import stretched

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# A short call goes in one write.
BATCH = 16 * 1024
# For a much larger read, malloc maps and unmaps memory each time.
READ_SIZE = 96 * 1024
GREETING_DEADLINE = stretched(20.0)
# After a longer pause a call connects afresh, which also finds out whether the keeper still answers.
REUSE = 1.0
LONGEST_POLL = 86400


def connect(folder: str | os.PathLike[str], socket_name: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        # A full queue is an error at once, not a wait without end.
        connection.setblocking(False)
        # It goes through the folder's descriptor, since a socket's path may have only 108 bytes.
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            connection.connect(f"/proc/self/fd/{descriptor}/{socket_name}")
        finally:
            os.close(descriptor)
    except OSError:
        connection.close()
        raise
    return connection


class Connection:
    """A connection to a keeper. It carries one channel at a time, and one call can leave it to the next."""

    def __init__(self, socket: _socket.socket) -> None:
        socket.settimeout(GREETING_DEADLINE)
        self.socket, self.parser, self.channel = socket, framing.Parser(), 1
        self._pid, self._last_used = os.getpid(), 0.0

    def __del__(self) -> None:
        self.socket.close()

    def end_call(self) -> None:
        self.channel, self._last_used = self.channel + 2, time.monotonic()

    @property
    def is_reusable(self) -> bool:
        return self._pid == os.getpid() and time.monotonic() - self._last_used < REUSE and self.channel < 2**31


class BlockingChannel:
    """Sends messages as fast as the keeper takes them, and yields those that come back."""

    def __init__(self, connection: Connection, cancel: int | None = None) -> None:
        """The call ends once the descriptor `cancel` can be read."""
        self._connection, self._cancel = connection, cancel
        self._outbox: list[Message] = []
        self._may_send = framing.WINDOW
        self._inbox = framing.Inbox()
        self._unsent = bytearray() if connection.parser.greeted else bytearray(framing.GREETING)
        self._unsent += framing.frame(connection.channel, Kind.OPEN)
        self._began = time.monotonic()
        # What to stream as DATA: a descriptor to read, or the pieces themselves.
        self.feed: int | Iterator[bytes] | None = None
        # The seconds that the whole call may take, after which `messages` raises TimeoutError.
        self.time_limit: float | None = None

    def send(self, kind: int, payload: bytes = b"") -> None:
        self._outbox += framing.split(kind, payload)

    def messages(self) -> Iterator[Message]:
        """Yield each message, until the keeper closes the channel or goes away."""
        connection = self._connection
        while True:
            self._send_what_fits()
            ready = self._wait()
            if isinstance(self.feed, int) and self.feed in ready:
                self._send_piece(_read_or_end(self.feed))
            if connection.socket.fileno() not in ready:
                continue
            data = _read_or_end(connection.socket.fileno())
            if not data:
                return
            for channel, kind, payload in connection.parser.feed(data):
                if channel != connection.channel:
                    continue
                if kind == Kind.CLOSE:
                    return
                yield from self._take(kind, payload)

    def _wait(self) -> dict[int, int]:
        """Return the descriptors that can be read."""
        poll = select.poll()
        poll.register(self._connection.socket, select.POLLIN)
        if isinstance(self.feed, int) and not self._outbox:
            poll.register(self.feed, select.POLLIN)
        if self._cancel is not None:
            poll.register(self._cancel, select.POLLIN)
        limit = self.time_limit or float("inf")
        if not self._connection.parser.greeted:
            limit = min(limit, GREETING_DEADLINE)
        left = max(self._began + limit - time.monotonic(), 0)
        ready = dict(poll.poll(min(left, LONGEST_POLL) * 1000))
        if self._cancel in ready:
            raise OmaboxError("the call was cancelled", hint="")
        if not ready and left == 0:
            raise TimeoutError
        return ready

    def _take(self, kind: int, payload: bytes) -> Iterator[Message]:
        if kind == Kind.CREDIT:
            self._may_send += framing.CREDIT.unpack(payload)[0]
            return
        if message := self._inbox.take(kind, payload):
            yield message
        if credit := self._inbox.credit_due():
            self._unsent += framing.frame(self._connection.channel, Kind.CREDIT, framing.CREDIT.pack(credit))
            self._flush()

    def _send_piece(self, piece: bytes) -> None:
        self.send(Kind.DATA if piece else Kind.END, piece)
        if not piece:
            self.feed = None

    def _send_what_fits(self) -> None:
        while True:
            if not self._outbox and self.feed is not None and not isinstance(self.feed, int):
                self._send_piece(next(filter(None, self.feed), b""))
            if not self._outbox or framing.cost(self._outbox[0][1]) > self._may_send:
                break
            kind, payload = self._outbox.pop(0)
            self._may_send -= framing.cost(payload)
            self._unsent += framing.frame(self._connection.channel, kind, payload)
            if len(self._unsent) >= BATCH:
                self._flush()
        self._flush()

    def _flush(self) -> None:
        try:
            if self._unsent:
                self._connection.socket.sendall(self._unsent)
        except ConnectionError:
            # A keeper that has gone may have said why, which the next read will show.
            pass
        self._unsent.clear()


def _read_or_end(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, READ_SIZE)
    except OSError:
        return b""
