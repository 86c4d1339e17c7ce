"""The newest output of a program, kept in memory."""

import asyncio
import os

from omabox.link.pipes import CHUNK, read_waiting

LIMIT = 4 * 1024 * 1024


class Log:
    """Keeps the last `limit` bytes read from a pipe, or appended. It closes the pipe at end of file."""

    def __init__(self, pipe: int | None, limit: int = LIMIT) -> None:
        self._pipe: int | None = pipe
        self._limit = limit
        self._data = bytearray()
        self.dropped = 0
        # It is set when the log has grown or ended.
        self.next_change = asyncio.Event()
        if pipe is not None:
            os.set_blocking(pipe, False)
            asyncio.get_running_loop().add_reader(pipe, self._read, pipe)

    @property
    def length(self) -> int:
        return self.dropped + len(self._data)

    def since(self, position: int) -> bytes:
        self._catch_up()
        return bytes(self._data[max(position - self.dropped, 0) :])

    def lines_since(self, position: int) -> tuple[bytes, int]:
        """Return the lines from `position` on, and the position after them. One that may yet grow is left out."""
        output = self.since(position)
        unfinished = b"" if self.has_ended else output.rpartition(b"\n")[2]
        return output.removesuffix(unfinished), self.length - len(unfinished)

    def last(self, size: int) -> bytes:
        self._catch_up()
        return bytes(self._data[-size:])

    @property
    def has_ended(self) -> bool:
        """Return whether every process that could write to it has closed the pipe."""
        return self._pipe is None

    def _catch_up(self) -> None:
        if self._pipe is not None and (waiting := read_waiting(self._pipe)):
            self.append(waiting)

    def tail(self, lines: int = 12) -> str:
        text = self.last(16384).decode(errors="replace")
        nonblank = [line for line in text.splitlines() if line.strip()]
        return "\n".join(f"  {line[:300]}" for line in nonblank[-lines:])

    async def longer_than(self, length: int) -> None:
        while self.length <= length:
            await self.next_change.wait()

    async def line_after(self, marker: bytes) -> bytes:
        """Wait for a complete line that contains `marker`, and return what follows the marker on it."""
        while True:
            rest, ended, _ = self.since(0).partition(marker)[2].partition(b"\n")
            if ended:
                return rest
            await self.longer_than(self.length)

    def _read(self, pipe: int) -> None:
        try:
            data = os.read(pipe, CHUNK)
        except BlockingIOError:
            return
        self.append(data)
        if not data:
            asyncio.get_running_loop().remove_reader(pipe)
            os.close(pipe)
            self._pipe = None

    def append(self, data: bytes) -> None:
        self._data += data
        if (excess := len(self._data) - self._limit) > 0:
            del self._data[:excess]
            self.dropped += excess
        self.next_change.set()
        self.next_change = asyncio.Event()
