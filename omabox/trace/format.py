"""A trace is a folder: `trace.json`, lines of JSON in `steps-N.jsonl`, and the frames and inputs that those name.

A step is written when it begins, when it ends and as its evidence arrives, and its lines are merged by `seq`.
`pictures.py` describes the files of pictures. A reader ignores the fields and files that it does not know.
"""

from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from omabox.actions.evidence import ButtonPlace, LogEnd, Tree
from omabox.system import folders
from omabox.system.deadlines import stretched

FORMAT = 1
HEADER = "trace.json"
# The keeper holds a lock on this file while a step's pictures, logs or tree are on their way.
PENDING = "pending"
EVIDENCE_TIMEOUT = stretched(3.0)
MEGABYTE = 1024 * 1024
# Steps are written in files of this size, of which the first and the last two are kept.
LARGEST_SEGMENT = 8 * MEGABYTE
MOST_FRAME_BYTES = MOST_INPUT_BYTES = 64 * MEGABYTE
LARGEST_PICTURE_FILE, MOST_PICTURES_IN_FILE = 4 * MEGABYTE, 100
KEPT_DAYS, KEPT_TRACES, KEPT_BYTES = 14, 100, 1024 * MEGABYTE

# The kind of error of a step whose caller left, or whose box ended.
CUT_OFF = "CutOff"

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


class Problem(Struct, omit_defaults=True):
    kind: str
    text: str
    hint: str = ""
    # Such as near matches, a program's last lines or the list of windows.
    detail: str = ""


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
    # The start and the end of what a command printed.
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
    # What the caller was told besides, such as that a job had crashed.
    notes: list[str] = []
    # The numbers of the pictures before and after it, and whether one was left out since it might show a secret.
    before: int | None = None
    after: int | None = None
    pictures_withheld: bool = False
    buttons: list[ButtonPlace] = []
    # At a failure: the ends of the apps' logs, and the page's or the widgets' tree.
    logs: list[LogEnd] = []
    tree: Tree | None = None

    @property
    def result_fields(self) -> dict[str, Any]:
        """The fields of the result. There are none if it is missing, or is a list or a plain value."""
        return self.result if isinstance(self.result, dict) else {}


def traces_folder() -> Path:
    return folders.state() / "traces"
