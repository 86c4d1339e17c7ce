"""Detecting a GPU that will never draw. Hyprland keeps running on one, and reports no error."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from omabox.compositor.ipc import Ipc
from omabox.compositor.screens import list_screens
from omabox.errors import RendererFailed
from omabox.link.waiting import first_of
from omabox.session.processes import Daemon, seconds_busy
from omabox.system.deadlines import naming_the_factor, stretched

T = TypeVar("T")

# Hyprland has given up if it works for less than IDLE_WORK seconds in IDLE_PERIOD. A slow machine keeps it busy.
IDLE_PERIOD, IDLE_WORK = stretched(5.0), 0.05
HINT = "use --render auto or cpu"


async def require_modes(ipc: Ipc) -> None:
    """Fail if a screen has no size, which is how Hyprland leaves one whose buffers the driver refuses."""
    if any(screen.width == 0 for screen in await list_screens(ipc)):
        raise RendererFailed("Hyprland could not allocate a screen on this GPU", hint=HINT)


async def unless_stalled(hyprland: Daemon, fact: Awaitable[T], what: str) -> T:
    """Wait for `fact`, and raise if Hyprland exits or goes idle first."""
    task = asyncio.ensure_future(hyprland.reach(fact, what))
    try:
        while True:
            before = seconds_busy([hyprland.child.pid])
            if await first_of(task, timeout=IDLE_PERIOD):
                return task.result()
            after = seconds_busy([hyprland.child.pid])
            # A kernel without schedstat gives 0, and the total drops when a thread exits.
            if after > 0 and 0 <= after - before < IDLE_WORK:
                problem = f"Hyprland sat idle for {IDLE_PERIOD:g}s before {what}"
                raise RendererFailed(problem, hint=naming_the_factor(HINT), detail=hyprland.log.tail())
    finally:
        task.cancel()
