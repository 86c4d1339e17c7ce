"""Recognising an app that failed because the box has no X server."""

import re
from collections.abc import Mapping
from pathlib import Path

CURE = "turn X11 on with `omabox xwayland`, and start the app again"
# The end of an app's output is searched, this many bytes of it.
SEARCHED_LENGTH = 16384

COMPLAINTS = (
    # Xlib's own apps, GTK 2 and Qt. LibreOffice says "Failed to open display" and then runs on Wayland.
    rb"(can't|cannot|couldn't|could not|unable to) (open|connect to) (the )?(X11? )?display",
    # Tk.
    rb"no \$DISPLAY environment variable",
    # Java.
    rb"No X11 DISPLAY variable",
    # Chromium and Electron.
    rb"Missing X server or \$DISPLAY",
    # SDL.
    rb"x11 not available|No available video device",
    # GLFW.
    rb"DISPLAY environment variable is missing",
)


def lacked_x11(output: bytes, env: Mapping[str, str]) -> bool:
    """Return whether an app's output says that it found no X server, while `env` still names none."""
    if not output or env.get("DISPLAY"):
        return False
    return bool(re.search(b"|".join(COMPLAINTS), output[-SEARCHED_LENGTH:], re.IGNORECASE))


def may_draw_off_screen(pid: int, env: Mapping[str, str]) -> bool:
    """Return whether the process uses SDL with no X server. An SDL built without Wayland then draws nowhere."""
    try:
        return not env.get("DISPLAY") and b"/libSDL" in Path(f"/proc/{pid}/maps").read_bytes()
    except OSError:
        return False


def advice_for(who: str) -> str:
    return f"{who} needs X11, which is off in this box; {CURE}"
