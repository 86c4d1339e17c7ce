"""Saving the profile of a running Chromium or Electron app."""

import asyncio
import os
import time
from pathlib import Path

from omabox.session.process_table import all_pids, open_files
from omabox.system import box_paths

# Chromium holds new cookies in memory for up to 30 s, and local storage for 5 s. Nothing outside it can
# make it write sooner, short of closing it, which would lose what is open in it.
COOKIE_DELAY, STORAGE_DELAY = 31.0, 5.5
POLL_INTERVAL = 0.25


def open_cookie_databases() -> set[Path]:
    files = (Path(file) for pid in all_pids() for file in open_files(pid).values())
    return {file for file in files if file.name == "Cookies" and file.is_relative_to(box_paths.HOME)}


async def cookies_written(databases: set[Path]) -> None:
    """Wait until each cookie database has all the cookies that were set before this call."""
    began = time.time()

    def written(database: Path) -> bool:
        try:
            modified = database.stat().st_mtime
        except FileNotFoundError:
            return True
        journal = f"{database}-journal"
        mid_write = os.path.exists(journal) and os.path.getsize(journal) > 0
        return modified > began + 1 and not mid_write

    await asyncio.sleep(STORAGE_DELAY)
    while time.time() < began + COOKIE_DELAY and not all(map(written, databases & open_cookie_databases())):
        await asyncio.sleep(POLL_INTERVAL)


def mark_closed_cleanly(preferences: bytes) -> bytes:
    """Mark the profile as closed cleanly, so that Chromium does not offer to restore its pages."""
    return preferences.replace(b'"exit_type":"Crashed"', b'"exit_type":"Normal"')
