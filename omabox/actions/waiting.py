"""Waiting for whichever of several things comes first."""

import asyncio
from collections.abc import Awaitable
from typing import Any


async def first_of(*awaitables: Awaitable[Any], timeout: float | None = None) -> bool:
    """False if none finished in time. Coroutines that lose are cancelled; futures and tasks are left alone."""
    futures = [asyncio.ensure_future(awaitable) for awaitable in awaitables]
    try:
        done, _ = await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        return bool(done)
    finally:
        for awaitable, future in zip(awaitables, futures, strict=True):
            if future is not awaitable:
                future.cancel()
