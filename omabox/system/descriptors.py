"""Small operations on file descriptors: opening a folder, testing a lock and waiting for input."""

import contextlib
import fcntl
import os
import select
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def opened_folder(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def socket_address(folder: int, name: str) -> str:
    """Return the address of a Unix socket in an open folder. The folder's own path may be too long for one."""
    return f"/proc/self/fd/{folder}/{name}"


def is_locked(descriptor: int) -> bool:
    """Return whether another holds the file's exclusive lock. If none does, this takes a shared one."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def becomes_readable(descriptor: int, timeout: float) -> bool:
    """Return whether the descriptor can be read within `timeout` seconds. A pidfd can once its process has ended."""
    poll = select.poll()
    poll.register(descriptor, select.POLLIN)
    return bool(poll.poll(timeout * 1000))
