"""Saves on the host. Each is one file: a line of JSON, then a box's HOME, which only a box unpacks."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from omabox.actions.values import utc_text
from omabox.box.names import checked
from omabox.errors import OmaboxError
from omabox.system import folders

# Format 1: after the line comes a gzip stream that holds an archive, as omabox/link/archive.py describes.
FORMAT = 1
MAGIC = b"omabox-save "
SUFFIX = ".save"


class Header(msgspec.Struct):
    format: int
    created: str = ""
    desktop: str = ""


class SaveInfo(msgspec.Struct):
    name: str
    size: int
    created: str
    desktop: str
    format: int | None
    # Why it cannot be opened.
    problem: str | None = None
    # The paths that it leaves out, grouped by reason. They are known only when the save is made.
    left_out: dict[str, list[str]] = {}


def _folder() -> Path:
    return folders.data() / "saves"


def _path(name: str) -> Path:
    return _folder() / f"{checked(name, 'save')}{SUFFIX}"


def _missing(name: str) -> OmaboxError:
    return OmaboxError(f"there is no save named {name!r}", hint="see `omabox saves`")


@contextlib.contextmanager
def reading(name: str) -> Iterator[tuple[Header, BinaryIO]]:
    """Open a save, and yield its header and its file, positioned at the start of the archive."""
    if not _path(name).is_file():
        raise _missing(name)
    with _path(name).open("rb") as file:
        line = file.readline(4096)
        try:
            header = msgspec.json.decode(line[len(MAGIC) :] if line.startswith(MAGIC) else b"", type=Header)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise OmaboxError(
                f"the save {name!r} is damaged", hint=f"remove it with `omabox saves rm {name}`"
            ) from None
        if header.format != FORMAT:
            raise OmaboxError(
                f"the save {name!r} has format {header.format}, from a newer omabox", hint="upgrade omabox"
            )
        yield header, file


@contextlib.contextmanager
def writing(name: str, desktop: str, *, force: bool) -> Iterator[BinaryIO]:
    """Yield a file to write a save to. It gets its name only if the block raises nothing."""
    path = _path(name)
    exists = OmaboxError(f"there is already a save named {name!r}", hint="replace it with --force")
    if path.exists() and not force:
        raise exists
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _sweep_drafts()
    draft = path.with_name(f".{os.urandom(6).hex()}.draft")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            header = Header(FORMAT, utc_text(), desktop)
            file.write(MAGIC + msgspec.json.encode(header) + b"\n")
            file.flush()
            yield file
            file.flush()
            os.fsync(file.fileno())
            if force:
                os.replace(draft, path)
            else:
                os.link(draft, path)
    except FileExistsError:
        raise exists from None
    except OSError as error:
        raise OmaboxError(
            f"cannot write {path}: {error.strerror}", hint="an earlier save of that name is untouched"
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _sweep_drafts() -> None:
    """Remove the drafts that killed processes left. An empty one stays, since its writer may not have locked it yet."""
    for draft in _folder().glob(".*.draft"):
        with contextlib.suppress(OSError), draft.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if file.read(1):
                draft.unlink()


def describe(name: str) -> SaveInfo:
    size = _path(name).stat().st_size
    try:
        with reading(name) as (header, _):
            return SaveInfo(name, size, header.created, header.desktop, header.format)
    except OmaboxError as error:
        return SaveInfo(name, size, "", "", None, error.problem)


def mark(name: str) -> str:
    """Return a fingerprint of a save, which changes when the save is replaced."""
    with reading(name) as (header, file):
        size = os.fstat(file.fileno()).st_size
        # A gzip stream ends with the checksum of what it holds.
        return f"{header.created} {size} {os.pread(file.fileno(), 8, max(size - 8, 0)).hex()}"


def listing() -> list[SaveInfo]:
    found = []
    for path in sorted(_folder().glob(f"*{SUFFIX}")):
        with contextlib.suppress(FileNotFoundError, OmaboxError):
            found.append(describe(path.name.removesuffix(SUFFIX)))
    return found


def remove(name: str) -> None:
    try:
        _path(name).unlink()
    except FileNotFoundError:
        raise _missing(name) from None
