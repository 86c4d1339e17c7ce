"""Taking a box down automatically, when its agent has exited or nobody uses it."""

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
        self._pidfd: int | None = None

    @property
    def is_alive(self) -> bool:
        return self._pidfd is not None

    def adopt(self, pid: int | None) -> None:
        if pid is None or pid == self._pid:
            return
        try:
            pidfd = syscalls.pidfd_open(pid)
        except (OSError, OverflowError):
            # The pid is stale or from another namespace, so only the idle timeout can end the box.
            return
        self._release()
        self._pid, self._pidfd = pid, pidfd
        asyncio.get_running_loop().add_reader(pidfd, self._exited)

    def _exited(self) -> None:
        self._release()
        self._on_exit()

    def _release(self) -> None:
        if self._pidfd is not None:
            asyncio.get_running_loop().remove_reader(self._pidfd)
            os.close(self._pidfd)
            self._pidfd = None


class IdleClock:
    """Calls `on_idle` once nothing has been busy for `limit` seconds. A limit of 0 turns it off."""

    def __init__(self, limit: float, on_idle: Callable[[], None]) -> None:
        self._limit, self._on_idle = limit, on_idle
        self._busy_count = 0
        self._timer: asyncio.TimerHandle | None = None

    @contextlib.contextmanager
    def busy(self) -> Iterator[None]:
        self._busy_count += 1
        if self._timer:
            self._timer.cancel()
        try:
            yield
        finally:
            self._busy_count -= 1
            if self._limit and not self._busy_count:
                self._timer = asyncio.get_running_loop().call_later(self._limit, self._on_idle)
