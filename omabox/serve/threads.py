"""Calling `Box` from a server."""

import socket
from collections.abc import Callable
from typing import TypeVar

import anyio

from omabox.box.client import CANCEL
from omabox.errors import OmaboxError, explained
from omabox.system.descriptors import becomes_readable

T = TypeVar("T")
MOST_CALLS = 256
_LIMITER = anyio.CapacityLimiter(MOST_CALLS)


def is_cancelled() -> bool:
    """Return whether the caller has given up on the work that `in_thread` runs in this thread."""
    descriptor = CANCEL.get()
    return descriptor is not None and becomes_readable(descriptor, timeout=0)


async def in_thread(work: Callable[[], T]) -> T:
    """Run blocking work in a thread. Cancelling this cancels the box's action too. It raises only OmaboxError."""
    if not _LIMITER.available_tokens:
        raise OmaboxError(f"{MOST_CALLS} calls are under way already", hint="try again when some have ended")
    ours, theirs = socket.socketpair()

    def run() -> T:
        with theirs:
            CANCEL.set(theirs.fileno())
            try:
                return work()
            except Exception as error:
                raise explained(error) from None

    with ours:
        return await anyio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=_LIMITER)
