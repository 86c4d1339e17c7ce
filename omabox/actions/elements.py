"""What pages and native apps share: the snapshot, and how a target is named."""

import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import TARGET, SomeText, Timeout
from omabox.actions.reports import TextResult
from omabox.actions.values import Region
from omabox.errors import UsageError

# How long an action waits for its target to be able to take it.
TARGET_TIMEOUT = 5.0
DEFAULT_LINES, MOST_LINES = 1000, 50_000
LONGEST_FILL = 1_000_000

Target = Annotated[str, Meta(min_length=1, max_length=2000), TARGET]
NarrowedTarget = Annotated[
    str, Meta(max_length=2000), TARGET, Argument("A ref such as @e12, or a name. With --id or --role it may be empty.")
]
Label = Annotated[str, Meta(min_length=1, max_length=2000)]
TargetTimeout = Annotated[Timeout, Option("Wait this long for the target.")]
RoleOption = Annotated[str | None, Option("Only a target of this role.")]
Within = Annotated[Target | None, Option("Only this target and what is in it.", metavar="TARGET")]
Interactive = Annotated[bool, Option("Only what takes input.", "-i", "--interactive")]
Changed = Annotated[bool, Option("Only what differs from the last snapshot.")]
Find = Annotated[
    SomeText | None, Option("Only what holds this text, in any case, with its row and ancestors.", metavar="TEXT")
]
Limit = Annotated[int, Meta(ge=1, le=MOST_LINES), Option("Cut it at this many lines.")]
TargetWithin = Annotated[Target | None, Option("Only a target in this one, or in its row.", metavar="TARGET")]
Nth = Annotated[Annotated[int, Meta(ge=0)] | None, Option("Of several matches, this one, from 0.")]
Off = Annotated[bool, Option("Turn it off.")]

# These could end a line, or reorder it on a terminal.
UNSEEN = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def check_target(target: str | None, role: str | None, id: str | None) -> None:
    if target == "" and not (id or role):
        raise UsageError("no target is given", hint="give a name or a ref, or else --id or --role")


def quoted(text: str) -> str:
    """Quote a page's or an app's text, so that it cannot pass for anything else."""
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(text).decode())


def showing(line: str | None) -> str:
    """Describe the line on which an expected text was found, if there is one."""
    return f"shows {quoted(line)}" if line else ""


class Element(Struct, frozen=True):
    depth: int
    role: str
    name: str
    value: str | None = None
    states: tuple[str, ...] = ()
    ref: str | None = None
    # In a snapshot of changes.
    change: Literal["added", "removed"] | None = None
    # Where a widget is on show, in pixels of its screen's screenshot.
    rect: Region | None = None
    # For an element of a page that has no name: what its markup suggests, such as "trash". It works as a name.
    hint: str | None = None

    def __str__(self) -> str:
        line = f"{self.role} {quoted(self.name)}" if self.name else self.role
        if self.hint:
            line += f" hint={quoted(self.hint)}"
        if self.value:
            line += f" value={quoted(self.value)}"
        for state in self.states:
            line += f" [{state}]"
        return f"{line} {self.ref}" if self.ref else line


class Snapshot(TextResult):
    # One element a line, indented by depth.
    text: str
    elements: list[Element]
    truncated: bool = False

    def __str__(self) -> str:
        return self.text
