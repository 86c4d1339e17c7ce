"""Keeping a box's X server apart from the host's. On a shared network, abstract sockets are shared too."""

import contextlib
import os
import re
from pathlib import Path

# The numbers that Hyprland and labwc try, from the lowest.
DISPLAYS = range(33)


def free_display() -> int:
    """The highest that nobody uses. X11 clients try a display's abstract socket first, and a host uses low ones."""
    sockets = Path("/proc/net/unix").read_text(errors="replace")
    taken = set(map(int, re.findall(r"@/tmp/\.X11-unix/X(\d+)", sockets)))
    return max(set(DISPLAYS) - taken, default=DISPLAYS[-1])


def block_displays(*, but: int | None = None) -> None:
    """Makes displays look taken to the servers of this box."""
    for display in DISPLAYS:
        if display == but:
            _lock(display).unlink(missing_ok=True)
        else:
            _lock(display).write_text(_claim())


def unblock_displays() -> None:
    for display in DISPLAYS:
        with contextlib.suppress(FileNotFoundError):
            if _lock(display).read_text() == _claim():
                _lock(display).unlink()


def _lock(display: int) -> Path:
    return Path(f"/tmp/.X{display}-lock")


def _claim() -> str:
    return f"{os.getpid():10}\n"
