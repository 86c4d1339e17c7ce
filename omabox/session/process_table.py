"""The box's processes, as /proc lists them."""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    pid: int
    name: str
    is_zombie: bool
    parent: int
    session: int
    # The page faults of the children that it has waited for.
    faults_of_children: int
    resident_pages: int


def read_process(pid: int) -> Process | None:
    try:
        start, _, rest = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")
    except OSError:
        return None
    name, fields = start.partition(b"(")[2].decode(errors="replace"), rest.split()
    return Process(pid, name, fields[0] == b"Z", int(fields[1]), int(fields[3]), int(fields[8]), int(fields[21]))


def all_pids() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdecimal()]


def living_processes() -> list[Process]:
    return [process for process in map(read_process, all_pids()) if process and not process.is_zombie]


def read_threads(pid: int, file_name: str) -> list[bytes]:
    """Return that file of each of the process's threads. A thread that ends meanwhile is left out."""
    contents = []
    for thread in _names_in(f"/proc/{pid}/task"):
        with contextlib.suppress(OSError):
            contents.append(Path(f"/proc/{pid}/task/{thread}/{file_name}").read_bytes())
    return contents


def open_files(pid: int) -> dict[int, str]:
    """Return what the process has open, by descriptor. A file that it closes meanwhile is left out."""
    files = {}
    for descriptor in _names_in(f"/proc/{pid}/fd"):
        with contextlib.suppress(OSError):
            files[int(descriptor)] = os.readlink(f"/proc/{pid}/fd/{descriptor}")
    return files


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def has_variable(pid: int, name: str, value: str) -> bool:
    try:
        return f"{name}={value}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError:
        return False


def family_of(sessions: Collection[int], processes: Collection[Process]) -> set[int]:
    """Return the processes in these sessions, and all their descendants. A session's id is its leader's pid."""
    family = {process.pid for process in processes if process.session in sessions}
    while children := {process.pid for process in processes if process.parent in family} - family:
        family |= children
    return family
