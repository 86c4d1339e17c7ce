"""Writing values and calls as Python source. Whatever a trace holds stays a literal."""

import re
from dataclasses import dataclass, field
from typing import Any

import msgspec

from omabox.actions.elements import quoted
from omabox.actions.values import Region
from omabox.trace.secret_placeholders import PLACEHOLDER

WIDTH = 100
INDENT = "    "


class Code(str):
    """Source that is written as it stands, and not as a string."""


def _string(text: str) -> str:
    """Return a literal. One with backslashes, as in a pattern, is raw if it can be."""
    can_be_raw = text.isprintable() and '"' not in text and not text.endswith("\\")
    return f'r"{text}"' if can_be_raw and "\\" in text else quoted(text)


@dataclass
class Source:
    """Writes literals, and keeps track of what they need at the top of the file."""

    # Paths in it are written from REPO, so that the test runs in any checkout.
    worktree: str | None
    imports: set[str] = field(default_factory=set)
    secrets: set[str] = field(default_factory=set)
    uses_repo: bool = False

    def literal(self, value: Any) -> str:
        if isinstance(value, Code):
            return value
        if isinstance(value, str | Region):
            return self._text(str(value))
        if isinstance(value, bytes):
            return self._bytes(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self.literal, value))}]"
        if isinstance(value, tuple):
            return f"({', '.join(map(self.literal, value))})"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{quoted(key)}: {self.literal(item)}" for key, item in value.items()) + "}"
        if isinstance(value, msgspec.Struct):
            return self.literal(msgspec.to_builtins(value))
        return repr(int(value) if isinstance(value, float) and value.is_integer() else value)

    def _bytes(self, value: bytes) -> str:
        try:
            text = value.decode()
        except UnicodeDecodeError:
            return repr(value)
        source = self._text(text)
        if source != _string(text):
            return f"({source}).encode()"
        # A literal of bytes has no escapes for characters.
        return f"b{source}" if source.isascii() and "\\u" not in source else f"{source}.encode()"

    def _text(self, text: str) -> str:
        parts = []
        # The pattern has one group, so every second piece is a secret's name.
        for index, piece in enumerate(PLACEHOLDER.split(text)):
            parts += [self._secret(piece)] if index % 2 else self._with_repo(piece)
        return " + ".join(parts) or '""'

    def _secret(self, name: str) -> str:
        self.imports.add("os")
        self.secrets.add(name)
        return f"os.environ[{quoted(name)}]"

    def _with_repo(self, text: str) -> list[str]:
        pieces = re.split(rf"{re.escape(self.worktree)}(?![\w.-])", text) if self.worktree else [text]
        parts = [_string(pieces[0])] if pieces[0] else []
        for piece in pieces[1:]:
            self.imports.add("os")
            self.uses_repo = True
            parts += ["REPO", _string(piece)] if piece else ["REPO"]
        return parts

    def pattern(self, regex: str) -> Code:
        self.imports.add("re")
        return Code(f"re.compile({self.literal(regex)})")

    def call(self, function: str, *arguments: Any, **keywords: Any) -> Code:
        """Return a call, with one argument on each line if it would be too long. A keyword of None is left out."""
        written = [self.literal(argument) for argument in arguments]
        written += [f"{name}={self.literal(value)}" for name, value in keywords.items() if value is not None]
        line = f"{function}({', '.join(written)})"
        if len(INDENT + line) <= WIDTH or len(written) < 2:
            return Code(line)
        return Code("\n".join([f"{function}(", *(f"{INDENT}{each}," for each in written), ")"]))
