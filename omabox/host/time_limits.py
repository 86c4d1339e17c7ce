"""Enforcing --timeout on a command that has no timeout of its own.

A timer interrupts the command wherever it is. The command then cleans up as it does after Ctrl-C.
"""

import contextlib
import os
import signal
import time
from collections.abc import Iterator

from omabox.actions.meanings import DURATION
from omabox.errors import TimedOut
from omabox.host.descendants import descendants
from omabox.system.deadlines import stretched
from omabox.system.signals import send_signal

# A cleanup that takes this long is interrupted too.
CLEANUP_DEADLINE = stretched(3.0)
# The shortest time for which a timer can be set, since zero would stop it.
AT_ONCE = 1e-6


class TimeIsUp(SystemExit):
    """Unwinds a command. It is a SystemExit so that neither a handler of errors nor an event loop swallows it."""

    def __init__(self, error: TimedOut) -> None:
        super().__init__(error.exit_code)
        self.error = error


def timed_out(command: str, seconds: float) -> TimedOut:
    problem = f"`{command}` did not finish in {DURATION.show(seconds)}, and was cut off"
    return TimedOut(problem, hint="give a longer --timeout")


def is_limited() -> bool:
    """Return whether a limit is running. A command must not replace its process then, or nothing would enforce it."""
    return signal.getitimer(signal.ITIMER_REAL)[0] > 0


@contextlib.contextmanager
def limited(command: str, seconds: float | None) -> Iterator[None]:
    """Raise TimedOut if the block takes longer than this. A line of a batch may have a limit within the batch's."""
    outer_seconds, _ = signal.getitimer(signal.ITIMER_REAL)
    if not seconds or 0 < outer_seconds <= seconds:
        yield
        return
    time_is_up, began = TimeIsUp(timed_out(command, seconds)), time.monotonic()
    # A shell that replaced itself by omabox has left it children that are none of its business.
    inherited = set(descendants())

    def interrupt(*_: object) -> None:
        send_signal(filter(_is_in_our_session, descendants(inherited)), signal.SIGTERM)
        raise time_is_up

    outer_handler = signal.signal(signal.SIGALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, CLEANUP_DEADLINE)
        yield
    except TimeIsUp as interruption:
        raise interruption.error from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, outer_handler)
        if outer_seconds:
            left = outer_seconds - (time.monotonic() - began)
            signal.setitimer(signal.ITIMER_REAL, max(left, AT_ONCE), CLEANUP_DEADLINE)


@contextlib.contextmanager
def ending_as_by_ctrl_c() -> Iterator[None]:
    """Send SIGINT when the limit passes, and raise TimeIsUp afterwards. This lets a server shut down in order."""
    has_passed = False

    def send_sigint(*_: object) -> None:
        nonlocal has_passed
        has_passed = True
        signal.raise_signal(signal.SIGINT)

    interrupt = signal.signal(signal.SIGALRM, send_sigint)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGALRM, interrupt)
    if has_passed:
        signal.raise_signal(signal.SIGALRM)


def _is_in_our_session(pid: int) -> bool:
    """Return False for a process that has detached itself, such as the keeper of a box."""
    try:
        return os.getsid(pid) == os.getsid(0)
    except OSError:
        return False
