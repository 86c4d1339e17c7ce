"""Writing a running box's trace. A full disk loses steps, which a reader can detect, but never fails an action."""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable
from typing import Any

import msgspec

from omabox.system import folders
from omabox.trace import format
from omabox.trace.format import Header


class Writer:
    def __init__(self, header: Header) -> None:
        self.folder = format.traces_folder() / f"{time.time_ns()}-{header.id}"
        self.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir(mode=0o700)
        # The lock is held while the box runs, so that `store.sweep` does not remove the trace.
        self._descriptor = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(self._descriptor, fcntl.LOCK_EX)
        folders.replace_file(self.folder / format.HEADER, msgspec.json.encode(header))
        self._segment = self._written = self._frame_bytes = self._input_bytes = 0
        # The size of each file of frames, the oldest first.
        self._frames: dict[str, int] = {}
        self._pending_file: int | None = None
        self._pending: set[object] = set()
        self._last_write_failed = False
        # Each is given every line: the beginning of a step, or its end.
        self.listeners: list[Callable[[dict[str, Any]], None]] = []

    def _append(self, name: str, data: bytes) -> bool:
        try:
            file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600, dir_fd=self._descriptor)
            try:
                return os.write(file, data) == len(data)
            finally:
                os.close(file)
        except OSError:
            return False

    def discard(self, name: str) -> None:
        with contextlib.suppress(OSError):
            (self.folder / name).unlink()

    def line(self, part: dict[str, Any]) -> None:
        for listener in self.listeners:
            listener(part)
        line = msgspec.json.encode(part) + b"\n"
        if self._last_write_failed:
            # End the partial line that the failed write may have left.
            line = b"\n" + line
        if self._written + len(line) > format.LARGEST_SEGMENT:
            self._segment, self._written = self._segment + 1, 0
            if self._segment > 2:
                self.discard(f"steps-{self._segment - 2}.jsonl")
        self._written += len(line)
        self._last_write_failed = not self._append(f"steps-{self._segment}.jsonl", line)

    def frame(self, name: str, picture: bytes) -> str | None:
        """Add a frame to a file, removing the oldest files to make room. Return its name, or None if that failed."""
        self._frames[name] = self._frames.pop(name, 0) + len(picture)
        self._frame_bytes += len(picture)
        while self._frame_bytes > format.MOST_FRAME_BYTES:
            oldest = next(iter(self._frames))
            self._frame_bytes -= self._frames.pop(oldest)
            self.discard(oldest)
        return name if self._frames and self._append(name, picture) else None

    def has_frame(self, name: str) -> bool:
        return name in self._frames

    def expect_more(self, source: object) -> None:
        """Have readers wait for evidence that is on its way from this source, until `expect_no_more`."""
        if not self._pending:
            with contextlib.suppress(OSError):
                self._pending_file = os.open(format.PENDING, os.O_WRONLY | os.O_CREAT, 0o600, dir_fd=self._descriptor)
                fcntl.lockf(self._pending_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self._pending.add(source)

    def expect_no_more(self, source: object) -> None:
        self._pending.discard(source)
        if not self._pending and self._pending_file is not None:
            os.close(self._pending_file)
            self._pending_file = None

    def input(self, name: str, piece: bytes) -> bool:
        """Append to an input's file, and return whether that worked. At the limit the earliest stay, for forks."""
        if self._input_bytes + len(piece) > format.MOST_INPUT_BYTES:
            return False
        self._input_bytes += len(piece)
        return self._append(name, piece)

    def drop_input(self, name: str) -> None:
        with contextlib.suppress(OSError):
            self._input_bytes -= (self.folder / name).stat().st_size
        self.discard(name)
