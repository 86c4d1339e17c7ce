"""What it takes to save the profile of a running Chromium or Electron app."""

import asyncio
import contextlib
import os
import time
from pathlib import Path

from omabox.system import box_paths

# Chromium holds new cookies in memory for up to 30 s, and local storage for 5 s. Nothing outside it can
# make it write sooner, short of closing it, which would lose what is open in it.
COOKIE_DELAY, STORAGE_DELAY = 31.0, 5.5
LOOK_AGAIN = 0.25


def open_cookie_jars() -> set[Path]:
    jars = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            for descriptor in (process / "fd").iterdir():
                with contextlib.suppress(OSError):
                    if (file := descriptor.readlink()).name == "Cookies" and file.is_relative_to(box_paths.HOME):
                        jars.add(file)
    return jars


async def cookies_written(jars: set[Path]) -> None:
    """Return once each jar has all the cookies that were set before now."""
    began = time.time()

    def written(jar: Path) -> bool:
        try:
            modified = jar.stat().st_mtime
        except FileNotFoundError:
            return True
        journal = f"{jar}-journal"
        mid_write = os.path.exists(journal) and os.path.getsize(journal) > 0
        return modified > began + 1 and not mid_write

    await asyncio.sleep(STORAGE_DELAY)
    while time.time() < began + COOKIE_DELAY and not all(map(written, jars & open_cookie_jars())):
        await asyncio.sleep(LOOK_AGAIN)


def as_if_closed(preferences: bytes) -> bytes:
    """Or it would start by offering to restore its pages."""
    return preferences.replace(b'"exit_type":"Crashed"', b'"exit_type":"Normal"')
