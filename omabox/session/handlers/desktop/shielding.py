"""Keeping a change to the desktop from being cut short."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from omabox.actions.base import Action, R
from omabox.session.session import Session

A = TypeVar("A", bound=Action[Any])


def shielded(change: Callable[[Session, A], Awaitable[R]]) -> Callable[[Session, A], Awaitable[R]]:
    """Finish a change even if its caller gives up. Cut short, it could leave the box with no bar or half a screen."""

    async def within_deadline(session: Session, action: A) -> R:
        async with asyncio.timeout(action.deadline()):
            return await change(session, action)

    @functools.wraps(change)
    async def handle(session: Session, action: A) -> R:
        return await asyncio.shield(within_deadline(session, action))

    return handle
