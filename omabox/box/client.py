"""A blocking call to a box's keeper. A call has a connection to itself, so threads need no lock."""

import contextlib
import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import Generic, Self, cast

from omabox.actions.base import Action, Caller, Failure, R, Role, decode, encode_call, result_type
from omabox.box import agent_hold, guard_limits, registry
from omabox.box.registry import Record
from omabox.errors import OmaboxError, TimedOut
from omabox.host.caller import agent_pid, agent_session
from omabox.host.confinement import unreachable
from omabox.link import framing
from omabox.link.framing import Kind, Message

# A short call goes in one write.
BATCH = 16 * 1024
GREETING_DEADLINE = 20.0
# The server and then the keeper give up on a stuck action first, and can say more about it.
GRACE = 10.0
# A killed keeper's sockets close a moment before its lock does.
DYING = 2.0
# After a longer pause a call connects afresh, which also finds out whether the keeper still answers.
REUSE = 1.0

# Hears each message that comes before the result.
Listener = Callable[[int, bytes], None]
# What to stream to the action: a descriptor to read, or the pieces themselves.
Feed = int | Iterator[bytes] | None

# For a server, whose threads get no signals: calls end once this descriptor can be read.
CANCEL: ContextVar[int | None] = ContextVar("cancel", default=None)


class Line:
    """A connection to a keeper, which one call can leave to the next."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(GREETING_DEADLINE)
        self.socket, self.parser, self.channel = connection, framing.Parser(), 1
        self._pid, self._rested_at = os.getpid(), 0.0

    def __del__(self) -> None:
        self.socket.close()

    def rest(self) -> Self:
        self.channel, self._rested_at = self.channel + 2, time.monotonic()
        return self

    @property
    def is_fit(self) -> bool:
        return self._pid == os.getpid() and time.monotonic() - self._rested_at < REUSE and self.channel < 2**31


class Call(Generic[R]):
    def __init__(
        self, record: Record, action: Action[R], listener: Listener, feed: Feed = None, *, role: Role = "unmarked"
    ) -> None:
        self._record, self._action, self._listener, self._feed = record, action, listener, feed
        if not action.watches and (limits := guard_limits.inherited()) and limits.fence:
            limits.fence.check(record.spec, action)
        adopts = record.owned and record.session == agent_session()
        caller = Caller(agent_pid() if adopts else None)
        caller.role = "agent" if agent_session() is not None else role
        if not record.checks_hold and agent_hold.applies_to(action, caller):
            agent_hold.check()
        payload = encode_call(action, caller)
        self._outbox = deque(framing.split(Kind.CALL, payload))
        self._may_send = framing.WINDOW
        self._unsent, self._inbox = bytearray(), framing.Inbox()

    def result(self, spare_lines: list[Line] | None = None) -> R:
        """It takes one of `spare_lines`, and puts it back if all goes well."""
        self._line = self._take_line(spare_lines or [])
        self._socket, self._parser = self._line.socket, self._line.parser
        self._unsent += framing.frame(self._line.channel, Kind.OPEN)
        with contextlib.ExitStack() as unless_spared:
            unless_spared.enter_context(self._socket)
            for kind, payload in self._messages():
                if kind == Kind.RESULT:
                    if spare_lines is not None:
                        unless_spared.pop_all()
                        spare_lines.append(self._line.rest())
                    return cast(R, decode(payload, result_type(type(self._action))))
                if kind == Kind.FAILURE:
                    raise decode(payload, Failure).error()
                self._listener(kind, payload)
        raise self._gone()

    def _take_line(self, spare_lines: list[Line]) -> Line:
        with contextlib.suppress(IndexError):
            while not (line := spare_lines.pop()).is_fit:
                pass
            return line
        self._unsent += framing.GREETING
        try:
            return Line(registry.connect(self._record))
        except (FileNotFoundError, ConnectionRefusedError):
            raise self._gone() from None
        except BlockingIOError:
            raise self._stuck() from None
        except PermissionError:
            raise unreachable() from None

    def _messages(self) -> Iterator[Message]:
        began, allowed = time.monotonic(), self._action.deadline()
        while True:
            self._send_what_fits()
            poll = select.poll()
            poll.register(self._socket, select.POLLIN)
            if isinstance(self._feed, int) and not self._outbox:
                poll.register(self._feed, select.POLLIN)
            if (cancel := CANCEL.get()) is not None:
                poll.register(cancel, select.POLLIN)
            limit = (allowed and allowed + GRACE) if self._parser.greeted else GREETING_DEADLINE
            left = None if limit is None else max(began + limit - time.monotonic(), 0)
            ready = dict(poll.poll(None if left is None else min(left, 86400) * 1000))
            if cancel in ready:
                raise OmaboxError("the call was cancelled", hint="make it again")
            if not ready and left == 0:
                raise self._stuck()
            if isinstance(self._feed, int) and self._feed in ready:
                self._queue(_read_or_end(self._feed))
            if self._socket.fileno() in ready:
                if not (data := _read_or_end(self._socket.fileno())):
                    return
                for channel, kind, payload in self._parser.feed(data):
                    if channel != self._line.channel:
                        continue
                    if kind == Kind.CLOSE:
                        return
                    yield from self._take(kind, payload)

    def _take(self, kind: int, payload: bytes) -> Iterator[Message]:
        if kind == Kind.CREDIT:
            self._may_send += framing.CREDIT.unpack(payload)[0]
            return
        if message := self._inbox.take(kind, payload):
            yield message
        if credit := self._inbox.credit_due():
            self._send(framing.frame(self._line.channel, Kind.CREDIT, framing.CREDIT.pack(credit)))

    def _queue(self, piece: bytes) -> None:
        self._outbox.extend(framing.split(Kind.DATA if piece else Kind.END, piece))
        if not piece:
            self._feed = None

    def _send_what_fits(self) -> None:
        while True:
            if not self._outbox and isinstance(self._feed, Iterator):
                self._queue(next(filter(None, self._feed), b""))
            if not self._outbox or framing.cost(self._outbox[0][1]) > self._may_send:
                break
            kind, payload = self._outbox.popleft()
            self._may_send -= framing.cost(payload)
            self._unsent += framing.frame(self._line.channel, kind, payload)
            if len(self._unsent) >= BATCH:
                self._flush()
        self._flush()

    def _flush(self) -> None:
        if self._unsent:
            self._send(self._unsent)
            self._unsent.clear()

    def _send(self, data: bytes | bytearray) -> None:
        try:
            # A keeper that has gone may have said why; reading tells.
            with contextlib.suppress(ConnectionError):
                self._socket.sendall(data)
        except TimeoutError:
            raise self._stuck() from None

    def _stuck(self) -> TimedOut:
        name, pid = self._record.info.name, self._record.info.pid
        return TimedOut(f"the keeper of box {name!r}, process {pid}, does not answer", hint=f"use `omabox down {name}`")

    def _gone(self) -> OmaboxError:
        name = self._record.info.name
        registry.keeper_exits(self._record, DYING)
        now = registry.find(name)
        if now and now.id != self._record.id:
            return OmaboxError(f"box {name!r} was taken down, and another has its name", hint="attach to that anew")
        if now and now.info.state != "dead":
            return OmaboxError(f"box {name!r} dropped the call", hint="see `omabox log box`, and try again")
        return registry.absence(name, now)


def _read_or_end(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, framing.MAX_PAYLOAD)
    except OSError:
        return b""
