"""A box's HOME as a save holds it, and putting that into a new box."""

import asyncio
import contextlib
import io
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from isal import isal_zlib

from omabox import archive, inside
from omabox.actions.link import Channel
from omabox.actions.plan import Desktop
from omabox.actions.wire import Kind
from omabox.errors import DesktopFailed
from omabox.session.chromium_profiles import as_if_closed

HOME = os.fsencode(inside.HOME)
GZIP = 31
CACHES = re.compile(
    rb"\.cache|Cache|CachedData|\w*(Code |GPU|Shader|Dawn\w*|Script)Cache|\w+_crx_cache|Crashpad|__pycache__"
)
# Other names that end in .lock or .log are often data: Cargo.lock, and LevelDB's 000003.log.
LOCKS_AND_LOGS = re.compile(rb"Singleton(Lock|Socket|Cookie)|\.parentlock|LOG(\.old)?|.*\.(db|sqlite3?)-shm")
LOCKS_IF_EMPTY = re.compile(rb"LOCK|lock(file)?|.*\.lock")


def _mount_points() -> set[bytes]:
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    places = (re.sub(rb"\\(\d{3})", lambda escape: bytes([int(escape[1], 8)]), line.split()[4]) for line in lines)
    return {place.removeprefix(HOME + b"/") for place in places if place.startswith(HOME + b"/")}


def _under(path: bytes, folders: set[bytes]) -> bool:
    return any(path == folder or path.startswith(folder + b"/") for folder in folders)


def _not_from_a_save(desktop: Desktop) -> set[bytes]:
    return _mount_points() | {os.fsencode(place) for place in (".profile", *desktop.own_places)}


def pack_home(desktop: Desktop) -> Iterator[bytes]:
    apart = _not_from_a_save(desktop)

    def wanted(path: bytes, found: os.stat_result) -> bool:
        name, place = os.path.basename(path), Path(os.fsdecode(os.path.join(HOME, path)))
        if path in apart:
            return False
        if stat.S_ISDIR(found.st_mode):
            return not CACHES.fullmatch(name) and not os.path.exists(place / "CACHEDIR.TAG")
        is_link = stat.S_ISLNK(found.st_mode)
        if LOCKS_AND_LOGS.fullmatch(name) or (LOCKS_IF_EMPTY.fullmatch(name) and (is_link or not found.st_size)):
            return False
        # What the box was given and has not changed, a later box gets afresh.
        if is_link:
            return os.fsdecode(path) not in desktop.links
        given = desktop.files.get(os.fsdecode(path))
        return stat.S_ISREG(found.st_mode) and (
            given is None or len(given) != found.st_size or given != place.read_bytes()
        )

    def records() -> Iterator[bytes]:
        for path, found in archive.walk(HOME, wanted):
            if path.endswith(b"/Preferences") and stat.S_ISREG(found.st_mode) and found.st_size < 2**24:
                content = as_if_closed(Path(os.fsdecode(os.path.join(HOME, path))).read_bytes())
                entry = archive.Entry(path, "file", stat.S_IMODE(found.st_mode), found.st_mtime_ns)
                yield from archive.pack_entry(entry, io.BytesIO(content))
            else:
                yield from archive.pack_place(HOME, path, found, lambda _: None)
        yield archive.pack_end()

    compressor = isal_zlib.compressobj(level=1, wbits=GZIP)
    yield from map(compressor.compress, archive.gathered(records()))
    yield compressor.flush()


async def unpack_home(desktop: Desktop, channel: Channel) -> None:
    """Over the files that the box was given, from the stream on `channel`."""
    apart = _not_from_a_save(desktop)

    def admits(entry: archive.Entry) -> bool:
        if _under(entry.path, apart):
            return False
        place = os.path.join(HOME, entry.path)
        is_folder = os.path.isdir(place) and not os.path.islink(place)
        if entry.kind == "folder" and not is_folder:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(place)
        # A folder that the desktop needs stays one.
        return entry.kind == "folder" or not is_folder

    inflater = isal_zlib.decompressobj(wbits=GZIP)

    def take(data: bytes) -> None:
        while piece := inflater.decompress(data, archive.LARGEST_RECORD):
            unpacker.feed(piece)
            data = inflater.unconsumed_tail

    try:
        with archive.Unpacker(HOME, admits) as unpacker:
            while (message := await channel.receive())[0] is Kind.DATA:
                await asyncio.to_thread(take, message[1])
        # Only at its end has gzip compared its checksum.
        if not inflater.eof:
            raise archive.Damaged("it ends too early")
    except (isal_zlib.error, archive.Damaged):  # type: ignore[misc]
        raise DesktopFailed("the save is damaged", hint="make it again, or remove it with `omabox saves rm`") from None
    except OSError as error:
        raise DesktopFailed(
            f"cannot unpack the save: {error.filename}: {error.strerror}", hint="free some disk space, or make it again"
        ) from None
