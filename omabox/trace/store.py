"""Finding and reading traces, and removing old ones."""

import contextlib
import fcntl
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from omabox.errors import OmaboxError
from omabox.system import folders
from omabox.system.deadlines import stretched
from omabox.trace import format
from omabox.trace.format import Header, Step

# A wait for a file's lock cannot have a deadline, so it is polled.
PENDING_POLL_INTERVAL = 0.01


class Version(msgspec.Struct):
    """The part of a trace's header that can be read whatever its format."""

    format: int
    id: str
    name: str
    created: str
    worktree: str | None = None


@dataclass(frozen=True)
class Trace:
    folder: Path
    about: Version

    def header(self) -> Header:
        if self.about.format > format.FORMAT:
            problem = f"the trace of {self.about.name!r} has format {self.about.format}, from a newer omabox"
            raise OmaboxError(problem, hint="upgrade omabox")
        try:
            return msgspec.json.decode((self.folder / format.HEADER).read_bytes(), type=Header)
        except msgspec.DecodeError as error:
            raise OmaboxError(f"the trace in {self.folder} is damaged: {error}", hint="remove that folder") from None

    def steps(self) -> list[Step]:
        """Return the steps in order. One that is damaged or was dropped leaves a gap in the numbers."""
        self.header()  # Raises if the trace is damaged or too new.
        merged: dict[int, dict[str, Any]] = {}
        for segment in sorted(self.folder.glob("steps-*.jsonl"), key=lambda path: (len(path.name), path.name)):
            for line in (self.file(segment.name) or b"").splitlines():
                with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, KeyError, TypeError):
                    part = msgspec.json.decode(line, type=dict[str, Any])
                    merged.setdefault(part["seq"], {}).update(part)
        steps = []
        for parts in merged.values():
            with contextlib.suppress(msgspec.ValidationError):
                steps.append(msgspec.convert(parts, Step))
        return sorted(steps, key=lambda step: step.seq)

    def await_evidence(self) -> None:
        """Wait, for a few seconds at most, until the keeper has added the last steps' pictures, logs and tree."""
        end = time.monotonic() + format.EVIDENCE_TIMEOUT + stretched(1.0)
        with contextlib.suppress(OSError), open(self.folder / format.PENDING, "rb") as pending:
            while time.monotonic() < end:
                try:
                    # This only tests the lock. Taking it could keep the keeper from doing so.
                    os.lockf(pending.fileno(), os.F_TEST, 0)
                except (BlockingIOError, PermissionError):
                    time.sleep(PENDING_POLL_INTERVAL)
                else:
                    return

    def file(self, name: str) -> bytes | None:
        try:
            return (self.folder / Path(name).name).read_bytes()
        except OSError:
            return None


def all_traces() -> list[Trace]:
    """Return every trace, the newest first."""
    found = []
    for folder in sorted(format.traces_folder().glob("*"), reverse=True):
        with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            found.append(Trace(folder, msgspec.json.decode((folder / format.HEADER).read_bytes(), type=Version)))
    return found


def find(name_or_id: str) -> Trace:
    for trace in all_traces():
        if name_or_id in (trace.about.id, trace.about.name):
            return trace
    raise OmaboxError(f"there is no trace of {name_or_id!r}", hint="see `omabox trace --list`")


def sweep() -> None:
    """Remove the traces that are too old, or beyond the limits on number and size."""
    total = 0
    for count, folder in enumerate(sorted(format.traces_folder().glob("*"), reverse=True), 1):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            files = [entry.stat() for entry in stack.enter_context(os.scandir(folder))]
            total += sum(file.st_size for file in files)
            age = time.time() - max((file.st_mtime for file in files), default=folder.stat().st_mtime)
            if count > format.KEPT_TRACES or total > format.KEPT_BYTES or age > format.KEPT_DAYS * 86400:
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                # This fails for a running box's trace, which is therefore kept.
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                folders.remove_tree(folder)
