"""The frames of a link: one byte stream that carries many channels, each with its own flow control."""

from __future__ import annotations

import struct

from omabox.errors import OmaboxError, UsageError

# Routine commands load this module, and importing typing would slow them.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

PROTOCOL = 1
GREETING = b"omabox" + PROTOCOL.to_bytes(2, "big")

HEADER = struct.Struct("!IBI")  # channel, kind, payload length
CREDIT = struct.Struct("!I")
MAX_PAYLOAD = 256 * 1024
MAX_MESSAGE = 128 * 1024 * 1024
# What a sender may have in flight on one channel.
WINDOW = 2 * 1024 * 1024


class Kind:
    """The kinds of frame. They are plain numbers, since importing enum takes half as long as starting Python."""

    OPEN = 1
    CLOSE = 2
    CREDIT = 3
    PART = 4  # A piece of a long message; the last piece carries the message's kind.
    CALL = 5
    DATA = 6
    STDERR = 7
    END = 8  # No more DATA follows.
    NOTE = 9
    RESULT = 10
    FAILURE = 11
    STARTED = 12
    SECRET = 13  # Which of the call's text went into a password field.
    COMMAND = 14  # A command line for the keeper to carry out, in place of a CALL.
    ACCEPTED = 15  # The keeper can carry the line out. It does so once its caller has said the same.
    BUTTON = 16  # Where the call pressed or released a pointer button. An empty one announces the first press.


Message = tuple[int, bytes]


class BrokenLink(OmaboxError):
    def __init__(self, problem: str) -> None:
        super().__init__(problem, hint="take the box down and up again")


def frame(channel: int, kind: int, payload: bytes = b"") -> bytes:
    return HEADER.pack(channel, kind, len(payload)) + payload


def cost(payload: bytes) -> int:
    # Empty frames take memory too.
    return len(payload) + 256


def split(kind: int, payload: bytes) -> Iterator[Message]:
    if len(payload) > MAX_MESSAGE:
        raise UsageError(f"a message is over the limit of {MAX_MESSAGE >> 20} MiB", hint="ask for less")
    last = max(len(payload) - 1, 0) // MAX_PAYLOAD * MAX_PAYLOAD
    for start in range(0, last, MAX_PAYLOAD):
        yield Kind.PART, payload[start : start + MAX_PAYLOAD]
    yield kind, payload[last:]


class Parser:
    """Turns received bytes into frames, after checking the peer's greeting."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self.greeted = False

    def feed(self, data: bytes) -> Iterator[tuple[int, int, bytes]]:
        buffer = self._buffer
        buffer += data
        if not self.greeted:
            if len(buffer) < len(GREETING):
                return
            if not buffer.startswith(GREETING):
                raise BrokenLink("the box was started by another version of omabox")
            del buffer[: len(GREETING)]
            self.greeted = True
        while len(buffer) >= HEADER.size:
            channel, kind, length = HEADER.unpack_from(buffer)
            if length > MAX_PAYLOAD or not Kind.OPEN <= kind <= Kind.BUTTON:
                raise BrokenLink("the link carried a malformed frame")
            if kind == Kind.CREDIT and length != CREDIT.size:
                raise BrokenLink("the link carried a malformed credit")
            end = HEADER.size + length
            if len(buffer) < end:
                return
            payload = bytes(memoryview(buffer)[HEADER.size : end])
            del buffer[:end]
            yield channel, kind, payload


class Inbox:
    """Joins one channel's frames into messages, and counts the credit owed for them."""

    def __init__(self, largest: int = MAX_MESSAGE) -> None:
        self._largest = largest
        self._parts = bytearray()
        self._owed = 0

    def take(self, kind: int, payload: bytes) -> Message | None:
        self._owed += cost(payload)
        if kind != Kind.PART and not self._parts:
            return kind, payload
        self._parts += payload
        if len(self._parts) > self._largest:
            raise BrokenLink("the link carried a message over the size limit")
        if kind == Kind.PART:
            return None
        whole, self._parts = bytes(self._parts), bytearray()
        return kind, whole

    def credit_due(self) -> int:
        """Return the credit to grant now. It is batched, so that a short call needs none."""
        if self._owed < WINDOW // 4:
            return 0
        owed, self._owed = self._owed, 0
        return owed
