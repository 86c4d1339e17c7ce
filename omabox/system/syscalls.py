"""Linux calls that Python lacks. A Python built for old systems, as conda's is, leaves out more of them."""

import os
import signal
from functools import cache
from typing import Any

# These are the same on every processor.
PIDFD_SEND_SIGNAL, PIDFD_OPEN, PIDFD_GETFD = 424, 434, 438
MFD_CLOEXEC = 1


@cache
def _libc() -> Any:
    import ctypes

    return ctypes.CDLL(None, use_errno=True)


def _call_libc(function: str, *arguments: int | bytes) -> int:
    import ctypes

    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = _libc()[function](*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def memfd_create(name: str) -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create(name)
    return _call_libc("memfd_create", name.encode(), MFD_CLOEXEC)


def pidfd_open(pid: int) -> int:
    if hasattr(os, "pidfd_open"):
        return os.pidfd_open(pid)
    return _call_libc("syscall", PIDFD_OPEN, pid, 0)


def pidfd_send_signal(handle: int, number: int) -> None:
    if hasattr(signal, "pidfd_send_signal"):
        signal.pidfd_send_signal(handle, number)
    else:
        _call_libc("syscall", PIDFD_SEND_SIGNAL, handle, number, 0, 0)


def pidfd_getfd(handle: int, descriptor: int) -> int:
    return _call_libc("syscall", PIDFD_GETFD, handle, descriptor, 0)


def connect(descriptor: int, address: bytes) -> None:
    """Connect a socket to an address that is given as the bytes of a sockaddr."""
    _call_libc("connect", descriptor, address, len(address))
