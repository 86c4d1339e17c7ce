"""batch."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from omabox.box import guard_limits
from omabox.cli.framework import Batch, Json, command
from omabox.cli.main import execute
from omabox.cli.options import Name
from omabox.cli.output import Report, note
from omabox.errors import OmaboxError, Refused, UsageError
from omabox.host.caller import agent_session
from omabox.text.text_files import decode_text, read_text_file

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
    """The words of a line, quoted as in a shell. As there, # starts a comment only at the start of a word."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = []
    try:
        while not line[lexer.instream.tell() :].lstrip().startswith("#"):  # type: ignore[attr-defined]
            if (word := lexer.get_token()) is None:
                break
            words.append(word)
    except ValueError as error:
        raise UsageError(str(error).lower(), hint="quote words as in a shell") from None
    return words[1:] if words[:1] == ["omabox"] else words


def _check_allowed(words: list[str]) -> None:
    """A guard, or Codex's rules, see only `omabox batch`, and not what is in it."""
    if words and agent_session() is not None:
        from omabox.cli.judge import objections

        limits = guard_limits.current()
        for why in objections(words, limits).values():
            if limits.workspace or "--pass" not in why:
                raise Refused(f"an agent's batch may not hold a line that {why}", hint="run it as a command of its own")


@command()
def batch(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE|-", help="One omabox command a line; # starts a comment.")],
    chosen: Name,
    as_json: Json = False,
) -> Report:
    """Run many commands in one go, and stop at the first that fails."""
    if context.obj:
        raise UsageError("a batch cannot run another", hint="join the files")
    name = "stdin" if file == "-" else file
    text = decode_text(sys.stdin.buffer.read(), name) if file == "-" else read_text_file(Path(file))
    state = Batch(chosen, [] if as_json else None)
    # The first pass only parses, so that a slip in a late line stops the batch before it does anything.
    for checking in (True, False):
        state.checking = checking
        for number, line in commands_in(text):
            try:
                words = split_line(line)
                _check_allowed(words)
                status = execute(context.find_root().command, words, state) if words else 0
            except OmaboxError as error:
                note(f"{name}, line {number}: {error}")
                return Report(state.reports, exit_code=error.exit_code)
            if status:
                note(f"{name}, line {number}: exited with status {status}; the lines after it did not run")
                return Report(state.reports, exit_code=status)
    return Report(state.reports)
