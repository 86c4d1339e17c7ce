"""The arguments and options that fields become, and turning their words into values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec
from msgspec import Struct

from omabox.actions.fields import NO_MEANING, Field, Meaning, Option, alternatives, field_of
from omabox.actions.meanings import COMMAND, FREE_TEXT, PASSED_ON, SIGNED, Duration
from omabox.errors import UsageError

# What a line gives for each parameter, by its key: a word, a list of words, or True for a switch.
Words = dict[str, Any]

# Every command takes these, after its name or anywhere before it.
BOX = field_of(
    "box",
    Annotated[str | None, Option("The box. Default: $OMABOX, or this session's.", "-b", "--box", metavar="NAME")],
    None,
)
JSON = field_of("as_json", Annotated[bool, Option("Print one JSON document.", "--json")], False)
# A command that has a --timeout of its own has that in place of this one.
TIME_LIMIT = field_of(
    "time_limit",
    Annotated[Duration | None, Option("Give up after this long, and exit with 124. 0 is no limit.", "--timeout")],
    None,
)
SHARED = (BOX, JSON, TIME_LIMIT)


class Parameter(Struct, frozen=True):
    field: Field
    # The field's name, unless the field has a second spelling.
    key: str
    # Empty for an argument.
    flags: tuple[str, ...]
    metavar: str
    is_switch: bool
    repeats: bool
    required: bool
    choices: Mapping[str, Any]

    @property
    def label(self) -> str:
        return self.flags[-1] if self.flags else self.metavar

    @property
    def help(self) -> str:
        default = self.field.default
        if self.is_switch or default in (None, "", [], (), {}):
            return self.field.help
        return f"{self.field.help} [default: {self.field.conversion.show(default)}]"

    def value_of(self, given: Any) -> Any:
        conversion = self.field.conversion
        if self.is_switch:
            return True
        if conversion.repeats:
            return conversion.parse(list(given)) if conversion.parse else list(given)
        return [self._value_of_word(word) for word in given] if self.repeats else self._value_of_word(given)

    def _value_of_word(self, word: str) -> Any:
        conversion = self.field.conversion
        if conversion is not NO_MEANING:
            return self._in_range(conversion.parse(word), word) if conversion.parse else word
        if self.choices:
            if word not in self.choices:
                raise self._invalid(word, f"choose from {', '.join(self.choices)}")
            return self.choices[word]
        if self.field.plain_type is not int:
            return word
        try:
            number = int(word)
        except ValueError:
            raise self._invalid(word, "write a whole number") from None
        return self._in_range(number, word)

    def _in_range(self, value: Any, word: str) -> Any:
        """Return the value, or raise if it is a number outside the field's declared range."""
        if self.field.plain_type not in (int, float):
            return value
        try:
            return msgspec.convert(value, self.field.annotation)
        except msgspec.ValidationError:
            raise self._invalid(word, f"use {_range_of(self.field)}") from None

    def _invalid(self, word: str, hint: str) -> UsageError:
        return UsageError(f"invalid value for {self.label}: {word!r}", hint=hint)


def _range_of(field: Field) -> str:
    """Return a number field's range as a command line writes it, such as "0 to 5m" or "1 or more"."""
    from msgspec import inspect

    kind: Any = inspect.type_info(field.annotation)
    while not isinstance(kind, inspect.IntType | inspect.FloatType):
        kind = kind.type if isinstance(kind, inspect.Metadata) else kind.types[0]
    show = field.conversion.show
    return f"{show(kind.ge)} or more" if kind.le is None else f"{show(kind.ge)} to {show(kind.le)}"


def _parameters_of(field: Field) -> Iterator[Parameter]:
    is_list = get_origin(field.plain_type) in (list, Sequence)
    item_type = alternatives(get_args(field.plain_type)[0])[0] if is_list else field.plain_type
    choices = {str(choice): choice for choice in get_args(item_type)} if get_origin(item_type) is Literal else {}
    metavar = next((meaning.metavar for meaning in field.meanings if meaning.metavar), "|".join(choices))
    for number, spelling in enumerate(field.spellings):
        is_counted = spelling.is_option and item_type is int
        yield Parameter(
            field=field,
            key=f"{field.name}_{number}" if number else field.name,
            flags=field.flags if spelling.is_option else (),
            metavar=spelling.metavar or metavar or ("N" if is_counted else field.name.upper()),
            is_switch=spelling.is_option and field.plain_type is bool,
            repeats=is_list or field.conversion.repeats,
            required=field.required,
            choices=choices,
        )


class Grammar:
    """The parameters of one command."""

    def __init__(self, fields: Iterable[Field]) -> None:
        every = [*fields, BOX, JSON]
        if not any(field.flags == TIME_LIMIT.flags for field in every):
            every.append(TIME_LIMIT)
        self.parameters = [parameter for field in every for parameter in _parameters_of(field)]
        self.arguments = [parameter for parameter in self.parameters if not parameter.flags]
        self.options = {flag: parameter for parameter in self.parameters for flag in parameter.flags}
        self.timeout = self.options["--timeout"]
        self.options_end_at_an_argument = self.has(COMMAND)
        self.takes_dashed_arguments = self.has(SIGNED, FREE_TEXT, PASSED_ON)

    def has(self, *meanings: Meaning) -> bool:
        """Return whether an argument has one of these meanings."""
        return any(meaning in argument.field.meanings for argument in self.arguments for meaning in meanings)

    def values_of(self, words: Words) -> dict[str, Any]:
        """Return the value of each field that the line gives."""
        values: dict[str, Any] = {}
        for parameter in self.parameters:
            if parameter.key in words:
                value = parameter.value_of(words[parameter.key])
                if values.setdefault(parameter.field.name, value) != value:
                    raise UsageError(f"{parameter.label} differs from the argument", hint="give only one of them")
        return values
