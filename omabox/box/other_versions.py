"""Explaining what a box cannot do because omabox was upgraded while it ran."""

import re

import omabox
from omabox.box.registry import Record
from omabox.errors import OmaboxError

# A box of an earlier release tells of these only in words, which can no longer change.
UNKNOWN_ACTION = re.compile(r"this box does not know the action '(\w+)'")
UNKNOWN_OPTION = re.compile(r"bad value for (\w+): Object contains unknown field `(\w+)`")
REPLACED_CODE = "internal error: ImportError("
DELETED_CODE = "internal error: ModuleNotFoundError("


def _started_by(record: Record) -> str:
    return f"box {record.info.name!r} was started by omabox {record.version}"


def _how_to_restart(record: Record) -> str:
    """Return the steps to a box of this version with the same files. `down` alone would delete them."""
    name = record.info.name
    save, down, up = f"omabox save SAVE -b {name}", f"omabox down {name}", f"omabox up {name} --from SAVE"
    return f"to start it again with its files, use `{save}`, `{down}` and `{up}`"


def lacks(record: Record, what: str) -> OmaboxError:
    """Return the error for something that is newer than the box."""
    return OmaboxError(f"{_started_by(record)}, which lacks {what}", hint=_how_to_restart(record))


def explain(record: Record, error: OmaboxError) -> OmaboxError:
    """Reword a box's error if the upgrade is its cause, and return it."""
    if record.version == omabox.__version__:
        return error
    hint = _how_to_restart(record)
    if found := UNKNOWN_ACTION.match(error.problem):
        cause = f"which lacks the action {found[1]!r}"
    elif found := UNKNOWN_OPTION.match(error.problem):
        cause = f"which lacks the option {found[2]!r} of {found[1]!r}"
    elif error.problem.startswith((REPLACED_CODE, DELETED_CODE)):
        cause = "and the upgrade has replaced code that it needs for this"
        # A server that has lost the installed code cannot make a save. One in an image has its own copy.
        if error.problem.startswith(DELETED_CODE) and record.info.runtime == "bubblewrap":
            hint = f"copy what you need from {record.folder}/home, and then use `omabox down {record.info.name}`"
    else:
        return error
    error.reword(f"{_started_by(record)}, {cause}", hint, "")
    return error
