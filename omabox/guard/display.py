"""The display guard: an environment in which a stray window fails, and the way back to the real one."""

import contextlib
import json
import os
import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from omabox import folders
from omabox.box import bounds
from omabox.box.caller import GUARD_MARKER, SESSION_VARIABLES
from omabox.box.real_desktop import GUARDED_NAME, SAVED, real_values

REFUSAL = """#!/bin/sh
# Made by omabox, for guarded shells.
echo "omabox: the display guard keeps ${0##*/} from the user's desktop; use a box (omabox skill)," \\
  "or if the user asked for this: omabox host -- ${0##*/} ..." >&2
exit 1
"""
# These reach the desktop with no display variable.
ALWAYS_REFUSED = ("xdg-open",)
REFUSED_IF_INSTALLED = (
    *("hyprctl", "quickshell", "qs", "uwsm-app", "omarchy-shell", "omarchy-theme-set"),
    *("omarchy-restart-shell", "omarchy-restart-waybar"),
)


def stand_ins() -> Path:
    return folders.data() / "guard-bin"


def write_stand_ins() -> None:
    path = _without_stand_ins(os.environ.get("PATH", os.defpath))
    for name in (*ALWAYS_REFUSED, *(name for name in REFUSED_IF_INSTALLED if shutil.which(name, path=path))):
        if not (stand_in := stand_ins() / name).exists() or stand_in.read_text() != REFUSAL:
            folders.replace_file(stand_in, REFUSAL.encode(), 0o755)


def _without_stand_ins(path: str) -> str:
    return ":".join(entry for entry in path.split(":") if entry != str(stand_ins()))


def variables() -> dict[str, str]:
    """Those that never vary. Unset, WAYLAND_DISPLAY would mean wayland-0, and scripts would take DISPLAY for :0."""
    return {
        "WAYLAND_DISPLAY": GUARDED_NAME,
        "DISPLAY": f":{GUARDED_NAME}",
        "HYPRLAND_INSTANCE_SIGNATURE": GUARDED_NAME,
        # GTK's theme would make even an offscreen Qt test need a display.
        "QT_QPA_PLATFORMTHEME": "",
        "QT_FORCE_STDERR_LOGGING": "1",
        **dict.fromkeys(["BROWSER", "GH_BROWSER"], str(stand_ins() / "xdg-open")),
        GUARD_MARKER: "1",
    }


def _for_this_session(workspace: Path) -> dict[str, str]:
    if GUARD_MARKER in os.environ:
        return variables()
    saved = {name: os.environ.get(name) for name in variables() if name != GUARD_MARKER}
    return variables() | {SAVED: json.dumps(saved)} | bounds.around(workspace).variables()


def guarded_environment() -> dict[str, str]:
    with contextlib.suppress(OSError):  # The variables guard even without them.
        write_stand_ins()
    env = dict(os.environ) | _for_this_session(bounds.workspace_here())
    env.pop("WAYLAND_SOCKET", None)
    return env | {"PATH": f"{stand_ins()}:{_without_stand_ins(env.get('PATH', os.defpath))}"}


def guarding_script(workspace: Path) -> str:
    """Shell lines that do the same to the shell that runs them."""
    write_stand_ins()
    lines = [f"export {name}={shlex.quote(value)}" for name, value in _for_this_session(workspace).items()]
    lines += ["unset WAYLAND_SOCKET", f'export PATH={shlex.quote(str(stand_ins()))}:"$PATH"']
    return "\n".join([*lines, "prlimit --pid $$ --core=1: 2>/dev/null || true", ""])


def quieten_crashes() -> None:
    """Qt aborts with no display, and systemd would announce that on the desktop unless the limit is 1 byte."""
    import resource

    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (1, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def real_environment() -> Mapping[str, str]:
    if GUARD_MARKER not in os.environ:
        return os.environ
    names = [name for name in variables() if name != GUARD_MARKER]
    env = {name: value for name, value in os.environ.items() if name not in (*variables(), SAVED, bounds.VARIABLE)}
    env |= real_values(names) | {"PATH": _without_stand_ins(env.get("PATH", os.defpath))}
    # It is still an agent's command.
    return env if env.keys() & SESSION_VARIABLES else env | {SESSION_VARIABLES[0]: ""}
