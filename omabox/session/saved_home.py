"""Packing a box's HOME into a save, and unpacking a save into a new box."""

import asyncio
import contextlib
import io
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from isal import isal_zlib

from omabox.actions.plan import Desktop
from omabox.errors import DesktopFailed
from omabox.link import archive
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.chromium_profiles import mark_closed_cleanly
from omabox.session.save_contents import HOME, Selection, is_under, mount_points

GZIP = 31


def pack_home(selection: Selection) -> Iterator[bytes]:
    def records() -> Iterator[bytes]:
        for path, found in archive.walk(HOME, selection.wants):
            is_preferences = path.endswith(b"/Preferences") and selection.is_in_profile(path)
            if is_preferences and stat.S_ISREG(found.st_mode) and found.st_size < 2**24:
                content = mark_closed_cleanly(Path(os.fsdecode(os.path.join(HOME, path))).read_bytes())
                entry = archive.Entry(path, "file", stat.S_IMODE(found.st_mode), found.st_mtime_ns)
                yield from archive.pack_entry(entry, io.BytesIO(content))
            else:
                yield from archive.pack_place(HOME, path, found, lambda _: None)
        yield archive.pack_end()

    compressor = isal_zlib.compressobj(level=1, wbits=GZIP)
    yield from map(compressor.compress, archive.gathered(records()))
    yield compressor.flush()


async def unpack_home(desktop: Desktop, channel: Channel) -> list[str]:
    """Unpack the save that arrives on `channel` over the box's initial files, and return notes for the caller."""
    protected = mount_points() | set(map(os.fsencode, desktop.own_places))
    refused: list[str] = []

    def admits(entry: archive.Entry) -> bool:
        admitted = not is_under(entry.path, protected) and makes_room(entry)
        if not admitted and entry.kind != "folder":
            refused.append(f"~/{entry.path.decode(errors='replace')}")
        return admitted

    def makes_room(entry: archive.Entry) -> bool:
        place = os.path.join(HOME, entry.path)
        is_folder = os.path.isdir(place) and not os.path.islink(place)
        if entry.kind == "folder" and not is_folder:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(place)
        # A file of the save never replaces an existing folder, which the desktop needs.
        return entry.kind == "folder" or not is_folder

    inflater = isal_zlib.decompressobj(wbits=GZIP)

    def feed(data: bytes) -> None:
        while piece := inflater.decompress(data, archive.LARGEST_RECORD):
            unpacker.feed(piece)
            data = inflater.unconsumed_tail

    try:
        with archive.Unpacker(HOME, admits) as unpacker:
            while (message := await channel.receive())[0] == Kind.DATA:
                await asyncio.to_thread(feed, message[1])
        # gzip verifies its checksum only at the end of the stream.
        if not inflater.eof:
            raise archive.Damaged("it ends too early")
    except (isal_zlib.error, archive.Damaged):  # type: ignore[misc]
        hint = "make it again, or remove it with `omabox saves rm SAVE`"
        raise DesktopFailed("the save is damaged", hint=hint) from None
    except OSError as error:
        raise DesktopFailed(
            f"cannot unpack the save: {error.filename}: {error.strerror}", hint="free some disk space, or make it again"
        ) from None
    return [f"this box's desktop or mounts take the place of the save's {', '.join(refused)}"] if refused else []
