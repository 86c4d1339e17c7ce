"""The record of what left the guards: commands on the real desktop, answers to held ones, and stops."""

import contextlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from omabox.actions.values import utc_text
from omabox.guard.guarded_commands import printable
from omabox.host.caller import agent_session
from omabox.host.worktree import current_folder
from omabox.system import folders

# The log is rotated at this size, and one older file is kept.
MAX_LOG_BYTES = 4 * 1024 * 1024


class Event(Struct):
    time: str
    kind: str
    command: str
    detail: str
    cwd: str
    session: str | None
    format: int = 1


def _files() -> tuple[Path, Path]:
    return folders.state() / "guard-log.old.jsonl", folders.state() / "guard-log.jsonl"


def record(kind: str, command: str = "", detail: str = "") -> None:
    older, newer = _files()
    newer.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        if newer.stat().st_size > MAX_LOG_BYTES:
            newer.replace(older)
    now = utc_text()
    event = Event(now, kind, printable(command), printable(detail), printable(str(current_folder())), agent_session())
    with open(os.open(newer, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "wb", buffering=0) as file:
        file.write(msgspec.json.encode(event) + b"\n")


def events() -> list[Event]:
    found = []
    for path in filter(Path.exists, _files()):
        for line in path.read_bytes().splitlines():
            # A full disk may have cut a line short.
            with contextlib.suppress(msgspec.DecodeError):
                found.append(msgspec.json.decode(line, type=Event))
    return found
