"""Files, saves and the clipboard."""

import asyncio
import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from omabox.actions.base import Done
from omabox.actions.transfers import (
    ClipboardTypes,
    Clipping,
    FileInfo,
    FileKind,
    GetClipboard,
    GetFiles,
    ListFiles,
    Packed,
    PackHome,
    PutFiles,
    SetClipboard,
    Transferred,
)
from omabox.actions.values import utc_text
from omabox.elements.browser import profile
from omabox.errors import OmaboxError, TimedOut
from omabox.link import archive
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session import chromium_profiles
from omabox.session.freezer import frozen
from omabox.session.handlers.registry import handler
from omabox.session.save_contents import Selection
from omabox.session.saved_home import pack_home
from omabox.session.session import Session
from omabox.system import box_paths
from omabox.system.deadlines import naming_the_factor, stretched

# The box's apps are paused during a save, and must be resumed if the caller stops reading.
SAVER_DEADLINE = stretched(30.0)
KINDS: dict[int, FileKind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


def place_in_box(path: str) -> bytes:
    if "\0" in path:
        raise OmaboxError("a path cannot hold a NUL", hint="")
    return os.fsencode(box_paths.place_of(path))


def _printable(name: bytes | str) -> str:
    return os.fsencode(name).decode(errors="replace")


def _box_error(error: OSError) -> OmaboxError:
    may_be_misplaced = error.errno in (errno.ENOENT, errno.EROFS)
    hint = f"a relative path starts at the box's HOME, {box_paths.HOME}" if may_be_misplaced else ""
    return OmaboxError(f"{_printable(error.filename or '')} in the box: {error.strerror}", hint=hint)


@handler
async def put_files(session: Session, action: PutFiles, channel: Channel) -> Transferred:
    dest = place_in_box(action.dest)
    if action.name and (os.path.isdir(dest) or action.dest.endswith("/")):
        dest = os.path.join(dest, os.fsencode(action.name))
    dest = os.path.normpath(dest)
    try:
        os.makedirs(os.path.dirname(dest), exist_ok=True)
        with archive.Unpacker(dest) as unpacker:
            while (message := await channel.receive())[0] == Kind.DATA:
                await asyncio.to_thread(unpacker.feed, message[1])
    except OSError as error:
        raise _box_error(error) from None
    return Transferred(_printable(dest), unpacker.files, unpacker.size)


async def _stream(pieces: Iterator[bytes], channel: Channel, deadline: float | None = None) -> None:
    try:
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            async with asyncio.timeout(deadline):
                await channel.send(Kind.DATA, piece)
    except TimeoutError:
        raise
    except OSError as error:
        raise _box_error(error) from None


@handler
async def get_files(session: Session, action: GetFiles, channel: Channel) -> Done:
    source = place_in_box(action.source)
    try:
        await channel.send(Kind.STARTED, b"%d" % await asyncio.to_thread(archive.size_of, source))
    except OSError as error:
        raise _box_error(error) from None
    notes: list[str] = []
    await _stream(archive.gathered(archive.pack(source, notes.append)), channel)
    for note in notes:
        await channel.send(Kind.NOTE, os.fsencode(note))
    return Done()


@handler
async def list_files(session: Session, action: ListFiles) -> list[FileInfo]:
    def describe(path: bytes, found: os.stat_result) -> FileInfo:
        modified = utc_text(found.st_mtime)
        name = _printable(os.path.basename(path))
        return FileInfo(name, KINDS.get(stat.S_IFMT(found.st_mode), "other"), found.st_size, modified)

    def listing(place: bytes) -> list[FileInfo]:
        if not os.path.isdir(place):
            return [describe(place, os.lstat(place))]
        files = []
        for name in os.listdir(place):
            # An app may remove or rename a file just now, as a browser does when a download ends.
            with contextlib.suppress(FileNotFoundError):
                files.append(describe(name, os.lstat(os.path.join(place, name))))
        return sorted(files, key=lambda info: info.name)

    try:
        return await asyncio.to_thread(listing, place_in_box(action.folder))
    except OSError as error:
        raise _box_error(error) from None


@handler
async def save(session: Session, action: PackHome, channel: Channel) -> Packed:
    browser = session.by_name.running_browser
    databases = await asyncio.to_thread(chromium_profiles.open_cookie_databases)
    if browser:
        await asyncio.sleep(profile.STORAGE_DELAY)
        # The box's own browser hands its cookies over, so they need no wait.
        databases = {database for database in databases if not database.is_relative_to(profile.PROFILE)}
    if databases:
        await channel.send(
            Kind.NOTE, b"waiting up to 30s for the browser to write its cookies; close it first to skip this"
        )
        await chromium_profiles.cookies_written(databases)
    # Hyprland and the bus keep nothing in HOME, and screenshots should go on working.
    spared = [daemon.child.pid for daemon in session.vital.values()]
    selection = Selection(session.plan.desktop)
    try:
        if browser:
            await asyncio.wait_for(profile.store_cookies(browser.cdp), SAVER_DEADLINE)
        async with session.desktop_lock, frozen(spared):
            await _stream(pack_home(selection), channel, SAVER_DEADLINE)
    except TimeoutError:
        raise TimedOut("the save stalled, so the box's apps were let go on", hint=naming_the_factor()) from None
    finally:
        if browser:
            profile.SAVED_COOKIES.unlink(missing_ok=True)
    return Packed(selection.left_out)


@handler
async def clipboard_types(session: Session, action: ClipboardTypes) -> list[str]:
    return await session.compositor.clipboard.types(primary=action.primary)


@handler
async def get_clipboard(session: Session, action: GetClipboard) -> Clipping:
    try:
        async with asyncio.timeout(action.timeout):
            return await session.compositor.clipboard.get(action.type, primary=action.primary)
    except TimeoutError:
        raise TimedOut(
            f"the app that owns the clipboard did not hand it over in {action.timeout:g}s", hint="see whether it hangs"
        ) from None


@handler
async def set_clipboard(session: Session, action: SetClipboard) -> Done:
    await session.compositor.clipboard.set(Clipping(action.type, action.data, action.sensitive), primary=action.primary)
    return Done()
