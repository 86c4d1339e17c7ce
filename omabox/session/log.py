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
        self._grew = asyncio.Event()
        if pipe is not None:
            os.set_blocking(pipe, False)
            asyncio.get_running_loop().add_reader(pipe, self._read, pipe)

    @property
    def length(self) -> int:
        return self.dropped + len(self._data)

    def since(self, position: int) -> bytes:
        if self._pipe is not None:
            self.append(read_waiting(self._pipe))
        return bytes(self._data[max(position - self.dropped, 0) :])

    def tail(self, lines: int = 12) -> str:
        text = self.since(self.length - 16384).decode(errors="replace")
        nonblank = [line for line in text.splitlines() if line.strip()]
        return "\n".join(f"  {line[:300]}" for line in nonblank[-lines:])

    async def longer_than(self, length: int) -> None:
        while self.length <= length:
            await self._grew.wait()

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
        self._grew.set()
        self._grew = asyncio.Event()
