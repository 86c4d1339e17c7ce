"""X11's quirks. Above all, a box's X server must stay apart from the host's, whose abstract sockets it shares."""

import asyncio
import contextlib
import os
import re
import struct
from pathlib import Path

from omabox.errors import OmaboxError

# The numbers that Hyprland and labwc try, from the lowest.
DISPLAYS = range(33)
# An app that is idle for IDLE_TIME seconds has read its keys. One that stays busy is checked a limited number of times.
IDLE_TIME, MAX_IDLE_CHECKS = 0.15, 60
# A client's first message: little-endian, protocol 11.0, with no authorisation.
GREETING = struct.pack("<cxHHHHxx", b"l", 11, 0, 0, 0)
ACCEPTED = b"\x01"


def no_server() -> OmaboxError:
    return OmaboxError("Hyprland started no X server", hint="install Xwayland, or run `omabox setup`")


async def answers(display: int) -> bool:
    """Return whether the box's X server accepts a client. Hyprland listens for it, so this waits while it starts."""
    try:
        reader, writer = await asyncio.open_unix_connection(f"/tmp/.X11-unix/X{display}")
        with contextlib.closing(writer):
            writer.write(GREETING)
            return await reader.read(1) == ACCEPTED
    except OSError:
        return False


def free_display() -> int:
    """Return the highest free display. X11 clients try a display's abstract socket first, and hosts use low numbers."""
    sockets = Path("/proc/net/unix").read_text(errors="replace")
    taken = set(map(int, re.findall(r"@/tmp/\.X11-unix/X(\d+)", sockets)))
    return max(set(DISPLAYS) - taken, default=DISPLAYS[-1])


def block_displays(*, but: int | None = None) -> None:
    """Write lock files, so that the box's X servers see every display except `but` as taken."""
    for display in DISPLAYS:
        if display == but:
            _lock(display).unlink(missing_ok=True)
        else:
            _lock(display).write_text(_lock_contents())


def unblock_displays() -> None:
    for display in DISPLAYS:
        with contextlib.suppress(FileNotFoundError):
            if _lock(display).read_text() == _lock_contents():
                _lock(display).unlink()


def _lock(display: int) -> Path:
    return Path(f"/tmp/.X{display}-lock")


def _lock_contents() -> str:
    return f"{os.getpid():10}\n"


async def caught_up(pid: int) -> None:
    """Wait until an X11 app is idle. It decodes keys by the current keymap, and gives no sign of having read them."""
    for _ in range(MAX_IDLE_CHECKS):
        before = _activity(pid)
        await asyncio.sleep(IDLE_TIME)
        if _activity(pid) == before and "R" not in before:
            return


def _activity(pid: int) -> list[str]:
    """Return the process states and context switch counts of the app and the X server."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if process.name == str(pid) or re.search(rb"Xwayland|xkbcomp", (process / "cmdline").read_bytes()):
                status = (process / "status").read_text(errors="replace")
                found += re.findall(r"^(?:State|\w*ctxt_switches):\s*(\w+)", status, re.MULTILINE)
    return found
