"""What a declaration can say about a field, and reading that back.

A field's annotation holds its help text and spelling, as `Argument`, `Option` or `Described`. Its type holds any
`Meaning`, which decides how it is parsed, traced and guarded.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Struct


class Meaning(Struct, eq=False, kw_only=True):
    """Marks a type as a kind of value, such as a duration or a secret."""

    metavar: str = ""
    # Turns a word of a command line into the value, or with `repeats` a list of words.
    parse: Callable[[Any], Any] | None = None
    repeats: bool = False
    # Writes a default as the command line would take it.
    show: Callable[[Any], str] = str
    # Turns the looser forms that `python_type` allows into the value.
    accept: Callable[[Any], Any] | None = None
    python_type: str = ""


class Spelling(Struct, frozen=True):
    """How a command line gives a field. An option with no flags is spelt as the field's name."""

    is_option: bool
    flags: tuple[str, ...] = ()
    metavar: str = ""


def Argument(help: str, metavar: str = "", *, or_option: bool = False) -> Meta:
    """Describe a field that a command line gives by position, or with `or_option` also as an option."""
    spellings = [Spelling(False, (), metavar)]
    if or_option:
        spellings.append(Spelling(True, (), metavar))
    return Meta(description=help, extra={"spellings": spellings})


def Option(help: str, *flags: str, metavar: str = "") -> Meta:
    """Describe a field that a command line gives as an option."""
    return Meta(description=help, extra={"spellings": [Spelling(True, flags, metavar)]})


def Described(help: str) -> Meta:
    """Describe a field that a command line does not give directly."""
    return Meta(description=help)


class Field(Struct, frozen=True):
    name: str
    annotation: Any
    # The type without its annotations, and without None.
    plain_type: Any
    allows_none: bool
    required: bool
    default: Any
    help: str
    spellings: Sequence[Spelling]
    meanings: Sequence[Meaning]

    @property
    def conversion(self) -> Meaning:
        """Return the meaning that says how values of this field are parsed."""
        return next((each for each in self.meanings if each.parse or each.accept), NO_MEANING)

    @property
    def flags(self) -> tuple[str, ...]:
        """Return the flags of the field's option, the short one first. They are empty if it has no option."""
        option = next((spelling for spelling in self.spellings if spelling.is_option), None)
        return (option.flags or ("--" + self.name.replace("_", "-"),)) if option else ()

    def accept(self, value: Any) -> Any:
        """Return a value from Python or MCP, such as "500ms" for a duration, as this field holds it."""
        container = get_origin(self.plain_type)
        if value is None:
            return self.default if container in (list, dict) and not self.required else None
        if self.conversion.accept:
            return self.conversion.accept(value)
        if self.plain_type is bytes and isinstance(value, str):
            return value.encode()
        if container is list and isinstance(value, str | tuple):
            return [value] if isinstance(value, str) else list(value)
        return dict(value) if container is dict and isinstance(value, Mapping) else value


NO_MEANING = Meaning()


def _marks(annotation: Any) -> Iterator[object]:
    """Yield all that is annotated on a type and on the types inside it, the outermost first."""
    yield from getattr(annotation, "__metadata__", ())
    inner = get_args(annotation)
    for part in inner[:1] if get_origin(annotation) is Annotated else inner:
        yield from _marks(part)


def alternatives(annotation: Any) -> list[Any]:
    """Return the types of a union, or the one type, without their annotations."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for part in get_args(annotation) for each in alternatives(part)]
    return [annotation]


def field_of(name: str, annotation: Any, default: Any = msgspec.NODEFAULT) -> Field:
    marks, types = list(_marks(annotation)), alternatives(annotation)
    description = next((mark for mark in marks if isinstance(mark, Meta) and mark.description), Meta())
    return Field(
        name=name,
        annotation=annotation,
        plain_type=next(each for each in types if each is not NoneType),
        allows_none=NoneType in types,
        required=default is msgspec.NODEFAULT,
        default=None if default is msgspec.NODEFAULT else default,
        help=description.description or "",
        spellings=(description.extra or {}).get("spellings", ()),
        meanings=[mark for mark in marks if isinstance(mark, Meaning)],
    )


@cache
def fields_of(declaration: type[Struct]) -> list[Field]:
    found = []
    for field in msgspec.structs.fields(declaration):
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        found.append(field_of(field.name, field.type, default))
    return found


@cache
def names_with(declaration: type[Struct], meaning: Meaning) -> list[str]:
    """Return the names of the fields that have this meaning, in order."""
    return [field.name for field in fields_of(declaration) if meaning in field.meanings]
