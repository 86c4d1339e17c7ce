"""Bringing a new dialog onto the screen. Hyprland gives a floating window any size that it asks for."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

from omabox.actions.values import Region
from omabox.compositor.dialects import Dialect
from omabox.compositor.ipc import Ipc
from omabox.compositor.screens import Screen, list_screens
from omabox.errors import OmaboxError
from omabox.system.hyprland_replies import CLIENTS, Client

T = TypeVar("T")

# An app that opens windows without end must not hold up every action.
MAX_READS = 4
# Logical pixels to leave around a window that is moved or shrunk, so that its border shows.
MARGIN = 4
# Two centres this close are the same, but for rounding.
CENTRE_TOLERANCE = 2


class WindowFitter:
    def __init__(self, ipc: Ipc, dialect: Dialect) -> None:
        self._ipc, self._dialect = ipc, dialect
        self._fitting: set[asyncio.Task[None]] = set()
        self._opened = 0
        ipc.listeners.append(self._on_event)

    async def once_fitted(self, read: Callable[[], Awaitable[T]]) -> T:
        """Return what `read` gives when every window is in its place. It reads again if a window opens meanwhile."""
        for _ in range(MAX_READS):
            opened_before = self._opened
            if self._fitting:
                await asyncio.wait(self._fitting)
            result = await read()
            if self._opened == opened_before:
                break
        return result

    def _on_event(self, event: str, data: str) -> None:
        if event == "openwindow":
            self._opened += 1
            task = asyncio.create_task(self._fit(address=f"0x{data.partition(',')[0]}"))
            self._fitting.add(task)
            task.add_done_callback(self._fitting.discard)

    async def _fit(self, address: str) -> None:
        # The window may close at any moment. If Hyprland has stopped answering, the next action says so.
        with contextlib.suppress(OmaboxError):
            clients = await self._ipc.query(CLIENTS)
            window = next((client for client in clients if client.address == address), None)
            # X11's menus and tooltips are floating windows too, but have no title.
            if not window or not window.floating or window.fullscreen or (window.xwayland and not window.title):
                return
            screen = next((each for each in await list_screens(self._ipc) if each.monitor_id == window.monitor), None)
            if screen and _is_out_of_place(window, screen, clients):
                place = _fitted(_region(window), screen.work_area)
                resize = self._dialect.window("resize", address, place.width, place.height)
                await self._ipc.batch([resize, self._dialect.window("move", address, place.x, place.y)])


def _region(client: Client) -> Region:
    return Region(*client.at, *client.size)


def _is_out_of_place(window: Client, screen: Screen, clients: list[Client]) -> bool:
    """Return whether the window sticks out of the work area by accident, and not because a window rule put it there."""
    region, area = _region(window), screen.work_area
    if region.overlap(area) == region or region == screen.logical_region:
        return False
    if region.width > area.width or region.height > area.height:
        return True
    # Hyprland centres a dialog on its parent, even if that is at the edge of the screen.
    return any(other is not window and _have_one_centre(region, _region(other)) for other in clients)


def _have_one_centre(first: Region, second: Region) -> bool:
    across = (first.x + first.width / 2) - (second.x + second.width / 2)
    down = (first.y + first.height / 2) - (second.y + second.height / 2)
    return max(abs(across), abs(down)) <= CENTRE_TOLERANCE


def _fitted(region: Region, area: Region) -> Region:
    """Return the nearest place for `region` inside `area`, shrunk if it must be."""
    left, top, right, bottom = area.corners
    width = min(region.width, area.width - 2 * MARGIN)
    height = min(region.height, area.height - 2 * MARGIN)
    x = min(max(region.x, left + MARGIN), right - MARGIN - width)
    y = min(max(region.y, top + MARGIN), bottom - MARGIN - height)
    return Region(x, y, width, height)
