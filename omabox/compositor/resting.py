"""Lets Hyprland draw few frames while no call is under way. See resting.c."""

import asyncio
import contextlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from omabox.compositor.frame_buffers import PublishedFrames

REST, WAKE = b"r", b"w"
# The full frame rate lasts this many seconds after a call, for what that call has set in motion.
LINGER = 1.0


class Resting:
    def __init__(self, folder: Path, published: PublishedFrames) -> None:
        self._orders = os.open(folder / ".pace", os.O_RDWR | os.O_NONBLOCK)
        self._published = published
        self._is_resting = False
        self._calls = 0
        self._last_call_ended = time.monotonic()
        self._timer: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def interrupted(self) -> Iterator[None]:
        """Keep the full frame rate for the length of the block, and a little longer."""
        if self._is_resting:
            self._order(WAKE)
            self._published.begin_catching_up()
        self._calls += 1
        try:
            yield
        finally:
            self._calls -= 1
            self._last_call_ended = time.monotonic()
            if not self._timer:
                self.rest_when_due()

    def rest_when_due(self) -> None:
        """Begin to rest as soon as no call has been under way for LINGER seconds."""
        self._timer = None
        if self._calls:
            return
        remaining = self._last_call_ended + LINGER - time.monotonic()
        if remaining > 0:
            self._timer = asyncio.get_running_loop().call_later(remaining, self.rest_when_due)
        else:
            self._order(REST)

    def _order(self, order: bytes) -> None:
        self._is_resting = order == REST
        # On a GPU nothing reads the FIFO, so it fills up.
        with contextlib.suppress(BlockingIOError):
            os.write(self._orders, order)
