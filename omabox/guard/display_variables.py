"""The variables of a shell with the display guard on, and the programs that refuse there."""

import contextlib
import os
import shutil
from pathlib import Path

from omabox.host.caller import GUARD_MARKER
from omabox.host.display import GUARDED_NAME
from omabox.system import folders

REFUSAL = """#!/bin/sh
# Made by omabox, for guarded shells.
echo "omabox: the display guard keeps ${0##*/} from the user's desktop; use a box (omabox skill)," \\
  "or if the user asked for this: omabox host -- ${0##*/} ..." >&2
exit 1
"""
# These reach the desktop with no display variable.
ALWAYS_REFUSED = ("xdg-open",)
REFUSED_IF_INSTALLED = ("hyprctl", "quickshell", "qs", "uwsm-app")


def stand_ins() -> Path:
    return folders.data() / "guard-bin"


def write_stand_ins() -> None:
    path = without_stand_ins(os.environ.get("PATH", os.defpath))
    for name in (*ALWAYS_REFUSED, *(name for name in REFUSED_IF_INSTALLED if shutil.which(name, path=path))):
        _write(stand_ins() / name, REFUSAL.encode())
    if names := _omarchy_commands(path):
        script = stand_ins() / ".omarchy"
        _write(script, Path(__file__).with_name("omarchy_stand_in.sh").read_bytes())
        for name in names - set(os.listdir(stand_ins())):
            # Another guarded shell may be making it too.
            with contextlib.suppress(FileExistsError):
                (stand_ins() / name).symlink_to(script.name)


def _write(script: Path, text: bytes) -> None:
    if not script.exists() or script.read_bytes() != text:
        folders.replace_file(script, text, 0o755)


def _omarchy_commands(path: str) -> set[str]:
    names = set()
    for folder in filter(os.path.isabs, path.split(":")):
        with contextlib.suppress(OSError):
            names |= {name for name in os.listdir(folder) if name.partition("-")[0] == "omarchy"}
    return names


def without_stand_ins(path: str) -> str:
    return ":".join(entry for entry in path.split(":") if entry != str(stand_ins()))


def variables() -> dict[str, str]:
    """Return the variables that are the same in every guarded shell.

    The displays get false names: if unset, WAYLAND_DISPLAY means wayland-0, and scripts assume DISPLAY is :0.
    """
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
