"""Waiting for whichever of several things comes first."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")

# The event loop keeps only weak references to tasks.
_BACKGROUND: set[asyncio.Future[None]] = set()


class Interrupted(Exception):
    """Work was cancelled, because something else came first."""


async def first_of(*awaitables: Awaitable[Any], timeout: float | None = None) -> bool:
    """Wait until one finishes, or return False on a timeout. Coroutines that lose are cancelled; futures are not."""
    loop = asyncio.get_running_loop()
    futures, woken = list(map(asyncio.ensure_future, awaitables)), loop.create_future()

    def wake(_: object = None) -> None:
        if not woken.done():
            woken.set_result(None)

    # Every call passes here several times, and asyncio.wait takes twice as long.
    timer = None if timeout is None else loop.call_later(timeout, wake)
    for future in futures:
        future.add_done_callback(wake)
    try:
        await woken
        return any(future.done() for future in futures)
    finally:
        if timer:
            timer.cancel()
        for awaitable, future in zip(awaitables, futures, strict=True):
            future.remove_done_callback(wake)
            if future is not awaitable:
                future.cancel()


async def unless(event: asyncio.Future[Any], work: Awaitable[T], timeout: float | None = None) -> T:
    """Return the result of `work`, or raise Interrupted if `event` or the timeout comes first.

    For speed, this runs `work` in the current task.
    """
    scope, is_running = asyncio.timeout(timeout), True

    def interrupt(_: object) -> None:
        if is_running and not scope.expired():
            scope.reschedule(0)

    try:
        async with scope:
            event.add_done_callback(interrupt)
            return await work
    except TimeoutError:
        if scope.expired():
            raise Interrupted from None
        raise
    finally:
        is_running = False
        event.remove_done_callback(interrupt)


def in_background(work: Awaitable[None]) -> None:
    """Start work that nobody will await or cancel."""
    task = asyncio.ensure_future(work)
    _BACKGROUND.add(task)
    task.add_done_callback(_BACKGROUND.discard)
