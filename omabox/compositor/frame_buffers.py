"""Fast capture on the CPU renderer, by reading the buffer that Hyprland has just drawn. See preload.c."""

import asyncio
import contextlib
import os
import struct
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from omabox.compositor.frame import RAW_MODES, Frame, fourcc
from omabox.compositor.screens import Screen
from omabox.system.deadlines import stretched

T = TypeVar("T")

TRAILER = struct.Struct("=QIIII")  # serial, width, height, stride, format
# Hyprland may start to redraw a buffer while it is being copied.
COPY_ATTEMPTS = 5
# Stop waiting for a scheduled frame after this long.
DUE_DEADLINE = stretched(1.5)
# An app that has something new to show begins a frame within this long of the previous one.
REDRAW_TIMEOUT = stretched(0.5)


class PublishedFrames:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ticks = os.open(folder / ".ticks", os.O_RDWR | os.O_NONBLOCK)
        self._waiters: set[asyncio.Event] = set()
        self._catching_up: list[asyncio.Future[None]] = []

    def begin_catching_up(self) -> None:
        """Note which screens were in motion as a rest ended, for `caught_up`."""
        self._catching_up = [asyncio.ensure_future(self._catch_up(due.stem)) for due in self._folder.glob("*.due")]

    async def caught_up(self) -> None:
        """Wait until the screens show what apps would have drawn by now, had the box not rested."""
        if pending := [task for task in self._catching_up if not task.done()]:
            await asyncio.wait(pending)

    async def _catch_up(self, output: str) -> None:
        # The held frame shows an app as it was when the frame was scheduled. Only then does the app draw again.
        await self.await_due(output)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(REDRAW_TIMEOUT):
                await self.newer_than(output, self.serial(output))

    def serial(self, output: str) -> int | None:
        """Return a number that changes with each frame of the output, or None if it publishes no frames."""
        try:
            with open(self._folder / output, "rb", buffering=0) as buffer:
                return int(self._trailer(buffer.fileno())[0])
        except OSError:
            return None

    async def newer_than(self, output: str, serial: int | None) -> None:
        while self.serial(output) == serial:
            await self._tick()

    async def await_due(self, output: str) -> bool:
        """Wait for the scheduled frame, if there is one. Return False if it does not come."""
        serial, due = self.serial(output), self._folder / f"{output}.due"
        try:
            async with asyncio.timeout(DUE_DEADLINE):
                while due.exists() and self.serial(output) == serial:
                    await self._tick()
        except TimeoutError:
            return False
        return True

    def scan(self, screen: Screen, rows: int, visit: Callable[[int, Frame], T]) -> list[T] | None:
        """Return what `visit` makes of each band of rows and its index, or None if there is no usable, untorn frame.

        A band stays in the CPU's cache, so this takes less time than a copy of the whole. It may run in a thread.
        """
        with contextlib.suppress(OSError), open(self._folder / screen.name, "rb", buffering=0) as buffer:
            serial, width, height, stride, pixel_format = trailer = self._trailer(buffer.fileno())
            is_as_shown = (width, height) == (screen.width, screen.height) and not screen.transform
            if not (serial and is_as_shown and fourcc(pixel_format) in RAW_MODES):
                return None
            found = []
            for index, top in enumerate(range(0, height, rows)):
                count = min(rows, height - top)
                data = os.pread(buffer.fileno(), count * stride, top * stride)
                found.append(visit(index, Frame(data, width, count, stride, pixel_format)))
            if self._trailer(buffer.fileno()) == trailer:
                return found
        return None

    async def current(self, screen: Screen, await_due: bool) -> Frame | None:
        """Return an untorn frame, after the scheduled one if `await_due`, or None if there is no usable one."""
        if self.serial(screen.name) is None or (await_due and not await self.await_due(screen.name)):
            return None
        for _ in range(COPY_ATTEMPTS):
            with contextlib.suppress(OSError):
                if frame := self._copy(screen):
                    usable = frame.size == (screen.width, screen.height)
                    return frame if usable and fourcc(frame.pixel_format) in RAW_MODES else None
        return None

    def _copy(self, screen: Screen) -> Frame | None:
        with open(self._folder / screen.name, "rb", buffering=0) as buffer:
            serial, width, height, stride, pixel_format = trailer = self._trailer(buffer.fileno())
            data = os.pread(buffer.fileno(), stride * height, 0)
            if serial == 0 or self._trailer(buffer.fileno()) != trailer:
                return None
        return Frame(data, width, height, stride, pixel_format, screen.transform)

    @staticmethod
    def _trailer(descriptor: int) -> tuple[int, ...]:
        raw = os.pread(descriptor, TRAILER.size, max(os.fstat(descriptor).st_size - TRAILER.size, 0))
        return TRAILER.unpack(raw.ljust(TRAILER.size, b"\0"))

    async def _tick(self) -> None:
        # The FIFO is read only while someone waits, so that other frames do not wake the server.
        loop = asyncio.get_running_loop()
        ticked = asyncio.Event()
        self._waiters.add(ticked)
        loop.add_reader(self._ticks, self._wake)
        try:
            await ticked.wait()
        finally:
            self._waiters.remove(ticked)
            if not self._waiters:
                loop.remove_reader(self._ticks)

    def _wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.read(self._ticks, 2**20)
        for waiter in self._waiters:
            waiter.set()
