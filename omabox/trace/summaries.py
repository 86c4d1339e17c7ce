"""A step in a few words."""

import shlex

import msgspec

from omabox.actions.catalog import action_named
from omabox.actions.fields import Meaning, fields_of
from omabox.actions.input import KEY_STEPS
from omabox.actions.meanings import COMMAND, SECRET_NAME, TIMEOUT, WORKING_FOLDER
from omabox.trace.format import Step

# Such fields are the same in most steps, and no part of what was done.
LEFT_OUT = {WORKING_FOLDER, TIMEOUT, SECRET_NAME}


def _describe(name: str, value: object, meanings: set[Meaning]) -> str:
    if COMMAND in meanings and isinstance(value, list):
        return shlex.join(map(str, value))
    if KEY_STEPS in meanings and isinstance(value, list):
        return " ".join(step.get("combo") or repr(step.get("text")) for step in value if isinstance(step, dict))
    return f"{name}={msgspec.json.encode(value).decode()}"


def asked(step: Step) -> str:
    action = action_named(step.kind)
    declared = {field.name: set(field.meanings) for field in fields_of(action)} if action else {}
    parts = []
    for name, value in step.fields.items():
        meanings = declared.get(name, set())
        if value != {} and not meanings & LEFT_OUT:
            parts.append(_describe(name, value, meanings))
    return " ".join(parts)


def ending(step: Step) -> str:
    if step.error:
        return f"failed: {step.error.text}"
    if step.ms is None:
        return "unfinished"
    status = step.result.get("exit_code") if isinstance(step.result, dict) else None
    return f"exit {status}" if status else ""


def duration(step: Step) -> str:
    if step.ms is None or step.actor == "system":
        return ""
    return f"{step.ms:.0f} ms" if step.ms < 1000 else f"{step.ms / 1000:.1f} s"
