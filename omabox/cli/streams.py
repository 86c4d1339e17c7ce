"""What `run` passes on to its command: stdin and signals. Routine commands load this, so it imports little."""

import _signal  # type: ignore[import-not-found]
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def stdin_feed() -> "int | Iterator[bytes]":
    """Return stdin's descriptor, or no input at all if it must not be read."""
    try:
        os.fstat(0)
        # A background job that read its terminal would be stopped.
        in_background = os.isatty(0) and os.tcgetpgrp(0) != os.getpgrp()
    except OSError:
        return iter(())
    return iter(()) if in_background else 0


def forwarded_signals() -> list[int]:
    numbers = [_signal.SIGINT, _signal.SIGTERM, _signal.SIGQUIT, _signal.SIGUSR1, _signal.SIGUSR2]
    # Under nohup a hang-up should stay ignored.
    if _signal.getsignal(_signal.SIGHUP) != _signal.SIG_IGN:
        numbers.append(_signal.SIGHUP)
    return numbers
