"""Waiting for whichever of several things comes first."""

import asyncio
from collections.abc import Awaitable
from typing import Any, TypeVar

T = TypeVar("T")


class Interrupted(Exception):
    """Work was cancelled, because something else came first."""


async def first_of(*awaitables: Awaitable[Any], timeout: float | None = None) -> bool:
    """False if none finished in time. Coroutines that lose are cancelled; futures and tasks are left alone."""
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
    """The result, or Interrupted if the event or the time-out comes first. It needs no task, which costs time."""
    scope, under_way = asyncio.timeout(timeout), True

    def interrupt(_: object) -> None:
        if under_way and not scope.expired():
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
        under_way = False
        event.remove_done_callback(interrupt)
