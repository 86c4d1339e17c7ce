"""What the server sets on itself before it starts anything, for every process of the box to inherit."""

import contextlib
import ctypes
import resource
import signal

from omabox.session import out_of_memory
from omabox.system import landlock

SET_DUMPABLE, SET_NAME, SET_CHILD_SUBREAPER = 4, 15, 36


def confine() -> None:
    # Where the server is not process 1, it must still adopt orphans, and `pkill python` must still miss it.
    libc = ctypes.CDLL(None)
    libc.prctl(SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.prctl(SET_NAME, b"omabox-server")
    # Dropping root makes a process non-dumpable, which denies it access to its own /proc entries.
    libc.prctl(SET_DUMPABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    out_of_memory.set_score(out_of_memory.BOX_SCORE)
    if landlock.has_socket_scope():
        landlock.scope_abstract_sockets()
    # At exactly 1 the kernel does not tell the host's crash handler, which would notify the user's desktop.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_CORE, (1, 1))
    # The caller of `up` may have ignored or blocked signals. With no handler set, process 1 receives none.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)
