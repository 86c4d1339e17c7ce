"""Trying again until an attempt succeeds or a condition holds."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from omabox.errors import OmaboxError
from omabox.system.deadlines import naming_the_factor

T = TypeVar("T")
# Styles, layout and some toolkits change with no event, so a wait polls at growing intervals.
FIRST_RETRY_DELAY, MAX_RETRY_DELAY = 0.01, 0.2


class NotYet(OmaboxError):
    """An attempt has failed, and a later one may succeed."""


class _OutOfTime(OmaboxError):
    """Tells the end of the retries from an error that an attempt raised."""


async def retry(
    attempt: Callable[[], Awaitable[T]], timeout: float, timeout_error: type[OmaboxError] = OmaboxError
) -> T:
    """Call `attempt` until it stops raising NotYet. After `timeout`, raise its last problem as `timeout_error`."""
    end, pause = time.monotonic() + timeout, FIRST_RETRY_DELAY
    while True:
        try:
            return await attempt()
        except NotYet as error:
            left = end - time.monotonic()
            if left <= 0:
                problem = error.problem + (f", even after {timeout:g}s" if timeout else "")
                raise timeout_error(problem, hint=error.hint, detail=error.detail) from None
        await asyncio.sleep(min(pause, left))
        pause = min(pause * 2, MAX_RETRY_DELAY)


async def retry_to_deadline(attempt: Callable[[], Awaitable[T]], deadline: float) -> T:
    """Retry for as long as one of omabox's own deadlines. Its error names the setting that stretches it."""
    try:
        return await retry(attempt, deadline, _OutOfTime)
    except _OutOfTime as error:
        raise OmaboxError(error.problem, hint=naming_the_factor(error.hint), detail=error.detail) from None


async def comes_true(condition: Callable[[], Awaitable[bool]], timeout: float) -> bool:
    """Ask until the condition holds. Return False if it still does not after `timeout`."""
    end, pause = time.monotonic() + timeout, FIRST_RETRY_DELAY
    while not await condition():
        if time.monotonic() >= end:
            return False
        await asyncio.sleep(pause)
        pause = min(pause * 2, MAX_RETRY_DELAY)
    return True
