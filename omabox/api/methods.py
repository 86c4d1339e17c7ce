"""Making a method of an action's declaration, so that the two cannot differ."""

from collections.abc import Callable
from functools import cache
from typing import Any, Concatenate, ParamSpec, Protocol

from omabox.actions.base import Action, R
from omabox.actions.values import Region, parse_duration, parse_region

P = ParamSpec("P")


class Calls(Protocol):
    def call(self, action: Action[R]) -> R: ...


def coerced(name: str, value: Any) -> Any:
    """Durations and regions may be written as on the command line, bytes as text, and a list of one as that."""
    if isinstance(value, str) and name in ("timeout", "quiet", "seconds", "region"):
        return parse_region(value) if name == "region" else parse_duration(value)
    if isinstance(value, str) and name in ("options", "keys", "files", "path"):
        return [value]
    if name == "secret" and isinstance(value, bool):
        return "SECRET" * value
    return Region(*value) if name == "region" and isinstance(value, tuple) else value


@cache
def _fields_of_bytes(action: type) -> list[str]:
    return [name for name, kind in getattr(action, "__annotations__", {}).items() if "bytes" in str(kind)]


def coerce(action: Action[Any]) -> None:
    for name in _fields_of_bytes(type(action)):
        if isinstance(value := getattr(action, name), str):
            setattr(action, name, value.encode())
    for name in action.__struct_fields__:
        setattr(action, name, coerced(name, getattr(action, name)))


def method_for(action: Callable[P, Action[R]]) -> Callable[Concatenate[Calls, P], R]:
    """A method with the action's own parameters, result and description."""

    def method(owner: Calls, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return owner.call(action(*args, **kwargs))

    method.__doc__ = action.__doc__
    return method
