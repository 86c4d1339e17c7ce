"""From a launched Hyprland and bus to a desktop whose bar is drawn."""

import asyncio
import contextlib
from pathlib import Path

from omabox import inside
from omabox.actions.plan import Program, Start
from omabox.actions.windows import Layer
from omabox.compositor import config, lua
from omabox.compositor.compositor import Compositor
from omabox.compositor.screens import Screen, list_screens
from omabox.errors import CannotStart, OmaboxError, TimedOut
from omabox.session.bus import Bus
from omabox.session.launch import FRAMES, Launched
from omabox.session.processes import Processes
from omabox.session.session import Session

SECRETS = "org.freedesktop.secrets"
KEYRING = Program("keyring", ["gnome-keyring-daemon", "--foreground", "--components=secrets"], [SECRETS])
PROGRAM_DEADLINE = 60.0


async def bring_up(plan: Start, launched: Launched, processes: Processes) -> Session:
    await launched.dbus.reach(_bus_listens(launched), "it listened")
    bus = await Bus.connect()
    compositor = await launched.hyprland.reach(_prepare_hyprland(plan, launched), "it drew a screen")
    env = launched.env | {"HYPRLAND_INSTANCE_SIGNATURE": compositor.ipc.signature}
    await bus.ask_daemon("UpdateActivationEnvironment", "a{ss}", env)
    daemons = {"hyprland": launched.hyprland, "dbus": launched.dbus}
    session = Session(plan, env, processes, compositor, bus, daemons)
    await launched.hyprland.reach(_start_desktop(session), "the desktop was drawn")
    return session


async def _bus_listens(launched: Launched) -> None:
    log = launched.dbus.log
    while inside.BUS_ADDRESS.encode() not in log.since(0):
        await log.longer_than(log.length)


async def _prepare_hyprland(plan: Start, launched: Launched) -> Compositor:
    compositor = await Compositor.attach(launched.connection, Path(inside.RUNTIME_DIR, "hypr"), FRAMES)
    ipc = compositor.ipc
    # A seat with no keyboard drops focus changes, so the keymap goes up before any window.
    await compositor.keyboard.layout()
    if errors := "\n".join(await ipc.query("configerrors")).strip():
        raise OmaboxError("Hyprland's config has errors", hint="correct them", detail=errors)
    await ipc.evaluate(" ".join(lua.call("hl.env", *pair) for pair in launched.child_env.items()))
    for number in range(len(plan.screens)):
        await ipc.command(f"output create headless {config.output_name(number)}")

    async def all_screens() -> list[Screen] | None:
        screens = await list_screens(ipc)
        return screens if len(screens) == len(plan.screens) else None

    await ipc.until(all_screens)
    return compositor


async def _start_desktop(session: Session) -> None:
    desktop = session.plan.desktop
    programs = (start_program(session, program) for program in [KEYRING, *desktop.programs])
    await asyncio.gather(set_interface(session, desktop.interface), *programs)
    collection = "/org/freedesktop/secrets/aliases/default"
    # With no password to ask for, this needs no prompt.
    await session.bus.call(
        SECRETS, "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Unlock", "ao", [collection]
    )
    if await session.bus.property(SECRETS, collection, "org.freedesktop.Secret.Collection.Locked"):
        raise OmaboxError("the box's keyring is locked", hint="see `omabox doctor`")


async def set_interface(session: Session, settings: dict[str, str]) -> None:
    # A host with no gsettings has no apps that would read these.
    with contextlib.suppress(CannotStart):
        for key, value in settings.items():
            command = ["gsettings", "set", "org.gnome.desktop.interface", key, value]
            await session.processes.spawn(command, session.env).wait()


async def start_program(session: Session, program: Program) -> None:
    daemon = session.start_daemon(program.name, program.argv)
    try:
        async with asyncio.timeout(PROGRAM_DEADLINE):
            for name in program.bus_names:
                await daemon.reach(session.bus.owned(name), f"it took the bus name {name}")
            if program.layer:
                await daemon.reach(_drawn(session.compositor, program.layer), "it was drawn")
    except TimeoutError:
        raise TimedOut(
            f"{program.name} was not ready in {PROGRAM_DEADLINE:g}s",
            hint="see `omabox doctor`",
            detail=daemon.log.tail(),
        ) from None


async def _drawn(compositor: Compositor, name: str) -> None:
    """Return once the layer shows something: a bar maps before it paints."""

    async def mapped() -> Layer | None:
        return next((layer for layer in (await compositor.scene()).layers if layer.name == name), None)

    while True:
        layer = await compositor.ipc.until(mapped)
        screen = await compositor.screen(layer.screen)
        serial = compositor.capture.serial(screen)
        frame = await compositor.capture.screen(screen)
        visible = layer.region.overlap(screen.region) or screen.region
        if frame.image.crop(visible.corners).getcolors(maxcolors=4) is None:
            return
        await compositor.capture.redrawn(screen, serial, PROGRAM_DEADLINE)
