"""The start-up steps after Hyprland and the bus are launched, until the desktop's bar is drawn."""

import asyncio
import os
from pathlib import Path

from omabox.actions.plan import Program, Start
from omabox.compositor import x11
from omabox.compositor.compositor import Compositor
from omabox.errors import OmaboxError
from omabox.link.channels import Link
from omabox.link.pipes import read_to_end
from omabox.session import first_frame
from omabox.session.bus import Bus
from omabox.session.environment import set_by_hyprland
from omabox.session.launch import FRAMES, Launched
from omabox.session.logged_proxy import LoggedFence
from omabox.session.new_windows import attend_to_new_windows
from omabox.session.portals import portal_held_back
from omabox.session.processes import Daemon, Processes
from omabox.session.programs import run_best_effort, start_programs
from omabox.session.session import Session
from omabox.system import box_paths, landlock
from omabox.system.hyprland_replies import CONFIG_ERRORS

SECRETS = "org.freedesktop.secrets"
KEYRING = Program("keyring", ["gnome-keyring-daemon", "--foreground", "--components=secrets"], [SECRETS])


async def bring_up(plan: Start, launched: Launched, processes: Processes, link: Link) -> Session:
    fence = None if plan.isolated_ports is None else LoggedFence(link, plan.isolated_ports)
    if dbus := launched.vital.get("dbus"):
        await dbus.log.line_after(box_paths.BUS_ADDRESS.encode())
    bus, hyprland = await Bus.connect(), launched.vital["hyprland"]
    instances = Path(box_paths.RUNTIME_DIR, "hypr")
    attaching = Compositor.attach(launched.connection, instances, FRAMES, launched.config)
    reach = Daemon.reach if plan.hyprland.renderer == "cpu" else first_frame.unless_stalled
    compositor = await reach(hyprland, attaching, "it answered")
    # Read the errors now, since the next change to the config clears them.
    errors = "\n".join(await compositor.ipc.query(CONFIG_ERRORS)).strip()
    if errors:
        # Hyprland 0.57 can deadlock if its first screen has a banner to draw. The caller is told the errors anyway.
        await compositor.ipc.command("seterror disable")
    await hyprland.reach(_prepare_hyprland(compositor, launched), "it took its settings")
    env = launched.env | {"HYPRLAND_INSTANCE_SIGNATURE": compositor.ipc.signature}
    # The plain desktop's programs can load while the screens are made.
    screens = asyncio.ensure_future(reach(hyprland, _make_screens(compositor, plan), "it drew a screen"))
    if plan.xwayland or plan.desktop.config_sets_env or plan.systemd:
        await screens
    if plan.xwayland or plan.desktop.config_sets_env:
        env |= set_by_hyprland(await hyprland.reach(_child_env(compositor), "it ran a program"), launched.child_env)
    if plan.xwayland and not env.get("DISPLAY"):
        raise x11.no_server()
    await share_env(bus, env, with_systemd=plan.systemd)
    session = Session(plan, env, processes, compositor, bus, launched.vital, dict(launched.vital), fence)
    session.notices += launched.notes
    await session.notifications.watch()
    if plan.shares_network and not landlock.has_socket_scope():
        session.notices.append("the box can reach the host's abstract sockets; use --net isolated, or a newer engine")
    if errors:
        session.notices.append(f"Hyprland's config has errors:\n{errors}")
    attend_to_new_windows(session)
    async with portal_held_back(bus):
        await asyncio.gather(screens, hyprland.reach(_start_desktop(session), "the desktop was drawn"))
    return session


async def _prepare_hyprland(compositor: Compositor, launched: Launched) -> None:
    x11.unblock_displays()
    # A seat with no keyboard drops focus changes, so upload the keymap before any window opens.
    await compositor.keyboard.layout()
    # A key press makes Hyprland hide its cursor now, and not half a second after it starts.
    await compositor.keyboard.send_unmapped_key()
    for variable in launched.child_env.items():
        await compositor.apply(compositor.dialect.env(*variable))


async def _make_screens(compositor: Compositor, plan: Start) -> None:
    for index, name in enumerate(compositor.config.screens):
        await compositor.ipc.command(f"output create headless {name}")
        # Hyprland 0.55 gives workspace 1 to the fallback output that it has until the first screen is created.
        if index == 0 and compositor.version < (0, 56):
            await compositor.ipc.command(compositor.dialect.focus_workspace(1))
    if plan.hyprland.renderer != "cpu":
        await first_frame.require_modes(compositor.ipc)
    screens = await compositor.await_screens()
    # A GPU can accept every call and still draw nothing.
    if plan.hyprland.renderer != "cpu" or plan.desktop.config_sets_env:
        await compositor.capture.screen(screens[0])
        # With its first frame, Hyprland 0.56 warns of a hyprlang config.
        await compositor.ipc.command("dismissnotify")


async def _child_env(compositor: Compositor) -> bytes:
    """Return the `env -0` output of a program that Hyprland starts. Commands get the same environment as binds."""
    path = f"{box_paths.PRIVATE}/env"
    os.mkfifo(path)
    pipe = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        await compositor.ipc.command(compositor.dialect.execute(f"env -0 > {path}"))
        return await read_to_end(pipe)
    finally:
        os.close(pipe)


async def share_env(bus: Bus, env: dict[str, str], *, with_systemd: bool) -> None:
    """Set the variables for the programs that the bus and systemd start."""
    await bus.ask_daemon("UpdateActivationEnvironment", "a{ss}", env)
    if not with_systemd:
        return
    name, path = "org.freedesktop.systemd1", "/org/freedesktop/systemd1"
    await bus.owned(name)
    await bus.call(name, path, f"{name}.Manager.SetEnvironment", "as", ["=".join(pair) for pair in env.items()])
    # Some units have failed because there was no display until now.
    await bus.call(name, path, f"{name}.Manager.ResetFailed")


async def _start_desktop(session: Session) -> None:
    if session.plan.fake:
        from omabox.session.hardware.startup import start_hardware

        # A bar looks for its devices only once, as it starts.
        await start_hardware(session)
    desktop = session.plan.desktop
    programs = [KEYRING, *(desktop.programs if session.plan.shell else [])]
    steps = [run_best_effort(session, desktop.setup), start_programs(session, programs)]
    if session.plan.xwayland:
        from omabox.session.accessibility import publish_bus_on_x11

        steps.append(publish_bus_on_x11(session))
    if desktop.shell:
        from omabox.session.shell import starting, watched

        session.watched_plugins = watched.WatchedPlugins(desktop.shell.plugins)
        starting.answer_start_requests(session)
        if session.plan.shell:
            session.watched_plugins.note_start()
    await asyncio.gather(*steps)
    if desktop.shell and session.plan.shell:
        await starting.check_first_start(session)
    collection = "/org/freedesktop/secrets/aliases/default"
    # With no password to ask for, this needs no prompt.
    await session.bus.call(
        SECRETS, "/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Unlock", "ao", [collection]
    )
    if await session.bus.property(SECRETS, collection, "org.freedesktop.Secret.Collection.Locked"):
        raise OmaboxError("the box's keyring is locked", hint="see `omabox doctor`")
