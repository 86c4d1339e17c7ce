"""A file or a folder as a stream, for transfers and saves.

The stream is a run of records: a type byte, a 4-byte length and a payload. An ENTRY is followed by a file's
DATA, and END closes the stream. The first entry, with an empty path, is the file or folder itself.
"""

import contextlib
import errno
import os
import stat
import struct
import threading
from collections.abc import Callable, Iterator
from typing import BinaryIO, Literal, NamedTuple, Self

import msgspec

from omabox.errors import OmaboxError

RECORD = struct.Struct("!BI")
ENTRY, DATA, END = 1, 2, 3
LARGEST_RECORD = 255 * 1024
MAX_DEPTH = 200


class Entry(msgspec.Struct):
    # Relative, with slashes.
    path: bytes
    kind: Literal["file", "folder", "link"]
    mode: int
    modified: int = 0  # Nanoseconds since 1970.
    target: bytes = b""


class Damaged(OmaboxError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"the stream of files is damaged: {problem}", hint="")


def _record(kind: int, payload: bytes = b"") -> bytes:
    return RECORD.pack(kind, len(payload)) + payload


def pack_entry(entry: Entry, content: BinaryIO | None = None) -> Iterator[bytes]:
    yield _record(ENTRY, msgspec.msgpack.encode(entry))
    while content and (piece := content.read(LARGEST_RECORD)):
        yield _record(DATA, piece)


def pack_end() -> bytes:
    return _record(END)


def walk(
    root: bytes, wanted: Callable[[bytes, os.stat_result], bool] = lambda *_: True
) -> Iterator[tuple[bytes, os.stat_result]]:
    """Yield each relative path under `root` with its status, parents first. No symlink but `root` is followed."""
    pending = [(b"", os.stat(root))]
    while pending:
        path, found = pending.pop()
        yield path, found
        if stat.S_ISDIR(found.st_mode):
            for name in sorted(os.listdir(os.path.join(root, path)), reverse=True):
                with contextlib.suppress(FileNotFoundError):
                    inner = os.path.join(path, name)
                    status = os.lstat(os.path.join(root, inner))
                    if wanted(inner, status):
                        pending.append((inner, status))


def size_of(root: bytes) -> int:
    return sum(found.st_size for _, found in walk(root) if stat.S_ISREG(found.st_mode))


def pack_place(root: bytes, path: bytes, found: os.stat_result, skipped: Callable[[str], None]) -> Iterator[bytes]:
    place = os.path.join(root, path) if path else root
    mode = stat.S_IMODE(found.st_mode)
    if path.count(b"/") >= MAX_DEPTH:
        raise OmaboxError(f"{os.fsdecode(root)} is over {MAX_DEPTH} folders deep", hint="name a folder further down")
    if stat.S_ISDIR(found.st_mode):
        yield from pack_entry(Entry(path, "folder", mode))
    elif stat.S_ISLNK(found.st_mode):
        yield from pack_entry(Entry(path, "link", mode, target=os.readlink(place)))
    elif stat.S_ISREG(found.st_mode):
        # It may have become a FIFO by now, which must not block.
        with open(os.open(place, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            yield from pack_entry(Entry(path, "file", mode, found.st_mtime_ns), file)
    elif path:
        skipped(f"{os.fsdecode(place)} is left out: it is a socket, a FIFO or a device")
    else:
        raise OmaboxError(f"{os.fsdecode(root)} is not a file or a folder", hint="name a regular file or a folder")


def pack(
    root: bytes, skipped: Callable[[str], None], wanted: Callable[[bytes, os.stat_result], bool] = lambda *_: True
) -> Iterator[bytes]:
    for path, found in walk(root, wanted):
        yield from pack_place(root, path, found, skipped)
    yield pack_end()


def gathered(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the same bytes, with small pieces joined into larger ones."""
    batch = bytearray()
    for piece in pieces:
        if batch and len(batch) + len(piece) > LARGEST_RECORD:
            yield bytes(batch)
            batch.clear()
        batch += piece
    yield bytes(batch)


def stays_inside(entry: Entry) -> bool:
    """Return whether a symlink leads under the root. A `..` after a name could escape through another symlink."""
    parts = entry.target.split(b"/")
    climbs = parts.count(b"..")
    is_relative = bool(entry.path and parts[0])
    return is_relative and parts[:climbs] == [b".."] * climbs and climbs <= entry.path.count(b"/")


class Reader:
    """Turns a stream back into entries and pieces of data, and None at its end."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Entry | bytes | None]:
        self._buffer += data
        while len(self._buffer) >= RECORD.size:
            kind, length = RECORD.unpack_from(self._buffer)
            if length > LARGEST_RECORD or kind not in (ENTRY, DATA, END):
                raise Damaged("a record is malformed")
            end = RECORD.size + length
            if len(self._buffer) < end:
                return
            payload = bytes(memoryview(self._buffer)[RECORD.size : end])
            del self._buffer[:end]
            if kind == ENTRY:
                yield _parse_entry(payload)
            else:
                yield payload if kind == DATA else None


class _OpenFile(NamedTuple):
    """A file that is being written under a temporary name."""

    entry: Entry
    folder: int
    draft_name: bytes
    file: BinaryIO


class Unpacker:
    """Writes a stream to `dest`, following no symlink under it. Each file appears whole or not at all."""

    def __init__(self, dest: bytes, admits: Callable[[Entry], bool] = lambda _: True) -> None:
        self._dest = os.path.realpath(dest)
        self._admits = admits
        self._reader = Reader()
        self._writing: _OpenFile | None = None
        # A cancelled caller may close while a thread still feeds.
        self._lock = threading.Lock()
        self._ended = False
        self.files = self.size = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._lock:
            is_complete, self._ended = self._ended, True
            self._close_file(keep=False)
        if kind is None and not is_complete:
            raise Damaged("it ends too early")

    def feed(self, data: bytes) -> None:
        with self._lock:
            for record in self._reader.feed(data):
                if not self._ended:
                    self._take(record)

    def _take(self, record: Entry | bytes | None) -> None:
        entry = self._writing.entry if self._writing else None
        try:
            if isinstance(record, bytes):
                if self._writing:
                    self.size += self._writing.file.write(record)
                return
            self._close_file(keep=True)
            self._ended = record is None
            if record:
                entry = record
                if self._admits(entry):
                    self._begin(entry)
        except OSError as error:
            place = os.path.join(self._dest, entry.path).rstrip(b"/") if entry else self._dest
            raise OSError(error.errno, error.strerror, os.fsdecode(place)) from None

    def _begin(self, entry: Entry) -> None:
        folder, name = self._open_parent(entry.path)
        draft = b".omabox-" + os.urandom(6).hex().encode()
        try:
            if entry.kind == "folder":
                with contextlib.suppress(FileExistsError):
                    os.mkdir(name, entry.mode & 0o777 | 0o700, dir_fd=folder)
                os.close(_open_folder(name, folder))
            elif entry.kind == "link":
                os.symlink(entry.target, draft, dir_fd=folder)
                _replace(draft, name, folder)
            else:
                file = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, entry.mode & 0o777, dir_fd=folder)
                self._writing = _OpenFile(entry, os.dup(folder), draft, open(file, "wb"))  # noqa: SIM115
        finally:
            os.close(folder)

    def _open_parent(self, path: bytes) -> tuple[int, bytes]:
        base, name = os.path.split(self._dest)
        *parents, name = [name or b".", *filter(None, path.split(b"/"))]
        folder = os.open(base, os.O_PATH | os.O_DIRECTORY)
        for parent in parents:
            try:
                inner = _open_folder(parent, folder)
            finally:
                os.close(folder)
            folder = inner
        return folder, name

    def _close_file(self, *, keep: bool) -> None:
        if not self._writing:
            return
        entry, folder, draft, file = self._writing
        self._writing = None
        try:
            with contextlib.nullcontext() if keep else contextlib.suppress(OSError):
                file.close()
            if keep:
                if entry.modified:
                    os.utime(draft, ns=(entry.modified, entry.modified), dir_fd=folder)
                _replace(draft, os.path.basename(entry.path or self._dest), folder)
                self.files += 1
        finally:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=folder)
            os.close(folder)


def _open_folder(name: bytes, parent: int) -> int:
    try:
        return os.open(name, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    except NotADirectoryError:
        raise OSError(errno.ENOTDIR, "a file or a link is in the way of a folder") from None


def _replace(draft: bytes, name: bytes, folder: int) -> None:
    try:
        os.replace(draft, name, src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        os.unlink(draft, dir_fd=folder)
        raise


def _parse_entry(payload: bytes) -> Entry:
    try:
        entry = msgspec.msgpack.decode(payload, type=Entry)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Damaged("an entry is malformed") from None
    parts = entry.path.split(b"/") if entry.path else []
    if {b"", b".", b".."} & set(parts) or b"\0" in entry.path + entry.target or len(parts) > MAX_DEPTH:
        raise Damaged(f"it names {entry.path!r}")
    entry.modified = entry.modified if 0 <= entry.modified < 2**63 else 0
    return entry
