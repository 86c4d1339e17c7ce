"""A target that says more than a name, in one text: `@role=button name=Remove within="@id=cart"`."""

import re

import msgspec
from msgspec import Struct

from omabox.actions.elements import quoted
from omabox.errors import UsageError

KEYS = "name|role|text|id|nth|within"
PAIR = re.compile(rf'({KEYS})=("(?:[^"\\]|\\.)*"|[^\s"]+)')
START = re.compile(rf"@(?:{KEYS})=")
WHOLE = re.compile(rf"@{PAIR.pattern}(?: +{PAIR.pattern})* *")
BARE_VALUE = re.compile(r"[\w.-]+")
EXAMPLE = """write it as in '@role=button name="Save as" nth=1', with the keys name, role, text, id, nth and within"""


class Description(Struct, frozen=True, omit_defaults=True):
    name: str = ""
    role: str | None = None
    # A part of what the element shows, in any case.
    text: str | None = None
    id: str | None = None
    nth: int | None = None
    # Another target, which may itself be a description.
    within: str | None = None

    def __str__(self) -> str:
        """Return it as a target. One that has only a name is that name."""
        given = msgspec.to_builtins(self)
        if list(given) == ["name"] and not START.match(self.name):
            return self.name
        return "@" + " ".join(f"{key}={_written(str(value))}" for key, value in given.items())

    @classmethod
    def parse(cls, target: str) -> "Description | None":
        """Return what a target describes, or None if it is a plain name or a ref."""
        if not START.match(target):
            return None
        pairs = PAIR.findall(target) if WHOLE.fullmatch(target) else []
        try:
            values = {key: msgspec.json.decode(value) if value[0] == '"' else value for key, value in pairs}
            description = msgspec.convert(values, cls, strict=False)
        except (msgspec.DecodeError, UnicodeError):
            description = None
        if not description or not pairs or len(values) < len(pairs):
            raise UsageError(f"the target {quoted(target[:200])} is malformed", hint=EXAMPLE)
        description.check()
        return description

    def check(self) -> None:
        if not (self.name or self.role or self.id or (self.text or "").strip()):
            raise UsageError("the target has no name, role, text or id", hint="give at least one of them")
        if self.nth is not None and self.nth < 0:
            raise UsageError(f"nth cannot be {self.nth}", hint="it counts from 0")


def _written(value: str) -> str:
    return value if BARE_VALUE.fullmatch(value) else quoted(value)
