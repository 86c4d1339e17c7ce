"""Taking the secrets out of an action for its trace, and putting them back for a fork."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, get_origin

import msgspec
from msgspec import Struct

from omabox.actions.fields import fields_of, names_with
from omabox.actions.meanings import SECRET, SECRET_NAME, secret_name
from omabox.errors import OmaboxError
from omabox.text.secret_names import is_secret_name
from omabox.trace.redaction import Redactor

PLACEHOLDER = re.compile("‹secret:([^›]+)›")  # noqa: RUF001
# A variable's value is looked for elsewhere only if it is this long, or its name is a secret's.
SHORTEST_VARIABLE, SHORTEST = 8, 4
LONGEST_SEARCHED, MOST_KNOWN, MOST_WATCHED = 10_000, 500, 10_000
LONGEST_TEXT, MOST_ITEMS = 2000, 50


def placeholder(name: str) -> str:
    return f"‹secret:{name}›"  # noqa: RUF001


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, bytes):
        return change(value.decode(errors="surrogateescape")).encode(errors="surrogateescape")
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, Struct):
        # A secret's name, or one of a few set words, is never a secret.
        free = {
            field.name: getattr(value, field.name)
            for field in fields_of(type(value))
            if SECRET_NAME not in field.meanings and get_origin(field.plain_type) is not Literal
        }
        return msgspec.structs.replace(value, **_with_texts(free, change))
    return value


def revealed(action: Any, secrets: Mapping[str, str]) -> Any:
    def value_of(found: re.Match[str]) -> str:
        if found[1] not in secrets:
            raise OmaboxError(f"it needs the secret {found[1]}", hint=f"export it, and fork with --pass {found[1]}")
        return secrets[found[1]]

    return _with_texts(action, lambda text: PLACEHOLDER.sub(value_of, text))


class Secrets:
    """The secrets that have passed through one box."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}
        self._redactor = Redactor()
        self._watched: dict[str, str] = {}

    def learn(self, name: str, value: str | bytes) -> None:
        text = value if isinstance(value, str) else value.decode(errors="replace")
        if SHORTEST <= len(text) <= LONGEST_SEARCHED and text not in self._names and len(self._names) < MOST_KNOWN:
            self._names[text] = name
            self._redactor.keep(text)

    def watch_for(self, names: Mapping[str, str]) -> None:
        """Take a name for each of many values, and learn a value only once it turns up, since learning is slow."""
        self._watched |= {value: name for value, name in names.items() if len(value) <= LONGEST_SEARCHED}
        if len(self._watched) > MOST_WATCHED:
            self._watched = dict(list(self._watched.items())[-MOST_WATCHED:])

    def _learn_from(self, text: str) -> str:
        """Learn the watched values that the text holds, and return the text."""
        for value, name in self._watched.items():
            if value in text:
                self.learn(name, value)
        return text

    def of_variables(self, env: Mapping[str, str]) -> dict[str, str]:
        for name, value in env.items():
            if len(value) >= SHORTEST_VARIABLE or is_secret_name(name):
                self.learn(name, value)
        return {name: placeholder(name) for name in env}

    def concealed(self, action: Any) -> Any:
        """Return the action with a placeholder for each secret that it declares, and for each that is known."""
        action = self._declared_removed(action)
        if self._watched:
            _with_texts(action, self._learn_from)
        if not self._names:
            return action
        known = re.compile("|".join([PLACEHOLDER.pattern, *map(re.escape, sorted(self._names, key=len, reverse=True))]))
        return _with_texts(action, lambda text: known.sub(self._placeholder_for, text))

    def _placeholder_for(self, found: re.Match[str]) -> str:
        return found[0] if found[1] else placeholder(self._names[found[0]])

    def _declared_removed(self, part: Any) -> Any:
        if isinstance(part, list):
            return list(map(self._declared_removed, part))
        if not isinstance(part, Struct):
            return part
        fields = {name: self._declared_removed(item) for name, item in msgspec.structs.asdict(part).items()}
        for field in names_with(type(part), SECRET):
            held = fields[field]
            if isinstance(held, dict):
                fields[field] = self.of_variables(held)
            elif held is not None and (name := secret_name(part)):
                self.learn(name, held)
                fields[field] = placeholder(name).encode() if isinstance(held, bytes) else placeholder(name)
        return msgspec.structs.replace(part, **fields)

    def as_bytes(self) -> Iterator[bytes]:
        return (text.encode(errors="replace") for text in self._names | self._watched)

    def masked(self, text: str) -> str:
        return str(self._redactor.masked(self._learn_from(text)))

    def brief(self, value: Any) -> Any:
        """Return a value for people to read: plain data, cut short, with no secret and no bytes."""
        if isinstance(value, str):
            masked = self.masked(value[: LONGEST_TEXT + LONGEST_SEARCHED])
            return masked if len(masked) <= LONGEST_TEXT else f"{masked[:LONGEST_TEXT]}…"
        if isinstance(value, bytes):
            return f"{len(value)} bytes"
        if isinstance(value, list | tuple):
            items = [self.brief(item) for item in value[:MOST_ITEMS]]
            return [*items, "…"] if len(value) > MOST_ITEMS else items
        if isinstance(value, Struct):
            value = dict(zip(value.__struct_encode_fields__, msgspec.structs.astuple(value), strict=True))
            # A snapshot's text says the same.
            value.pop("elements", None)
        if isinstance(value, dict):
            return {self.brief(str(key)): self.brief(value[key]) for key in list(value)[:MOST_ITEMS]}
        return value
