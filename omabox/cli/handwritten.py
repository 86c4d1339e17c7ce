"""Declaring a command that has work of its own to do. Its parameters are annotated as an action's fields are."""

import inspect
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Annotated, Any, TypeVar

import msgspec

from omabox.actions.fields import Field, Meaning, Option, field_of, fields_of
from omabox.actions.meanings import HostPathToWrite
from omabox.actions.reports import Report
from omabox.cli.invocation import Invocation
from omabox.grammar.parameters import Grammar
from omabox.grammar.reach import UNDECLARED, Reach

Function = TypeVar("Function", bound=Callable[..., Report])

# A parameter of this type stands for all the options of `up`, and is given those that the line has.
UpOptions = Annotated[dict[str, Any], Meaning()]
OutputFile = Annotated[HostPathToWrite | None, Option("Write it there.", "-o", "--output", metavar="FILE")]


class HandwrittenCommand:
    """A function whose first parameter is the Invocation. One whose type is a Struct stands for its fields."""

    def __init__(self, path: str, function: Callable[..., Report], reach: Reach) -> None:
        self.path, self.function, self.reach = path, function, reach
        self.help = inspect.getdoc(function) or ""

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())[1:]

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(field for parameter in self._parameters for field in self._fields(parameter))

    def _fields(self, parameter: inspect.Parameter) -> list[Field]:
        """Return a parameter's fields. An option of `up` gives way to the command's own of the same name."""
        if parameter.annotation is not UpOptions:
            return list(_fields(parameter))
        own = {field.name for other in self._parameters if other is not parameter for field in _fields(other)}
        return [field for field in _fields(parameter) if field.name not in own]

    def run(self, call: Invocation, values: dict[str, Any]) -> Report:
        arguments: dict[str, Any] = {}
        for parameter in self._parameters:
            given = {field.name: values[field.name] for field in self._fields(parameter) if field.name in values}
            if parameter.annotation is UpOptions:
                arguments[parameter.name] = given
            elif _is_struct(parameter.annotation):
                arguments[parameter.name] = parameter.annotation(**given)
            else:
                arguments |= given
        return self.function(call, **arguments)


def _is_struct(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def _fields(parameter: inspect.Parameter) -> Iterator[Field]:
    if parameter.annotation is UpOptions:
        from omabox.box.options.spec import option_fields

        yield from option_fields().values()
    elif _is_struct(parameter.annotation):
        yield from (field for field in fields_of(parameter.annotation) if field.spellings)
    else:
        default = msgspec.NODEFAULT if parameter.default is parameter.empty else parameter.default
        yield field_of(parameter.name, parameter.annotation, default)


# Each command adds itself as its module is imported.
LOADED: dict[str, HandwrittenCommand] = {}


def command(path: str, reach: Reach = UNDECLARED) -> Callable[[Function], Function]:
    """Declare a command. Unless `reach` says otherwise, the guard holds an agent's call of it for approval."""

    def register(function: Function) -> Function:
        LOADED[path] = HandwrittenCommand(path, function, reach)
        return function

    return register
