"""X11's quirks. Above all, a box's X server must stay apart from the host's, whose abstract sockets it shares."""

import asyncio
import contextlib
import os
import re
from pathlib import Path

# The numbers that Hyprland and labwc try, from the lowest.
DISPLAYS = range(33)
# An app that has not run for this long has read its keys. One that keeps running gets so many such pauses.
CATCH_UP, LONGEST_CATCH_UP = 0.15, 60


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


async def caught_up(pid: int) -> None:
    """An X11 app reads its keys by the keymap of the moment, and gives no sign of having read them."""
    for _ in range(LONGEST_CATCH_UP):
        before = _activity(pid)
        await asyncio.sleep(CATCH_UP)
        if _activity(pid) == before and "R" not in before:
            return


def _activity(pid: int) -> list[str]:
    """The state of an app and of the X server, and how often each has run."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if process.name == str(pid) or re.search(rb"Xwayland|xkbcomp", (process / "cmdline").read_bytes()):
                status = (process / "status").read_text(errors="replace")
                found += re.findall(r"^(?:State|\w*ctxt_switches):\s*(\w+)", status, re.MULTILINE)
    return found
