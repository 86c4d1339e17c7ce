"""Starting the programs of the desktop, and knowing when they are ready."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Sequence

from omabox.actions.plan import Program
from omabox.actions.screen import QUIET
from omabox.actions.windows import Layer
from omabox.compositor.compositor import Compositor
from omabox.errors import CannotStart, OmaboxError, TimedOut
from omabox.link.pipes import readable
from omabox.session.motion import Watch
from omabox.session.processes import seconds_busy
from omabox.session.session import Session
from omabox.system import syscalls
from omabox.system.deadlines import naming_the_factor, stretched

PROGRAM_DEADLINE = stretched(90.0)
# A bar with an animated widget never settles, but still counts as started after this long.
SETTLE_TIMEOUT = stretched(4.0)
# For the bus names and layers that a program usually has, but may lack.
OPTIONAL_TIMEOUT = stretched(10.0)
BEST_EFFORT_TIMEOUT = stretched(20.0)


async def run_best_effort(session: Session, commands: list[list[str]]) -> None:
    """Run commands and ignore their failures. They only polish the look, and a host may lack them."""
    for command in commands:
        with contextlib.suppress(CannotStart, TimeoutError):
            await asyncio.wait_for(session.processes.spawn(command, session.env).wait(), BEST_EFFORT_TIMEOUT)


async def start_programs(session: Session, programs: list[Program]) -> None:
    starting = [asyncio.ensure_future(_start(session, program)) for program in programs]
    try:
        await asyncio.gather(*starting)
    finally:
        for task in starting:
            task.cancel()
    if any(program.settles for program in programs):
        await settle(session.compositor, [session.daemons[program.name].child.pid for program in programs])


async def settle(compositor: Compositor, painters: Sequence[int] = ()) -> None:
    """Wait until the screens are still and the `painters` are idle, since a wallpaper is slow to decode."""
    screens = (await compositor.scene()).screens
    watches = [await Watch.begin(compositor, screen.index) for screen in screens if screen.powered]
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_TIMEOUT):
            while True:
                before = seconds_busy(painters)
                moved = await asyncio.gather(*(watch.moves_within(QUIET) for watch in watches))
                if not any(moved) and seconds_busy(painters) - before < QUIET / 3:
                    return


async def _start(session: Session, program: Program) -> None:
    daemon = session.start_daemon(program.name, program.argv, program.env)
    awaited = "it started"
    try:
        async with asyncio.timeout(PROGRAM_DEADLINE):
            for name in program.bus_names:
                awaited = f"it took the bus name {name}"
                await daemon.reach(session.bus.owned(name), awaited)
            for name in program.layers:
                pid = daemon.child.pid if program.any_layer else None
                shown = _wait_for_layer(session.compositor, name, pid, painted=not program.settles)
                awaited = f"it drew the layer {name}"
                await daemon.reach(shown, awaited)
    except TimeoutError:
        problem = f"{program.name} used up {PROGRAM_DEADLINE:g}s before {awaited}"
        raise TimedOut(problem, hint=naming_the_factor("see `omabox doctor`"), detail=daemon.log.tail()) from None
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(OPTIONAL_TIMEOUT):
            for name in program.usual_bus_names:
                await daemon.reach(session.bus.owned(name), "it was ready")
            for name in program.usual_layers:
                await daemon.reach(_wait_for_layer(session.compositor, name), "it was ready")


async def _wait_for_layer(compositor: Compositor, name: str, pid: int | None = None, *, painted: bool = False) -> None:
    """Wait until the layer is mapped and, with `painted`, has drawn something: a bar maps before it paints."""

    async def mapped() -> list[Layer] | None:
        scene = await compositor.scene()
        if layers := [layer for layer in scene.layers if layer.name == name or layer.pid == pid]:
            return layers
        # A fullscreen window hides the layer, so there is nothing to wait for.
        covered = any(window.fullscreen and window.visible for window in scene.windows)
        return [] if covered else None

    while (layers := await compositor.ipc.until(mapped)) and painted:
        layer = layers[0]
        screen = await compositor.screen(layer.screen)
        serial = compositor.capture.serial(screen)
        frame = await compositor.capture.screen(screen)
        visible = layer.region.overlap(screen.region) or screen.region
        if frame.crop(visible).getcolors(maxcolors=4) is None:
            return
        await compositor.capture.redrawn(screen, serial, PROGRAM_DEADLINE)


async def stop_programs(session: Session, programs: list[Program]) -> None:
    """Kill the programs, and any copies that Omarchy's own scripts have started in their place."""
    layers = (await session.compositor.scene()).layers
    pids = {layer.pid for layer in layers if layer.pid and any(layer.name in program.layers for program in programs)}
    for program in programs:
        # Stop tracking the program, so that its exit is not reported as a crash.
        daemon = session.daemons.pop(program.name, None)
        if daemon and not daemon.child.exited.done():
            pids.add(daemon.child.pid)
            daemon.child.signal(signal.SIGKILL)
        for name in (*program.bus_names, *program.usual_bus_names):
            with contextlib.suppress(OmaboxError, OSError):
                [owner] = await session.bus.ask_daemon("GetConnectionUnixProcessID", "s", name)
                with open(f"/proc/{owner}/comm") as file:
                    if file.read().strip() == program.argv[0]:
                        pids.add(owner)
    await asyncio.gather(*map(_kill, pids))
    # After a round trip, Hyprland has removed their layers.
    await session.compositor.wayland.roundtrip()


async def _kill(pid: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        handle = syscalls.pidfd_open(pid)
        try:
            syscalls.pidfd_send_signal(handle, signal.SIGKILL)
            await readable(handle)
        finally:
            os.close(handle)
