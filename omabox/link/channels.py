"""Both ends of a link, for asyncio. The peer is untrusted, so the memory that it can make us use is bounded."""

import asyncio
import contextlib
import os
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any

from omabox.link import framing
from omabox.link.framing import BrokenLink, Kind, Message

MAX_CHANNELS = 512
MAX_UNSENT = 64 * 1024 * 1024


class ChannelClosed(Exception):
    """The peer finished with the channel, or the link ended."""


class Channel:
    def __init__(self, link: "Link", number: int, largest: int = framing.MAX_MESSAGE) -> None:
        self._link = link
        self._number = number
        self._frames: deque[Message] = deque()
        self._inbox = framing.Inbox(largest)
        self._may_send = self._may_receive = framing.WINDOW
        self._arrived, self._credited = asyncio.Event(), asyncio.Event()
        self._sending = asyncio.Lock()
        self.closed: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def __enter__(self) -> "Channel":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def send(self, kind: int, payload: bytes = b"") -> None:
        """Send a message, waiting while the peer is behind."""
        async with self._sending:
            for part_kind, part in framing.split(kind, payload):
                while self._may_send < framing.cost(part) and not self.closed.done():
                    self._credited.clear()
                    await self._credited.wait()
                if self.closed.done():
                    raise ChannelClosed
                self._may_send -= framing.cost(part)
                self._link.write(framing.frame(self._number, part_kind, part))

    async def receive(self) -> Message:
        """Return the next message. Those sent before the peer closed the channel still arrive."""
        while True:
            while not self._frames:
                if self.closed.done():
                    raise ChannelClosed
                self._arrived.clear()
                await self._arrived.wait()
            message = self._inbox.take(*self._frames.popleft())
            if credit := self._inbox.credit_due():
                self._may_receive += credit
                self._link.write(framing.frame(self._number, Kind.CREDIT, framing.CREDIT.pack(credit)))
            if message:
                return message

    def is_abandoned(self) -> bool:
        """Return whether the peer has closed this channel, after reading all that it has sent so far."""
        self._link.catch_up()
        return self.closed.done()

    def close(self) -> None:
        if not self.closed.done():
            self._link.write(framing.frame(self._number, Kind.CLOSE))
            self.forget()

    def forget(self) -> None:
        self._link.channels.pop(self._number, None)
        if not self.closed.done():
            self.closed.set_result(None)
        self._arrived.set()
        self._credited.set()

    def deliver(self, kind: int, payload: bytes) -> None:
        if kind == Kind.CLOSE:
            self.forget()
        elif kind == Kind.CREDIT:
            self._may_send = min(self._may_send + framing.CREDIT.unpack(payload)[0], framing.WINDOW)
            self._credited.set()
        else:
            self._may_receive -= framing.cost(payload)
            if self._may_receive < 0:
                raise BrokenLink("the link was flooded")
            self._frames.append((kind, payload))
            self._arrived.set()


class Link:
    """Owns both descriptors. `serve` runs for each channel that the peer opens."""

    def __init__(
        self,
        read_fd: int,
        write_fd: int,
        serve: Callable[[Channel], Coroutine[Any, Any, None]],
        *,
        first_channel: int = 2,
        preamble: bytes = b"",
        largest_call: int = framing.MAX_MESSAGE,
    ) -> None:
        self._loop = asyncio.get_running_loop()
        self._read_fd, self._write_fd = read_fd, write_fd
        self._serve, self._largest_call = serve, largest_call
        # One end numbers its channels odd and the other even.
        self._next_channel = first_channel
        self._parser = framing.Parser()
        self._unsent = bytearray()
        self._tasks: set[asyncio.Task[None]] = set()
        self.channels: dict[int, Channel] = {}
        # The result says what was wrong, or is empty for a plain end.
        self.ended: asyncio.Future[str] = self._loop.create_future()
        os.set_blocking(read_fd, False)
        os.set_blocking(write_fd, False)
        self._loop.add_reader(read_fd, self._read)
        self.write(preamble + framing.GREETING)

    def open(self) -> Channel:
        number, self._next_channel = self._next_channel, self._next_channel + 2
        channel = self.channels[number] = Channel(self, number)
        self.write(framing.frame(number, Kind.OPEN))
        if self.ended.done():
            channel.forget()
        return channel

    def write(self, data: bytes) -> None:
        if self.ended.done():
            return
        backed_up = bool(self._unsent)
        self._unsent += data
        if len(self._unsent) > MAX_UNSENT:
            self.end("the other end stopped reading the link")
        elif not backed_up:
            # Flush later, so that all the writes of one turn of the loop wake the other end only once.
            self._loop.call_soon(self._flush_or_wait)

    def _flush_or_wait(self) -> None:
        if self._unsent:
            self._flush()
        if self._unsent:
            self._loop.add_writer(self._write_fd, self._flush_more)

    def end(self, problem: str = "") -> None:
        if self.ended.done():
            return
        self.ended.set_result(problem)
        self._loop.remove_reader(self._read_fd)
        self._loop.remove_writer(self._write_fd)
        if self._unsent:
            self._flush()
        self._unsent.clear()
        for descriptor in {self._read_fd, self._write_fd}:
            os.close(descriptor)
        for channel in list(self.channels.values()):
            channel.forget()

    def _flush(self) -> None:
        try:
            del self._unsent[: os.write(self._write_fd, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            # The reader ends the link, once it has what the peer sent before it left.
            self._unsent.clear()

    def _flush_more(self) -> None:
        self._flush()
        if not self._unsent:
            self._loop.remove_writer(self._write_fd)

    def catch_up(self) -> None:
        """Read what the peer has already sent, so that any channel that it has closed is marked as closed."""
        # No more than this can lie between a call and its cancellation, unless other channels are busy.
        for _ in range(2 * framing.WINDOW // framing.MAX_PAYLOAD):
            if self.ended.done() or not self._read():
                return

    def _read(self) -> bool:
        """Read once, and return whether there was anything."""
        try:
            data = os.read(self._read_fd, framing.MAX_PAYLOAD)
        except BlockingIOError:
            return False
        except OSError:
            data = b""
        try:
            for number, kind, payload in self._parser.feed(data):
                if kind == Kind.OPEN:
                    self._accept(number)
                elif channel := self.channels.get(number):
                    channel.deliver(kind, payload)
        except BrokenLink as error:
            self.end(error.problem)
        if not data:
            self.end()
        return bool(data)

    def _accept(self, number: int) -> None:
        if number in self.channels or number % 2 == self._next_channel % 2:
            raise BrokenLink("the link carried a bad channel number")
        if len(self._tasks) >= MAX_CHANNELS or self.ended.done():
            self.write(framing.frame(number, Kind.CLOSE))
            return
        channel = self.channels[number] = Channel(self, number, self._largest_call)
        task = self._loop.create_task(self._run(channel))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, channel: Channel) -> None:
        with channel, contextlib.suppress(ChannelClosed):
            await self._serve(channel)
