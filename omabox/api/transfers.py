"""The host's half of moving files. What a box sends is untrusted."""

import io
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from omabox.actions.recording import StopRecording, Video
from omabox.actions.transfers import GetFiles, PutFiles, Transferred
from omabox.api.core import BoxCore, Progress
from omabox.box import guard_limits
from omabox.errors import OmaboxError, UsageError
from omabox.link import archive
from omabox.link.framing import Kind


def put(box: BoxCore, source: Path | bytes | BinaryIO, dest: str, progress: Progress) -> Transferred:
    if isinstance(source, Path):
        root = os.fsencode(guard_limits.readable(source))
        total, name = archive.size_of(root), Path(os.path.abspath(source)).name
        records = archive.pack(root, box.notify)
    else:
        total, name = 0, ""
        records = _pack_content(io.BytesIO(source) if isinstance(source, bytes) else source)

    def counted() -> Iterator[bytes]:
        done = 0
        for piece in archive.gathered(records):
            yield piece
            done += len(piece)
            progress(done, total)

    return box.call(PutFiles(dest, name), feed=counted())


def _pack_content(content: BinaryIO) -> Iterator[bytes]:
    yield from archive.pack_entry(archive.Entry(b"", "file", 0o644), content)
    yield archive.pack_end()


def get(box: BoxCore, source: str, dest: str, progress: Progress) -> Transferred:
    name = os.path.basename(os.path.normpath(source))
    place = os.path.abspath(dest)
    if (os.path.isdir(dest) or dest.endswith("/")) and name not in ("", ".", "..", "~"):
        place = os.path.join(place, name)
        # The user named the folder, not this, and a box may have made it earlier.
        if os.path.islink(place):
            raise OmaboxError(f"{place} is a link", hint="remove it, or name another destination")
    if os.path.exists(place) and not (os.path.isfile(place) or os.path.isdir(place)):
        raise UsageError(f"{place} is not a file or a folder", hint="use - to write to stdout")
    limits = guard_limits.current()
    limits.check(place, writes=True)
    total = 0

    def admits(entry: archive.Entry) -> bool:
        limits.check(os.path.join(place, os.fsdecode(entry.path)), writes=True)
        if entry.kind == "link" and not archive.stays_inside(entry):
            box.notify(f"the link {os.fsdecode(entry.path)} is left out: it leads out of {place}")
            return False
        return True

    def hear(kind: int, data: bytes) -> None:
        nonlocal total
        if kind == Kind.STARTED and data.isdigit():
            total = int(data[:20])
            os.makedirs(os.path.dirname(place), exist_ok=True)
        elif kind == Kind.DATA:
            unpacker.feed(data)
            progress(unpacker.size, total)

    with archive.Unpacker(os.fsencode(place), admits) as unpacker:
        box.call(GetFiles(source), hear)
    return Transferred(place, unpacker.files, unpacker.size)


def read(box: BoxCore, source: str, write: Callable[[bytes], object]) -> None:
    """Pass one file's content to `write`."""
    reader = archive.Reader()

    def hear(kind: int, data: bytes) -> None:
        if kind != Kind.DATA:
            return
        for record in reader.feed(data):
            if isinstance(record, bytes):
                write(record)
            elif record and record.kind != "file":
                raise UsageError(f"{source} is a folder", hint="give it a destination")

    box.call(GetFiles(source), hear)


def fetch_video(box: BoxCore, dest: str | os.PathLike[str] | None) -> Video:
    place = None if dest is None else guard_limits.writable(Path(os.path.abspath(dest)))
    if place and not (place.is_dir() or place.suffix.lower() == ".mp4"):
        raise UsageError(f"{place} does not end in .mp4", hint="name an MP4 file or a folder")
    video = box.call(StopRecording())
    try:
        if place:
            place.parent.mkdir(parents=True, exist_ok=True)
            video.path = os.fspath(shutil.move(video.path, place))
    except OSError as error:
        raise OmaboxError(f"cannot write {place}: {error.strerror}", hint=f"the video is at {video.path}") from None
    return video
