"""The part of `Box` that makes calls and runs commands. `omabox run` loads no more than this."""

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from msgspec import Struct

from omabox.actions import commands
from omabox.actions.base import Action, R, Role
from omabox.actions.values import parse_duration
from omabox.api.methods import coerce, coerced
from omabox.box import names, registry
from omabox.box.client import Call, Feed, Line, Listener
from omabox.box.registry import BoxInfo, Record
from omabox.errors import NoSuchBox, OmaboxError, UsageError
from omabox.host.worktree import current_folder
from omabox.link.framing import Kind

Notify = Callable[[str], None]
Command = Sequence[str | os.PathLike[str]]


def warn(note: str) -> None:
    warnings.warn(f"omabox: {note}", stacklevel=2)


class Completed(Struct, frozen=True):
    """A finished command. In `stdout` and `stderr`, bytes that are not UTF-8 are replaced."""

    exit_code: int
    stdout_bytes: bytes
    stderr_bytes: bytes

    @property
    def returncode(self) -> int:
        return self.exit_code

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")


class BoxCore:
    def __init__(self, record: Record, notify: Notify = warn, *, role: Role = "unmarked") -> None:
        self._record, self.role = record, role
        self.notify = notify
        self._spare_lines: list[Line] = []

    @classmethod
    def get(cls, name: str | None = None, *, notify: Notify = warn) -> Self:
        """Attach to a running box."""
        return cls(registry.running(names.chosen(name)), notify)

    def __repr__(self) -> str:
        return f"<Box {self.name}>"

    @property
    def name(self) -> str:
        return self._record.info.name

    @property
    def record(self) -> Record:
        """What the front ends know it by. It is no part of the API."""
        return self._record

    @property
    def info(self) -> BoxInfo:
        record = registry.find(self.name)
        if not record or record.id != self._record.id:
            raise NoSuchBox(f"box {self.name!r} is down", hint="start another")
        return record.info

    def call(self, action: Action[R], listener: Listener | None = None, feed: Feed = None) -> R:
        """Carry out any declared action."""
        coerce(action)

        def hear(kind: int, payload: bytes) -> None:
            if kind == Kind.NOTE:
                self.notify(payload.decode(errors="replace"))
            elif listener:
                listener(kind, payload)

        return Call(self._record, action, hear, feed, role=self.role).result(self._spare_lines)

    def shared_folder(self) -> str | None:
        """The current folder, if the box has it too. Commands start there, and otherwise in the box's HOME."""
        spec = self._record.spec
        same_place = [dest for source, dest in spec["ro_bind"] if source == dest]
        if not (shared := list(filter(None, [self._record.info.repo, *same_place, *spec["overlay"]]))):
            return None
        here = str(current_folder())
        return here if any(f"{here}/".startswith(f"{folder}/") for folder in shared) else None

    def run(
        self,
        argv: Command,
        *,
        input: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        timeout: float | str | None = None,
        check: bool = False,
    ) -> Completed:
        """Run a command to its end. With `check`, a status other than 0 is an error."""
        output = {Kind.DATA: bytearray(), Kind.STDERR: bytearray(), Kind.STARTED: bytearray()}
        action = commands.Run(words_of(argv), dict(env or {}), cwd or self.shared_folder(), coerced("timeout", timeout))
        feed = iter([input.encode() if isinstance(input, str) else input])
        status = self.call(action, lambda kind, data: output[kind].extend(data), feed).exit_code
        completed = Completed(status, bytes(output[Kind.DATA]), bytes(output[Kind.STDERR]))
        if check and status:
            raise OmaboxError(
                f"{action.argv[0]} exited with status {status}",
                hint="see its stderr",
                detail=completed.stderr,
            )
        return completed

    def start(
        self,
        argv: Command,
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        wait: bool = False,
        timeout: float | str = 30.0,
    ) -> commands.Job:
        """Start a command in the background. With `wait`, return once it has drawn and the screen has settled."""
        folder = cwd or self.shared_folder()
        return self.call(commands.StartJob(words_of(argv), dict(env or {}), folder, wait, parse_duration(timeout)))


def words_of(argv: Command) -> list[str]:
    if isinstance(argv, str):
        raise UsageError(f"the command {argv!r} is one string", hint='pass a list, such as ["sh", "-c", LINE]')
    return [os.fspath(word) for word in argv]
