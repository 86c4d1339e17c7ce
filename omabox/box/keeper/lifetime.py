"""The reasons for which a box goes down unasked: its agent has gone, or nobody uses it."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator

from omabox.system import syscalls


class Owner:
    """Watches the agent's process."""

    def __init__(self, on_exit: Callable[[], None]) -> None:
        self._on_exit = on_exit
        self._pid: int | None = None
        self._handle: int | None = None

    @property
    def is_alive(self) -> bool:
        return self._handle is not None

    def adopt(self, pid: int | None) -> None:
        if pid is None or pid == self._pid:
            return
        try:
            handle = syscalls.pidfd_open(pid)
        except (OSError, OverflowError):
            # A stale variable, or a pid of another namespace: the idle clock must do.
            return
        self._release()
        self._pid, self._handle = pid, handle
        asyncio.get_running_loop().add_reader(handle, self._exited)

    def _exited(self) -> None:
        self._release()
        self._on_exit()

    def _release(self) -> None:
        if self._handle is not None:
            asyncio.get_running_loop().remove_reader(self._handle)
            os.close(self._handle)
            self._handle = None


class IdleClock:
    """Runs while nothing is under way. A limit of 0 means none."""

    def __init__(self, limit: float, on_idle: Callable[[], None]) -> None:
        self._limit, self._on_idle = limit, on_idle
        self._under_way = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        self._under_way += 1
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._under_way -= 1
            if self._limit and not self._under_way:
                self._timer = asyncio.get_running_loop().call_later(self._limit, self._on_idle)
