"""Hints in each front end's own spelling.

Code writes a hint as for a command line: `omabox browser click TARGET`, or a bare --timeout. This finds the action or
the field that is meant. What a front end does not offer, such as `omabox doctor`, stays as it is.
"""

import json
import re
import shlex
from functools import cache
from typing import Any, Literal

import msgspec

from omabox.actions.base import Action, Effect, Handwritten
from omabox.actions.catalog import every_action
from omabox.actions.fields import fields_of
from omabox.actions.input import KEY_STEPS, Combo
from omabox.actions.meanings import COMMAND
from omabox.box.options import spec
from omabox.errors import OmaboxError, UsageError
from omabox.grammar import plain_lines
from omabox.grammar.parameters import Grammar, Parameter

FrontEnd = Literal["python", "rest", "mcp"]

# A command in backticks, any other text in backticks, or a flag.
MENTION = re.compile(r"`omabox (?:-b \S+ )?(?P<line>[^`]+)`|`[^`]*`|(?<![\w'\"=-])(?P<flag>--[a-z][a-z-]*)")
PLACEHOLDER = re.compile("[A-Z]+")

# The commands that are no actions.
OTHER_COMMANDS: dict[str, dict[FrontEnd, str]] = {
    "down": {"python": "box.down()", "rest": "DELETE /boxes/{name}", "mcp": "box do=restart"},
    "ls": {"python": "Box.ls()", "rest": "GET /boxes", "mcp": "box do=status"},
    "trace": {"python": "box.trace()", "rest": "GET /boxes/{name}/trace", "mcp": "box do=trace"},
    "saves": {"rest": "GET /saves"},
    "saves rm": {"rest": "DELETE /saves/{name}"},
}
# The flags that are no fields.
OTHER_FLAGS: dict[str, dict[FrontEnd, str]] = {
    "--text": {"python": "`box.type`", "rest": "a step of the type `text`", "mcp": "a step of the type `text`"},
    "--force": {"python": "`force`", "rest": "`force`", "mcp": "`force`"},
}


def respell(text: str, front_end: FrontEnd) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found["flag"]:
            return _flag(found["flag"], front_end)
        call = found["line"] and _command(found["line"], front_end)
        return f"`{call}`" if call else found[0]

    return MENTION.sub(replacement, text)


def respell_error(error: OmaboxError, front_end: FrontEnd) -> OmaboxError:
    error.reword(error.problem, respell(error.hint, front_end), error.detail)
    return error


@cache
def _field_names() -> dict[str, str]:
    """Return the name of every field that has an option, by its flags."""
    fields = [field for action in every_action().values() for field in fields_of(action)]
    return {flag: field.name for field in (*spec.option_fields().values(), *fields) for flag in field.flags}


def _flag(flag: str, front_end: FrontEnd) -> str:
    if flag in OTHER_FLAGS:
        return OTHER_FLAGS[flag][front_end]
    return f"`{_field_names()[flag]}`" if flag in _field_names() else flag


@cache
def _actions() -> dict[str, type[Action[Any]]]:
    """Return the action of each command."""
    return {path: action for action in every_action().values() for path in action.names.paths}


def _command(line: str, front_end: FrontEnd) -> str | None:
    try:
        path, words = plain_lines.split_command(shlex.split(line), {"up", *_actions(), *OTHER_COMMANDS})
        if path == "up":
            return _up(words, front_end)
        if path in OTHER_COMMANDS:
            has_options = any(word.startswith("-") for word in words)
            return None if has_options else OTHER_COMMANDS[path].get(front_end)
        return _action(path, words, front_end)
    except (plain_lines.NotPlain, UsageError, ValueError):
        return None


def _given(grammar: Grammar, words: list[str]) -> list[tuple[Parameter, Any]]:
    """Return the parameters that a hint gives, with their values. A placeholder is left as it is."""
    found = plain_lines.parse(grammar, words, whole=False)
    given = []
    for parameter in grammar.parameters:
        if parameter.key in found:
            word = found[parameter.key]
            is_placeholder = isinstance(word, str) and PLACEHOLDER.fullmatch(word)
            given.append((parameter, word if is_placeholder else parameter.value_of(word)))
    return given


def _up(words: list[str], front_end: FrontEnd) -> str | None:
    name = words.pop(0) if words and not words[0].startswith("-") else None
    is_new = "--new" in words
    given = _given(Grammar(spec.option_fields().values()), [word for word in words if word != "--new"])
    values = {parameter.field.name: value for parameter, value in given}
    if front_end == "mcp":
        is_offered = not is_new and all(spec.options()[option].is_portable for option in values)
        return " ".join(["box do=restart", *_pairs(values)]) if is_offered else None
    if is_new:
        values = {"new": True} | values
    if name:
        values = {"name": name} | values
    if front_end == "rest":
        return _request("/boxes", values)
    return f"Box.up({', '.join(f'{key}={_python(value)}' for key, value in values.items())})"


def _action(path: str, words: list[str], front_end: FrontEnd) -> str | None:
    action = _actions()[path]
    preset = action.names.preset(path)
    preset_values = dict(preset.values) if preset else {}
    if action.effect is Effect.PERSON:
        return None
    given = _given(Grammar(fields_of(action)), words)
    if front_end == "python":
        return _method_call(action, preset_values, given)
    values = preset_values
    for parameter, value in given:
        is_steps = KEY_STEPS in parameter.field.meanings
        values[parameter.field.name] = [Combo(combo) for combo in value] if is_steps else value
    if front_end == "rest":
        return _request(f"/boxes/{{name}}/{action.route_name()}", values)
    if not action.names.mcp:
        return None
    tool, verb = action.names.mcp.split()
    has_verbs = sum(each.names.mcp.startswith(f"{tool} ") for each in every_action().values()) > 1
    return " ".join([f"{tool} do={verb}" if has_verbs else tool, *_pairs(values)])


def _method_call(action: type[Action[Any]], preset: dict[str, Any], given: list[tuple[Parameter, Any]]) -> str | None:
    if not action.names.python:
        return None
    arguments = [_python(value) for value in preset.values()]
    for parameter, value in given:
        is_spread = isinstance(action.names.python, Handwritten) and COMMAND not in parameter.field.meanings
        if parameter.flags:
            arguments.append(f"{parameter.field.name}={_python(value)}")
        elif is_spread and isinstance(value, list):
            arguments += map(_python, value)
        else:
            arguments.append(_python(value))
    return f"box.{action.names.python}({', '.join(arguments)})"


def _json(value: object) -> str:
    is_placeholder = isinstance(value, str) and PLACEHOLDER.fullmatch(value)
    return str(value) if is_placeholder else json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def _python(value: object) -> str:
    return str(value) if isinstance(value, bool) else _json(value)


def _pairs(values: dict[str, Any]) -> list[str]:
    return [f"{name}={_json(value)}" for name, value in values.items()]


def _request(route: str, values: dict[str, Any]) -> str:
    body = ", ".join(f'"{name}": {_json(value)}' for name, value in values.items())
    return f"POST {route} {{{body}}}" if body else f"POST {route}"
