"""Reading what the fake speakers play, and telling sounds from silence."""

import asyncio
import contextlib
import fcntl
import math
import os
import time
from collections.abc import Callable
from dataclasses import dataclass

from omabox.actions.hardware import AUDIBLE, BYTES_PER_FRAME, SAMPLE_RATE
from omabox.link.pipes import read_waiting

FULL_SCALE = 32768
# A sound ends with a silence of this many seconds. It is also more than the speakers lag behind an app.
GAP = 0.25
# After an action, a silence this short is enough, so that two clicks in a row make two sounds.
GAP_AFTER_ACTION = 0.02
# This holds five seconds, so that no sound is lost while the server is busy.
PIPE_SIZE = 1024 * 1024


@dataclass
class HeardSound:
    """A stretch of sound with no gap in it. Its times are those of `time.monotonic`."""

    began: float
    last_heard: float
    peak: int
    # Whether it has ended a `wait sound`.
    is_reported: bool = False

    @property
    def peak_db(self) -> float:
        return round(20 * math.log10(self.peak / FULL_SCALE), 1)


class Hearing:
    def __init__(self, fifo: str, acted_at: Callable[[], float]) -> None:
        self._acted_at = acted_at
        os.mkfifo(fifo)
        # As a writer too, it never sees the end of the file.
        self._pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)
        with contextlib.suppress(PermissionError):
            fcntl.fcntl(self._pipe, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
        self._partial_frame = b""
        self.latest: HeardSound | None = None
        # When the speakers last got any samples, even silent ones.
        self.last_fed = -math.inf
        # It is set when more has been heard.
        self.next_change = asyncio.Event()
        # Each is given every piece that is not all zeros, with the time at which it began.
        self.listeners: list[Callable[[float, bytes], None]] = []
        asyncio.get_running_loop().add_reader(self._pipe, self.catch_up)

    def _continues(self, sound: HeardSound, began: float) -> bool:
        gap = GAP_AFTER_ACTION if self._acted_at() > sound.began else GAP
        return began - sound.last_heard < gap

    def catch_up(self) -> None:
        data = self._partial_frame + read_waiting(self._pipe)
        whole = len(data) - len(data) % BYTES_PER_FRAME
        piece, self._partial_frame = data[:whole], data[whole:]
        if not piece:
            return
        now = self.last_fed = time.monotonic()
        if piece.count(0) == len(piece):
            return
        began = now - len(piece) / BYTES_PER_FRAME / SAMPLE_RATE
        for listener in self.listeners:
            listener(began, piece)
        samples = memoryview(piece).cast("h")
        peak = max(max(samples), -min(samples))
        if peak < AUDIBLE:
            return
        if self.latest and self._continues(self.latest, began):
            self.latest.last_heard, self.latest.peak = now, max(self.latest.peak, peak)
        else:
            # The piece may start with silence, so only its end is known to be after what caused the sound.
            self.latest = HeardSound(now, now, peak)
        self.next_change.set()
        self.next_change = asyncio.Event()
