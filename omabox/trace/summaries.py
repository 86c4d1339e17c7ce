"""A step in a few words."""

import base64
import shlex

import msgspec

from omabox.actions.catalog import action_named
from omabox.actions.commands import StopJob
from omabox.actions.descriptions import START
from omabox.actions.fields import Field, fields_of
from omabox.actions.input import KEY_STEPS
from omabox.actions.meanings import COMMAND, SECRET, SECRET_NAME, TARGET, TIMEOUT, WORKING_FOLDER
from omabox.actions.people import Drive
from omabox.errors import Refused
from omabox.text.escaping import one_line
from omabox.trace.format import CUT_OFF, Step

# Such fields are the same in most steps, and no part of what was done.
LEFT_OUT = {WORKING_FOLDER, TIMEOUT, SECRET_NAME}
NOT_KEPT = "‹not kept›"  # noqa: RUF001


def _describe(name: str, value: object, field: Field | None, *, lacks_text: bool) -> str:
    meanings = field.meanings if field else ()
    if COMMAND in meanings and isinstance(value, list):
        return shlex.join(map(str, value))
    if KEY_STEPS in meanings and isinstance(value, list):
        return " ".join(_key_step(step, lacks_text=lacks_text) for step in value if isinstance(step, dict))
    if SECRET in meanings and value == "" and lacks_text:
        return f"{name}={NOT_KEPT}"
    if field and field.plain_type is bytes and isinstance(value, str):
        return f"{name}={_content(value)}"
    # A locator's description reads best with no quotes around it.
    if TARGET in meanings and isinstance(value, str) and START.match(value):
        return one_line(value.removeprefix("@") if name == "target" else f"{name}=({value})")
    return f"{name}={msgspec.json.encode(value).decode()}"


def _key_step(step: dict[str, object], *, lacks_text: bool) -> str:
    if step.get("combo"):
        return str(step["combo"])
    return NOT_KEPT if lacks_text and not step.get("text") else repr(step.get("text"))


def _content(encoded: str) -> str:
    """Return bytes, which JSON holds as base64, as text or else as their number."""
    try:
        content = base64.b64decode(encoded, validate=True)
    except ValueError:
        # The trace has only the number of a large field's bytes.
        return f"({encoded})"
    try:
        return msgspec.json.encode(content.decode()).decode()
    except UnicodeDecodeError:
        return f"({len(content)} bytes)"


def asked(step: Step) -> str:
    action = action_named(step.kind)
    declared = {field.name: field for field in fields_of(action)} if action else {}
    # A text is kept only once the box has said that it did not go into a password field.
    lacks_text = step.ms is None or bool(step.error and step.unrepeatable)
    parts = []
    for name, value in step.fields.items():
        field = declared.get(name)
        if value != {} and not (field and LEFT_OUT.intersection(field.meanings)):
            parts.append(_describe(name, value, field, lacks_text=lacks_text))
    return " ".join(parts)


def _exit_status(step: Step) -> object:
    return step.result_fields.get("exit_code")


def _is_a_finished_drive(step: Step) -> bool:
    """Return whether a person has let go of the box. Their input streams until then, so it always ends in an error."""
    return step.kind == Drive.action_name and bool(step.error and step.error.kind in (CUT_OFF, Refused.__name__))


def has_failed(step: Step) -> bool:
    """Return whether something went wrong. A step whose caller left, or that has not ended, is no failure."""
    if step.error:
        return step.error.kind != CUT_OFF and not _is_a_finished_drive(step)
    if step.actor == "system":
        return step.kind == "died"
    return bool(_exit_status(step)) and step.kind != StopJob.action_name


def ending(step: Step) -> str:
    """Return how a step ended, which is empty if it went as it should."""
    if _is_a_finished_drive(step):
        return ""
    if step.error and step.error.kind == CUT_OFF:
        return "cut off"
    if step.error:
        # Of a person's error, only the kind is kept.
        return f"failed: {step.error.text or step.error.kind}"
    if step.ms is None:
        return "unfinished"
    return f"exit {_exit_status(step)}" if _exit_status(step) and has_failed(step) else ""


def duration(step: Step) -> str:
    if step.ms is None or step.actor == "system":
        return ""
    return f"{step.ms:.0f} ms" if step.ms < 1000 else f"{step.ms / 1000:.1f} s"
