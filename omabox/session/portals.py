"""Keeping xdg-desktop-portal from starting before an app asks for it."""

import contextlib
from collections.abc import AsyncIterator

from omabox.session.bus import Bus

PORTAL = "org.freedesktop.portal.Desktop"
DO_NOT_QUEUE = 4


@contextlib.asynccontextmanager
async def portal_held_back(bus: Bus) -> AsyncIterator[None]:
    """Own the portal's name for the duration of the block, so that calls to it fail and start nothing.

    A bar asks for the portal, and would wait for half a dozen processes that most boxes never need. Waybar goes on
    after a call that fails, but exits if the portal fails to start.
    """
    await bus.ask_daemon("RequestName", "su", PORTAL, DO_NOT_QUEUE)
    yield
    await bus.ask_daemon("ReleaseName", "s", PORTAL)
