"""Which paths in a box's HOME a save leaves out, and why. A file's name alone never decides that."""

import os
import re
import stat
from pathlib import Path

from omabox.actions.plan import Desktop
from omabox.system import box_paths

HOME = os.fsencode(box_paths.HOME)

# These count only inside a profile of Chromium or Electron, or of Firefox or Thunderbird.
PROFILE_CACHES = re.compile(
    rb"Cache|CachedData|\w*(Code |GPU|Shader|Dawn\w*|Script)Cache|\w+_crx_cache|Crashpad|cache2|startupCache"
)
PROFILE_LOCKS = re.compile(rb"Singleton(Lock|Socket|Cookie)|\.parentlock|lock")

CACHE, LOCK, SPECIAL = "caches", "browsers' locks", "sockets and pipes"
MOUNTED, OF_THE_DESKTOP = "mounted from the host", "changes to what always comes from your desktop"


def mount_points() -> set[bytes]:
    """Return the mount points under HOME, relative to it."""
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    places = (re.sub(rb"\\(\d{3})", lambda escape: bytes([int(escape[1], 8)]), line.split()[4]) for line in lines)
    return {place.removeprefix(HOME + b"/") for place in places if place.startswith(HOME + b"/")}


def is_under(path: bytes, folders: set[bytes]) -> bool:
    return any(path == folder or path.startswith(folder + b"/") for folder in folders)


def _is_profile(folder: Path) -> bool:
    def has(name: str) -> bool:
        return os.path.lexists(folder / name)

    of_chromium = has("Local State") or os.path.islink(folder / "SingletonLock")
    return of_chromium or (has("prefs.js") and has("compatibility.ini"))


class Selection:
    """Decides which paths a save includes, and lists those left out. It must see a folder before its contents."""

    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._mounted, self._desktop_paths = mount_points(), set(map(os.fsencode, desktop.own_places))
        self._profiles: set[bytes] = set()
        self.left_out: dict[str, list[str]] = {}

    def is_in_profile(self, path: bytes) -> bool:
        return is_under(path, self._profiles)

    def wants(self, path: bytes, found: os.stat_result) -> bool:
        place = Path(os.fsdecode(os.path.join(HOME, path)))
        is_folder = stat.S_ISDIR(found.st_mode)
        if not is_folder and self._is_unchanged_desktop_file(os.fsdecode(path), place, found):
            # The desktop provides this file to every new box.
            return False
        reason = self._reason_to_exclude(path, place, found)
        if reason:
            if not is_folder or os.listdir(place):
                self.left_out.setdefault(reason, []).append(f"~/{path.decode(errors='replace')}")
            return False
        if is_folder and _is_profile(place):
            self._profiles.add(path)
        return True

    def _is_unchanged_desktop_file(self, name: str, place: Path, found: os.stat_result) -> bool:
        if stat.S_ISLNK(found.st_mode):
            return name in self._desktop.links and place.readlink() == Path(box_paths.HOME, self._desktop.links[name])
        given = self._desktop.files.get(name)
        is_comparable = given is not None and stat.S_ISREG(found.st_mode) and len(given) == found.st_size
        return is_comparable and given == place.read_bytes()

    def _reason_to_exclude(self, path: bytes, place: Path, found: os.stat_result) -> str | None:
        name = os.path.basename(path)
        if path in self._mounted:
            return MOUNTED
        if stat.S_ISDIR(found.st_mode):
            is_profile_cache = PROFILE_CACHES.fullmatch(name) and self.is_in_profile(path)
            return CACHE if path == b".cache" or is_profile_cache else None
        if is_under(path, self._desktop_paths):
            return OF_THE_DESKTOP
        if PROFILE_LOCKS.fullmatch(name) and os.path.dirname(path) in self._profiles:
            return LOCK
        return None if stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode) else SPECIAL
