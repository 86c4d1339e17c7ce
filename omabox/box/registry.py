"""The boxes on this machine. Each is a folder, with a record and a socket, that its keeper holds locked.

Listing and taking down use only the record, the lock and a signal, so they work across versions.
"""

import _socket
import contextlib
import errno
import fcntl
import os
import signal
import socket
import struct
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from omabox.actions.base import Control
from omabox.box import end_reasons
from omabox.errors import BoxDied, NoSuchBox, OmaboxError
from omabox.host.confinement import check_reach
from omabox.host.processes import start_time
from omabox.link import blocking
from omabox.system import folders, syscalls
from omabox.system.descriptors import becomes_readable, is_locked, opened_folder, socket_address

RECORD = "box.json"
# Its records name no version.
FIRST_RELEASE = "0.1.0"
CREDENTIALS = struct.Struct("iII")  # pid, uid, gid


class BoxInfo(Struct, kw_only=True):
    """A box as `omabox ls` shows it."""

    name: str
    state: Literal["starting", "up", "dead", "damaged"] = "starting"
    mode: str = "headless"
    size: str
    scale: float
    screens: int = 1
    created: str
    repo: str | None
    desktop: str = ""
    net: str = "host"
    runtime: str = "bubblewrap"
    renderer: str = ""
    renderer_reason: str = ""
    control: Control = "agent"
    # Why the agent asked for a person.
    request: str | None = None
    keys_to_box: bool = False
    peeking: bool = False
    pid: int
    # Why it is dead, or how its record is damaged.
    reason: str | None = None


class Record(Struct, kw_only=True):
    info: BoxInfo
    # Tells this box from an earlier or later one of the same name.
    id: str
    keeper_started: int | None
    # Where it was started, even if that could not be mounted.
    worktree: str | None
    session: str | None
    owned: bool
    throwaway: bool
    # On disk: its HOME and its log.
    folder: str
    spec: dict[str, Any]
    # Of the omabox that started it, whose code it goes on running.
    version: str = FIRST_RELEASE
    # The setting as it was when the box started.
    deadline_factor: float = 1

    @property
    def log(self) -> Path:
        return Path(self.folder, "box.log")

    @property
    def socket_name(self) -> str:
        return f"{self.id}.sock"

    def is_owned_by(self, session: str | None) -> bool:
        """Return whether the box lives and dies with this agent's session."""
        return self.owned and self.session == session

    def shared_folders(self) -> list[str]:
        """Return the folders of the host that the box has at the same path."""
        bound = [dest for source, dest in self.spec["ro_bind"] if source == dest]
        return list(filter(None, [self.info.repo, *bound, *self.spec["overlay"]]))

    def has_folder(self, folder: str) -> bool:
        return any(f"{folder}/".startswith(f"{each}/") for each in self.shared_folders())


def boxes_folder() -> Path:
    check_reach()
    folder = folders.runtime() / "boxes"
    folder.mkdir(exist_ok=True)
    return folder


def folder_on_disk(name: str, identity: str) -> str:
    """Return the folder for a box's HOME and its log."""
    return str(folders.state() / "boxes" / f"{name}-{identity}")


def latest(record: Record) -> Record | None:
    """Read a box's record again. Return None if the box is gone, even if another has taken its name."""
    now = find(record.info.name)
    return now if now and now.id == record.id else None


def find(name: str) -> Record | None:
    try:
        with opened_folder(boxes_folder() / name) as folder:
            # In this order, a keeper that ends meanwhile has already written why.
            alive = is_locked(folder)
            try:
                with open(os.open(RECORD, os.O_RDONLY, dir_fd=folder), "rb") as file:
                    record = msgspec.json.decode(file.read(), type=Record)
            except (OSError, msgspec.DecodeError, UnicodeDecodeError) as error:
                was_removed = not os.path.samestat(os.fstat(folder), os.stat(boxes_folder() / name))
                return None if was_removed else _stand_in_record(name, f"its record is damaged: {error}", alive=alive)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if not alive and record.info.state != "dead":
        record.info.state, record.info.reason = "dead", f"its keeper, process {record.info.pid}, was killed"
    return record


def _stand_in_record(name: str, reason: str, *, alive: bool) -> Record:
    """Return enough of a record to list a box and to take it down, from the name and the owner of its socket."""
    identity = next((path.stem for path in (boxes_folder() / name).glob("*.sock")), "")
    info = BoxInfo(name=name, state="damaged" if alive else "dead", size="", scale=1, created="", repo=None, pid=0)
    info.reason = reason
    record = Record(
        info=info,
        id=identity,
        keeper_started=None,
        worktree=None,
        session=None,
        owned=False,
        throwaway=False,
        folder=folder_on_disk(name, identity),
        spec={},
    )
    with contextlib.suppress(OSError), contextlib.closing(connect(record)) as connection:
        info.pid, _, _ = CREDENTIALS.unpack(
            connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, CREDENTIALS.size)
        )
        record.keeper_started = start_time(info.pid)
    return record


def all_boxes() -> list[Record]:
    names = sorted(name for name in os.listdir(boxes_folder()) if not name.startswith("."))
    return [record for name in names if (record := find(name))]


def running(name: str) -> Record:
    record = find(name)
    if record is None or record.info.state in ("dead", "damaged"):
        raise absence(name, record)
    return record


def absence(name: str, record: Record | None) -> OmaboxError:
    """Return the error for a box that is damaged, dead or missing."""
    if record and record.info.state == "damaged":
        hint = f"it still runs, with its HOME in {record.folder}/home; end it with `omabox down {name}`"
        return OmaboxError(f"box {name!r} cannot be used: {record.info.reason}", hint=hint)
    if record and record.info.reason:
        reason, _, detail = record.info.reason.partition("\n")
        hint = f"start it again with `omabox up {name}`, or clear it with `omabox down {name}`"
        return BoxDied(f"box {name!r} died: {reason}", hint=hint, detail=detail)
    end_reason = end_reasons.read(name)
    why = f": {end_reason}" if end_reason else ""
    return NoSuchBox(f"no box named {name!r}{why}", hint=f"start it with `omabox up {name}`, or see `omabox ls`")


@lru_cache(256)
def _folder_of(box_id: str, name: str) -> Path:
    """Return a box's folder. `box_id` is the cache's key, so that `boxes_folder` makes its checks once for each box."""
    return boxes_folder() / name


def connect(record: Record) -> _socket.socket:
    return blocking.connect(_folder_of(record.id, record.info.name), record.socket_name)


def claim(record: Record) -> socket.socket | None:
    """Make this process the keeper of the record's name, for life. Return None if the name is taken."""
    draft = boxes_folder() / f".{record.id}"
    draft.mkdir(mode=0o700)
    try:
        lock = os.open(draft, os.O_RDONLY | os.O_DIRECTORY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(socket_address(lock, record.socket_name))
        (draft / record.socket_name).chmod(0o600)
        listener.listen(1024)
        (draft / RECORD).write_bytes(msgspec.json.encode(record))
        draft.rename(boxes_folder() / record.info.name)
    except OSError as error:
        folders.remove_tree(draft)
        if error.errno in (errno.ENOTEMPTY, errno.EEXIST):
            return None
        raise
    end_reasons.forget(record.info.name)
    Path(record.folder).mkdir(mode=0o700, parents=True)
    Path(record.folder, "record").symlink_to(boxes_folder() / record.info.name / record.socket_name)
    return listener


def update(record: Record) -> None:
    """Store the record, unless the box has been removed."""
    folder = boxes_folder() / record.info.name
    if (folder / record.socket_name).exists():
        folders.replace_file(folder / RECORD, msgspec.json.encode(record))
        announce_change()


def announce_change() -> None:
    """Touch the folder of all boxes, so that one watch on it sees any change."""
    (mark := boxes_folder() / f".{os.urandom(6).hex()}.changed").touch()
    mark.unlink()


def remove(record: Record) -> None:
    """Clear away a box whose processes have ended, unless its name has passed to another."""
    from omabox.runtimes import cgroups

    cgroups.release(Path(record.folder))
    folders.remove_tree(Path(record.folder, "home"))
    folders.remove_tree(Path(record.folder))
    entry, discarded = boxes_folder() / record.info.name, boxes_folder() / f".{record.id or os.urandom(6).hex()}"
    with opened_folder(boxes_folder()) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _belongs_to(entry, record):
            return
        entry.rename(discarded)
    folders.remove_tree(discarded)


def _belongs_to(entry: Path, record: Record) -> bool:
    """Return whether a folder of the registry is this box's, and not that of a later box of the same name."""
    if record.id:
        return (entry / record.socket_name).exists()
    # A damaged box with no socket has no id.
    return entry.exists() and not any(entry.glob("*.sock"))


def sweep() -> None:
    """Remove the HOMEs of boxes that their own runtime folder has lost, as after a reboot."""
    for folder in (folders.state() / "boxes").glob("*"):
        if (folder / "record").is_symlink() and not (folder / "record").exists():
            folders.remove_tree(folder)


def keeper_exits(record: Record, timeout: float, *, after_signal: int | None = None) -> bool:
    """Return whether the box's keeper is gone within `timeout`. Its pid may have passed to another process."""
    try:
        handle = syscalls.pidfd_open(record.info.pid)
    except OSError:
        return True
    try:
        if start_time(record.info.pid) != record.keeper_started:
            return True
        if after_signal:
            with contextlib.suppress(ProcessLookupError):
                syscalls.pidfd_send_signal(handle, after_signal)
                syscalls.pidfd_send_signal(handle, signal.SIGCONT)
        return becomes_readable(handle, timeout)
    finally:
        os.close(handle)
