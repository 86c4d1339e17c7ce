"""Linux calls that a Python built for old systems leaves out, as conda's does, although the kernel has them."""

import os
import signal

# These are the same on every processor.
PIDFD_SEND_SIGNAL, PIDFD_OPEN = 424, 434
MFD_CLOEXEC = 1


def _call_libc(function: str, *arguments: int | bytes) -> int:
    import ctypes

    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = ctypes.CDLL(None, use_errno=True)[function](*words)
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
