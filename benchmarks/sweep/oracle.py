"""What a program itself says happened, from the reader and the witness that run beside it in the box."""

import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from omabox import Box

SOURCES = Path(__file__).parent
READER, WITNESS, LOG = "/tmp/sweep-reader.py", "/tmp/sweep-witness.so", "/tmp/sweep-witness.log"
# What a program needs in its environment to be witnessed.
ENVIRONMENT = {"LD_PRELOAD": WITNESS, "SWEEP_WITNESS_LOG": LOG}


class Object(Struct, frozen=True):
    """An object of a program's accessible tree."""

    path: str
    parent: str | None
    role: int
    name: str
    extents: tuple[int, int, int, int]
    is_showing: bool

    def contains(self, x: int, y: int) -> bool:
        left, top, width, height = self.extents
        return left <= x < left + width and top <= y < top + height


class State(Struct, frozen=True):
    flags: frozenset[str]
    text: str | None = None
    # Of a password, this is all that can be read.
    length: int | None = None
    number: float | None = None
    lowest: float | None = None
    highest: float | None = None
    # The texts that a drop-down shows.
    choice: tuple[str, ...] = ()

    def __str__(self) -> str:
        values = [repr(value) for value in (self.text, self.number, self.choice or None) if value is not None]
        return " ".join([*values, *(f"[{flag}]" for flag in sorted(self.flags))])

    @property
    def content(self) -> tuple[object, ...]:
        """Return what a user has set, which leaves out the focus."""
        return self.flags & {"checked", "selected", "mixed"}, self.text, self.length, self.number


class Reading(Struct):
    states: dict[str, State]
    # The witness's lines.
    log: list[str]


class Survey(Struct):
    app: str
    objects: list[Object]


@dataclass(frozen=True)
class Event:
    kind: str
    path: str
    x: int
    y: int


def install(box: Box) -> None:
    """Compile the witness, and put it and the reader into the box."""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "witness.so")
        subprocess.run(["gcc", "-shared", "-fPIC", "-Wall", "-o", library, SOURCES / "witness.c"], check=True)
        box.run(["dd", f"of={WITNESS}"], input=library.read_bytes(), check=True)
    box.run(["dd", f"of={READER}"], input=(SOURCES / "reader.py").read_bytes(), check=True)


def events_between(before: Reading, after: Reading) -> list[Event]:
    lines = [line.split() for line in after.log[len(before.log) :]]
    return [Event(kind, path, int(x), int(y)) for kind, path, x, y in lines]


class Oracle:
    """Reads the page that one running program has on show."""

    def __init__(self, box: Box, pid: int) -> None:
        self._box = box
        survey = msgspec.json.decode(self._ask(do="survey", pid=pid), type=Survey)
        self._app = survey.app
        self.objects = {each.path: each for each in survey.objects}

    def _ask(self, **request: object) -> bytes:
        command = ["/usr/bin/python3", "-W", "ignore", READER]
        return self._box.run(command, input=msgspec.json.encode(request), check=True).stdout_bytes

    def read(self, paths: list[str], target: str) -> Reading:
        roles = {path: self.objects[path].role for path in paths}
        return msgspec.json.decode(
            self._ask(do="read", app=self._app, roles=roles, target=target, log=LOG), type=Reading
        )

    def write(self, path: str, value: str | float) -> None:
        """Set a text or a number without omabox, to learn whether the program takes it at all."""
        self._ask(do="write", app=self._app, path=path, value=value)

    def act(self, path: str) -> bool:
        """Carry out a control's own first action without omabox. Return whether it has one."""
        return msgspec.json.decode(self._ask(do="act", app=self._app, path=path), type=bool)

    def lineage(self, path: str | None) -> Iterator[str]:
        """Yield a path, and then those of the object's ancestors."""
        while path in self.objects:
            yield path
            path = self.objects[path].parent
