"""What some toolkits need before they put their widgets on the accessibility bus."""

import asyncio
import contextlib

from dbus_next.signature import Variant

from omabox.errors import OmaboxError
from omabox.session.bus import DAEMON, PROPERTIES, Bus
from omabox.session.programs import run_best_effort
from omabox.session.session import Session
from omabox.system.deadlines import stretched

LAUNCHER = ("org.a11y.Bus", "/org/a11y/bus")
APP_ROOT = "/org/a11y/atspi/accessible/root"
# An app that has not joined the bus this long after its window opened has accessibility turned off.
JOIN_TIMEOUT = stretched(30.0)


async def bus_address(session: Session) -> str:
    """Return the accessibility bus's address, which starts it."""
    (address,) = await session.bus.call(*LAUNCHER, "org.a11y.Bus.GetAddress")
    return str(address)


async def enable_bus(session: Session) -> str:
    """Start the accessibility bus, tell apps to join it, and return its address."""
    try:
        address = await bus_address(session)
    except OmaboxError as error:
        raise OmaboxError(f"there is no accessibility bus: {error.problem}", hint="install at-spi2-core") from None
    await session.bus.call(*LAUNCHER, f"{PROPERTIES}.Set", "ssv", "org.a11y.Status", "IsEnabled", Variant("b", True))
    return address


async def publish_bus_on_x11(session: Session) -> None:
    """Put the bus's address on the root window. Without it, Qt 5 on X11 often loses a race and never joins the bus."""
    # A box without at-spi2-core can still run X11 apps, and `widget` says what is missing.
    with contextlib.suppress(OmaboxError):
        address = await bus_address(session)
        await run_best_effort(session, [["xprop", "-root", "-f", "AT_SPI_BUS", "8s", "-set", "AT_SPI_BUS", address]])


async def reveal_chromium_pages(session: Session, pid: int) -> None:
    """Make Chromium or Electron fill in its tree, which is a bare frame until a screen reader shows itself.

    Chromium takes a request for an object's attributes as the sign of one. No variable or setting has that effect.
    """
    with contextlib.suppress(OmaboxError, OSError, TimeoutError):
        bus = await Bus.connect(await bus_address(session))

        async def ask_for_attributes() -> bool | None:
            for name in await _connections_of(bus, pid):
                with contextlib.suppress(OmaboxError):
                    await bus.call(name, APP_ROOT, "org.a11y.atspi.Accessible.GetAttributes")
                    return True
            return None

        try:
            async with asyncio.timeout(JOIN_TIMEOUT):
                await bus.until(ask_for_attributes, "member='NameOwnerChanged'")
        finally:
            bus.disconnect()


async def _connections_of(bus: Bus, pid: int) -> list[str]:
    (names,) = await bus.ask_daemon("ListNames", "")
    found = []
    for name in names:
        # A connection may have closed since.
        with contextlib.suppress(OmaboxError):
            if name != DAEMON and await bus.ask_daemon("GetConnectionUnixProcessID", "s", name) == [pid]:
                found.append(name)
    return found
