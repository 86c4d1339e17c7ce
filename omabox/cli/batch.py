"""batch."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from omabox.box import bounds
from omabox.box.caller import agent_session
from omabox.box.typed_files import decode_typed, read_typed
from omabox.cli.framework import Batch, Json, command
from omabox.cli.main import execute
from omabox.cli.options import Name
from omabox.cli.output import Report, note
from omabox.errors import OmaboxError, Refused, UsageError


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
        raise UsageError(str(error).lower(), hint="quote words as in a shell, one command a line") from None
    return words[1:] if words[:1] == ["omabox"] else words


def _check_allowed(words: list[str]) -> None:
    """A guard, or Codex's rules, see only `omabox batch`, and not what is in it."""
    if words and agent_session() is not None:
        from omabox.cli.judge import objections

        limits = bounds.current()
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
    text = decode_typed(sys.stdin.buffer.read(), name) if file == "-" else read_typed(Path(file))
    state = Batch(chosen, [] if as_json else None)
    # The first pass only parses, so that a slip in a late line stops the batch before it does anything.
    for state.checking in (True, False):
        for number, line in enumerate(text.split("\n"), 1):
            try:
                words = split_line(line.strip())
                _check_allowed(words)
                status = execute(context.find_root().command, words, state) if words else 0
            except OmaboxError as error:
                note(f"{name}, line {number}: {error}")
                return Report(state.reports, exit_code=error.exit_code)
            if status:
                note(f"{name}, line {number}: exited with status {status}; the lines after it did not run")
                return Report(state.reports, exit_code=status)
    return Report(state.reports)
