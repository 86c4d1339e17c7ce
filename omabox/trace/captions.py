"""A step as one plain line for a video, such as `Click "Save"`. It follows from the action's declaration."""

import contextlib
import re
import shlex
from typing import Any, Literal, NamedTuple, get_origin

import msgspec

from omabox.actions import meanings
from omabox.actions.base import Action
from omabox.actions.catalog import action_named
from omabox.actions.descriptions import Description
from omabox.actions.fields import Field, fields_of
from omabox.actions.input import KEY_STEPS
from omabox.errors import UsageError
from omabox.text.escaping import one_line
from omabox.trace.format import Step

LONGEST_CAPTION, LONGEST_VALUE = 160, 60
SHORTEST_READING, LONGEST_READING, CHARACTERS_A_SECOND = 1.5, 4.0, 20
# These say how a step is carried out, and not what it does.
LEFT_OUT = {
    *(meanings.WORKING_FOLDER, meanings.TIMEOUT, meanings.SECRET_NAME),
    *(meanings.AWAITS_EFFECT, meanings.IMAGE_FORMAT),
}
# Stand-ins, such as `@e12=button 2/3 Delete` for a ref and `class:^org\.gnome\.Meld$` for a window's address.
NAMED_REF = re.compile(r"@e\d+=(?P<role>\w+) \d+/\d+ (?P<name>.*)", re.DOTALL)
EXACT_WINDOW = re.compile(r"(?:class|title):\^(?P<name>.*)\$", re.DOTALL)


class Caption(NamedTuple):
    number: int
    text: str
    has_failed: bool

    @property
    def reading_time(self) -> float:
        return min(max(len(self.text) / CHARACTERS_A_SECOND, SHORTEST_READING), LONGEST_READING)


def is_worth_showing(step: Step) -> bool:
    """Return whether the step is an agent's that changes something or waits for a change."""
    declared = action_named(step.kind)
    if step.actor != "agent" or not declared:
        return False
    try:
        action: Action[Any] = msgspec.convert(step.fields, declared)
    except msgspec.ValidationError:
        # The trace has cut its fields short.
        return declared.effect.may_be_replayed
    return action.is_replayed()


def caption_of(step: Step) -> Caption:
    declared = action_named(step.kind)
    assert declared
    text = _sentence(declared, step)
    exit_code = step.result_fields.get("exit_code")
    if step.error:
        text = f"Failed: {text}"
    elif exit_code:
        text = f"Failed with exit code {exit_code}: {text}"
    return Caption(step.seq, _shortened(one_line(text), LONGEST_CAPTION), bool(step.error or exit_code))


def _sentence(declared: type[Action[Any]], step: Step) -> str:
    given = [field for field in fields_of(declared) if _is_shown(field, step)]
    arguments = [field for field in given if _is_argument(field)]
    options = [field for field in given if not _is_argument(field)]
    if arguments and KEY_STEPS in arguments[0].meanings:
        words = [_key_steps(step.fields[arguments[0].name], step)]
    else:
        verb = _preset(declared, step) or _verb(declared, has_object=bool(arguments))
        words = [verb, *_argument_words(arguments, step)]
    for place in [field for field in options if _is_place(field)]:
        words += ["in", _value(place, step)]
    if details := [_detail(field, step) for field in options if not _is_place(field)]:
        words.append(f"({', '.join(details)})")
    sentence = " ".join(words)
    return sentence[:1].upper() + sentence[1:]


def _is_shown(field: Field, step: Step) -> bool:
    value = step.fields.get(field.name)
    if value is None or value == field.default or LEFT_OUT.intersection(field.meanings):
        return False
    if not field.spellings and field.plain_type is bool:
        # The command's name says it, as in `pointer down`.
        return False
    return _is_argument(field) or meanings.SECRET not in field.meanings


def _is_argument(field: Field) -> bool:
    return any(not spelling.is_option for spelling in field.spellings)


def _is_place(field: Field) -> bool:
    return meanings.TARGET in field.meanings or meanings.WINDOW in field.meanings


def _preset(declared: type[Action[Any]], step: Step) -> str | None:
    """Return the command, such as `pointer down`, that stands for the action with the step's values."""
    for preset in filter(None, map(declared.names.preset, declared.names.paths)):
        if preset.values.items() <= step.fields.items():
            return preset.command
    return None


def _verb(declared: type[Action[Any]], *, has_object: bool) -> str:
    """Return the action's name as words, such as "close window"."""
    name = declared.action_name
    if has_object:
        # A viewer can see whether the object is on a page or in an app.
        name = re.sub(r"^(browser|widget)_", "", name)
        name = re.sub(r"^wait", "wait_for", name)
    elif name.startswith("wait_"):
        # Its help says what it waits for.
        return re.split(r"[.,:;]", declared.__doc__ or name)[0]
    return name.replace("_", " ")


def _argument_words(arguments: list[Field], step: Step) -> list[str]:
    words: list[str] = []
    previous: Field | None = None
    for field in arguments:
        value = _value(field, step)
        if meanings.PIXEL_Y in field.meanings and words:
            words[-1] += f",{value}"
        elif meanings.PIXEL_X in field.meanings:
            words += ["to" if previous else "at", value]
        elif meanings.TARGET in field.meanings and previous:
            words += ["to", value]
        elif previous and (meanings.FREE_TEXT in field.meanings or meanings.SECRET in field.meanings):
            words[-1] += ":"
            words.append(value)
        elif previous and _is_set_word(field):
            words.append(f"({value})")
        else:
            words.append(value)
        previous = field
    return words


def _is_set_word(field: Field) -> bool:
    return get_origin(field.plain_type) is Literal


def _detail(field: Field, step: Step) -> str:
    label = field.name.replace("_", " ")
    if step.fields[field.name] is True:
        return label
    if meanings.MODIFIERS in field.meanings:
        return f"with {step.fields[field.name]}"
    return f"{label} {_value(field, step)}"


def _value(field: Field, step: Step) -> str:
    value = step.fields[field.name]
    if isinstance(value, list) and {meanings.COMMAND, meanings.PASSED_ON}.intersection(field.meanings):
        return shlex.join(map(str, value))
    if isinstance(value, str) and _is_place(field):
        return _name_of(step.stand_ins.get(value, value))
    if isinstance(value, str) and meanings.SECRET in field.meanings:
        return _typed(value, step)
    if isinstance(value, int | float) and meanings.DURATION in field.meanings:
        return meanings.DURATION.show(value)
    if _is_set_word(field):
        return str(value)
    return _plain(value)


def _plain(value: object) -> str:
    if isinstance(value, str):
        return f'"{_shortened(value, LONGEST_VALUE)}"'
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, dict):
        return " ".join(f"{key}={_plain(item)}" for key, item in value.items())
    return msgspec.json.encode(value).decode()


def _name_of(target: str) -> str:
    if ref := NAMED_REF.fullmatch(target):
        return _plain(ref["name"]) if ref["name"] else f"the {ref['role']}"
    with contextlib.suppress(UsageError):
        if described := Description.parse(target):
            words = described.name or described.text or described.id
            return _plain(words) if words else f"the {described.role}"
    if window := EXACT_WINDOW.fullmatch(target):
        return _plain(re.sub(r"\\(\W)", r"\1", window["name"]))
    return _plain(target)


def _typed(text: str, step: Step) -> str:
    """Quote typed text. The trace has none until it is known not to be a password, which a failure may leave open."""
    is_withheld = not text and (step.ms is None or step.error)
    return "…" if is_withheld else _plain(text)


def _key_steps(key_steps: list[Any], step: Step) -> str:
    phrases: list[str] = []
    follows_a_key = False
    for each in key_steps:
        if isinstance(each, dict) and "combo" in each:
            phrases.append(each["combo"] if follows_a_key else f"press {each['combo']}")
            follows_a_key = True
        elif isinstance(each, dict):
            phrases.append(f"type {_typed(each.get('text', ''), step)}")
            follows_a_key = False
    return ", ".join(phrases) or "press keys"


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"
