"""What the server sets on itself before it starts anything, for every process of the box to inherit."""

import contextlib
import resource
import signal

from omabox import landlock


def confine() -> None:
    if landlock.has_socket_scope():
        landlock.scope_abstract_sockets()
    # At exactly 1 the kernel does not tell the host's crash handler, which would notify the user's desktop.
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_CORE, (1, 1))
    # Whoever ran `up` may have ignored or blocked signals. And with no handler, process 1 gets none.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM, signal.SIGTSTP):
        signal.signal(number, signal.SIG_DFL)
