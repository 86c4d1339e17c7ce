"""Starting Hyprland and the bus. This imports little, so that they start while the rest loads."""

import os
import socket
from dataclasses import dataclass
from pathlib import Path

from omabox import inside
from omabox.actions.plan import Start
from omabox.compositor import config
from omabox.session.home import furnish, write_files
from omabox.session.processes import Daemon, Processes

FRAMES = Path(inside.PRIVATE, "frames")
SHADERS = Path(inside.PRIVATE, "shaders")

BASE_ENV = {
    "HOME": inside.HOME,
    "USER": inside.USER,
    "LOGNAME": inside.USER,
    "SHELL": "/bin/bash",
    "XDG_RUNTIME_DIR": inside.RUNTIME_DIR,
    "XDG_CONFIG_HOME": f"{inside.HOME}/.config",
    "XDG_CACHE_HOME": f"{inside.HOME}/.cache",
    "XDG_DATA_HOME": f"{inside.HOME}/.local/share",
    "XDG_STATE_HOME": f"{inside.HOME}/.local/state",
    "XDG_SESSION_TYPE": "wayland",
    "XDG_SESSION_DESKTOP": "Hyprland",
    "XDG_CURRENT_DESKTOP": "Hyprland",
    "DBUS_SESSION_BUS_ADDRESS": inside.BUS_ADDRESS,
    "HYPRLAND_NO_SD_VARS": "1",
    "ELECTRON_OZONE_PLATFORM_HINT": "wayland",
    "QT_QPA_PLATFORM": "wayland",
    # Qt would write to a journal that a box lacks.
    "QT_FORCE_STDERR_LOGGING": "1",
}

# What the programs that Hyprland starts get in place of its private values.
CHILD_DEFAULTS = {
    # Two versions of Mesa that share a cache crash each other.
    "MESA_SHADER_CACHE_DIR": BASE_ENV["XDG_CACHE_HOME"],
    "__EGL_VENDOR_LIBRARY_DIRS": "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d",
    "GBM_BACKENDS_PATH": "/usr/lib/gbm",
    "XKB_CONFIG_ROOT": "/usr/share/X11/xkb",
}


@dataclass(frozen=True)
class Launched:
    env: dict[str, str]
    dbus: Daemon
    hyprland: Daemon
    # Connected to Hyprland, which may not be answering yet.
    connection: socket.socket
    # To set in Hyprland once it is up.
    child_env: dict[str, str]


def launch(plan: Start, processes: Processes) -> Launched:
    env = BASE_ENV | plan.desktop.env | plan.env
    env["PATH"] = f"{inside.SHIMS}:{env['PATH']}"
    FRAMES.mkdir(parents=True)
    os.mkfifo(FRAMES / ".ticks")
    furnish(plan)
    write_files(SHADERS, plan.shaders)
    config.write_config(plan.screens, plan.layout)

    private = plan.hyprland.env | {"OMABOX_FRAMES": str(FRAMES), "MESA_SHADER_CACHE_DIR": str(SHADERS)}
    # With a socket handed over, a connection's first answer is the sign that Hyprland is up.
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path := f"{inside.RUNTIME_DIR}/{inside.WAYLAND_DISPLAY}")
        listener.listen(128)
        handover = ["--socket", inside.WAYLAND_DISPLAY, "--wayland-fd", str(listener.fileno())]
        argv = [*plan.hyprland.argv, "--config", str(config.MAIN), *handover]
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(path)
        hyprland = processes.start_daemon("Hyprland", argv, env | private, pass_fds=[listener.fileno()])

    env["WAYLAND_DISPLAY"] = inside.WAYLAND_DISPLAY
    argv = [
        "dbus-daemon",
        "--session",
        "--nofork",
        "--nosyslog",
        "--print-address",
        "--address",
        inside.BUS_ADDRESS,
    ]
    dbus = processes.start_daemon("dbus", argv, env)
    child_env = {name: env.get(name, CHILD_DEFAULTS.get(name, "")) for name in private}
    return Launched(env, dbus, hyprland, connection, child_env)
