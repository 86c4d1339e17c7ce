"""A trace is a folder: `trace.json`, lines of JSON in `steps-N.jsonl`, and the frames and inputs that those name.

A step is written when it begins and again when it ends, and its lines are merged by `seq`.
"""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from omabox.system import folders

FORMAT = 1
HEADER = "trace.json"
MEGABYTE = 1024 * 1024
# Steps are written in files of this size, of which the first and the last two are kept.
LARGEST_SEGMENT = 8 * MEGABYTE
MOST_FRAME_BYTES = MOST_INPUT_BYTES = 64 * MEGABYTE
KEPT_DAYS, KEPT_TRACES, KEPT_BYTES = 14, 100, 1024 * MEGABYTE

Actor = Literal["agent", "person", "system"]


class Header(Struct):
    format: int
    id: str
    name: str
    created: str
    worktree: str | None
    throwaway: bool
    # The options of `up`.
    options: dict[str, Any]
    # Tells whether the save that it started from is still the same.
    save_mark: str | None = None


class Problem(Struct):
    kind: str
    text: str


class Step(Struct, omit_defaults=True):
    seq: int
    time: str
    actor: Actor
    kind: str
    fields: dict[str, Any] = {}
    # None if it has not ended, or never did.
    ms: float | None = None
    result: Any = None
    error: Problem | None = None
    # The start of what a command printed.
    output: str = ""
    # Files in the trace's folder: a picture, what streamed in, and fields too long for a line.
    frame: str | None = None
    input: str | None = None
    all_fields: str | None = None
    # For a fork: the windows that were open, names for refs and addresses, and why it cannot be done again.
    windows: list[str] = []
    stand_ins: dict[str, str] = {}
    unrepeatable: str | None = None
    # For a test: by ref, a target that describes the same element.
    names: dict[str, str] = {}
    # For a command: its pid, and the `seq` of the last step that began while it ran.
    pid: int | None = None
    outlasted: int | None = None


def traces_folder() -> Path:
    return folders.state() / "traces"
