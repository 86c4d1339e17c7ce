"""Starting a box's fake hardware."""

import asyncio

from omabox.errors import DesktopFailed, OmaboxError
from omabox.session.hardware.audio import FakeAudio
from omabox.session.hardware.environment import ON_SYSTEM_BUS
from omabox.session.hardware.mocked import MockedDevice, SystemBus
from omabox.session.hardware.rfkill import write_rfkill
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

START_TIMEOUT = stretched(60.0)


async def start_hardware(session: Session) -> None:
    """Return once every device can be used. Each is then in `session.hardware`."""
    write_rfkill(session.plan.fake)
    try:
        async with asyncio.timeout(START_TIMEOUT):
            await _start_devices(session)
    except TimeoutError:
        late = ", ".join(name for name in session.plan.fake if name not in session.hardware)
        problem = f"the fake {late} did not start in {START_TIMEOUT:g}s"
        logs = [daemon.log.tail(4) for name, daemon in session.daemons.items() if name not in session.vital]
        raise DesktopFailed(
            problem, hint=naming_the_factor("see `omabox doctor`"), detail="\n".join(filter(None, logs))
        ) from None
    except OmaboxError as error:
        # Another renderer would not help.
        raise DesktopFailed(
            f"the fake hardware failed: {error.problem}", hint=error.hint, detail=error.detail
        ) from None


async def _start_devices(session: Session) -> None:
    system_bus = await SystemBus.start(session) if ON_SYSTEM_BUS.intersection(session.plan.fake) else None

    async def start(name: str) -> None:
        if name == "audio":
            session.hardware[name] = await FakeAudio.start(session)
        else:
            session.hardware[name] = await MockedDevice.start(
                session, name, system_bus if name in ON_SYSTEM_BUS else None
            )

    await asyncio.gather(*map(start, session.plan.fake))
