"""Splitting a batch into its commands, and a command into its words."""

import re
import shlex
from collections.abc import Iterator

from omabox.errors import UsageError

# The pieces that decide where a command ends. A newline within quotes, or after a backslash, does not end it.
PIECE = re.compile(
    r"""(?P<continuation>\\[ \t]*\n)|\\.|'[^']*'|(?P<double>"(?:[^"\\]|\\[\s\S])*+")|(?<!\S)\#.*|[^\s'"\\]+|[\s\S]"""
)


def commands_in(text: str) -> Iterator[tuple[int, str]]:
    """Yield each command of a batch, with the number of the line on which it starts."""
    first = number = 1
    line = ""
    for piece in PIECE.finditer(text + "\n"):
        number += piece[0].count("\n")
        if piece[0] == "\n":
            yield first, line.strip()
            first, line = number, ""
        elif piece["double"]:
            line += re.sub(r"\\([\s\S])", lambda escape: "" if escape[1] == "\n" else escape[0], piece[0])
        elif not piece["continuation"]:
            line += piece[0]
    if line:
        yield first, line.strip()


def split_line(line: str) -> list[str]:
    """Return the words of a line, quoted as in a shell. As there, only a # that begins a word starts a comment."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = []
    try:
        while not line[lexer.instream.tell() :].lstrip().startswith("#"):  # type: ignore[attr-defined]
            word = lexer.get_token()
            if word is None:
                break
            words.append(word)
    except ValueError as error:
        raise UsageError(str(error).lower(), hint="quote words as in a shell") from None
    return words[1:] if words[:1] == ["omabox"] else words
