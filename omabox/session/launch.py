"""Starting Hyprland and the bus. This imports little, so that they start while the rest loads."""

import os
import socket
from dataclasses import dataclass
from pathlib import Path

from omabox.actions.plan import Start
from omabox.compositor import x11
from omabox.compositor.config import Config
from omabox.link.channels import Channel
from omabox.session.environment import CHILD_DEFAULTS, session_env
from omabox.session.home import write_files, write_initial_files
from omabox.session.hyprland_process import HyprlandProcess
from omabox.session.processes import Daemon, Processes
from omabox.session.themes import build_theme
from omabox.system import box_paths

FRAMES = Path(box_paths.PRIVATE, "frames")
SHADERS = Path(box_paths.SHADERS)
LABWC_DIR = Path(box_paths.PRIVATE, "labwc")


@dataclass(frozen=True)
class Launched:
    env: dict[str, str]
    config: Config
    # The daemons whose exit ends the box, by lower-case name.
    vital: dict[str, Daemon]
    # Connected to Hyprland, which may not be answering yet.
    connection: socket.socket
    # The variables to set in Hyprland once it is up, for the programs that it starts.
    child_env: dict[str, str]
    notes: list[str]


async def launch(plan: Start, processes: Processes, channel: Channel) -> Launched:
    env = session_env(plan)
    if plan.fake:
        from omabox.session.hardware.requirements import require_packages

        require_packages(plan, env["PATH"])
    FRAMES.mkdir(parents=True)
    os.mkfifo(FRAMES / ".ticks")
    os.mkfifo(FRAMES / ".pace")
    if plan.desktop.has_fixed_fonts:
        from omabox.session.fixed_fonts import install_fonts

        env = install_fonts(has_image=plan.has_image) | env
    write_initial_files(plan, env)
    notes = []
    if plan.from_save:
        from omabox.session.saved_home import unpack_home

        notes = await unpack_home(plan.desktop, channel)
    write_files(SHADERS, plan.shaders)
    if (theming := plan.desktop.theming) and theming.first:
        # There is no bus yet for the script to wait on.
        await build_theme(theming, theming.first, processes, env | {"DBUS_SESSION_BUS_ADDRESS": ""})
    config = Config(plan, plan.env | {"PATH": env["PATH"]})
    config.write()

    vital = {}
    private = plan.hyprland.env | {"OMABOX_FRAMES": str(FRAMES), "MESA_SHADER_CACHE_DIR": str(SHADERS)}
    if plan.hyprland.renderer == "labwc":
        vital["labwc"] = await _start_labwc(plan, processes, env)
        private["WAYLAND_DISPLAY"] = str(LABWC_DIR / "wayland-0")
    if plan.xwayland:
        x11.block_displays(but=x11.free_display())
    # Hyprland inherits a listening socket, so its first reply on our connection shows that it is up.
    with socket.socket(socket.AF_UNIX) as listener:
        path = f"{box_paths.RUNTIME_DIR}/{box_paths.WAYLAND_DISPLAY}"
        listener.bind(path)
        listener.listen(128)
        handover = ["--socket", box_paths.WAYLAND_DISPLAY, "--wayland-fd", str(listener.fileno())]
        argv = [*plan.hyprland.argv, "--config", str(config.path), *handover]
        if os.getuid() == 0:
            # In some containers only root can read the repo. That root has no privileges.
            argv.append("--i-am-really-stupid")
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        started = processes.start_daemon("Hyprland", argv, env | private, pass_fds=[listener.fileno()])
        vital["hyprland"] = HyprlandProcess(started.name, started.child, started.log)

    env["WAYLAND_DISPLAY"] = box_paths.WAYLAND_DISPLAY
    if plan.systemd:
        from omabox.session.user_manager import start_user_manager

        vital["systemd"] = await start_user_manager(processes, env)
    else:
        options = ["--session", "--nofork", "--nosyslog", "--print-address", "--address", box_paths.BUS_ADDRESS]
        vital["dbus"] = processes.start_daemon("dbus", ["dbus-daemon", *options], env)
    child_env = {name: env.get(name, CHILD_DEFAULTS.get(name, "")) for name in private}
    return Launched(env, config, vital, connection, child_env, notes)


async def _start_labwc(plan: Start, processes: Processes, env: dict[str, str]) -> Daemon:
    """Start a headless labwc, from which Hyprland gets its GPU."""
    LABWC_DIR.mkdir(mode=0o700)
    # labwc would bind an abstract X11 socket, and has no option to prevent that.
    x11.block_displays()
    headless = {
        "WLR_BACKENDS": "headless",
        "WLR_HEADLESS_OUTPUTS": "1",
        "WLR_RENDERER": "gles2",
        "WLR_RENDER_DRM_DEVICE": plan.hyprland.env["OMABOX_RENDER_NODE"],
        "XDG_RUNTIME_DIR": str(LABWC_DIR),
    }
    labwc = processes.start_daemon("labwc", ["labwc", "-C", str(LABWC_DIR), "-s", "echo labwc is up"], env | headless)
    await labwc.reach(labwc.log.line_after(b"labwc is up"), "it was up")
    return labwc
