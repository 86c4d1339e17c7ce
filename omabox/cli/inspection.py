"""Reading what a command line would do, for the guard. Nothing is carried out."""

from typing import Any

import typer

from omabox.cli import index, outline, program
from omabox.grammar.reach import WITHIN_A_BOX, ParsedLine, Reach


def parse_line(arguments: list[str]) -> ParsedLine:
    command: Any = typer.main.get_command(program.app)
    context = None
    while True:
        context = command.context_class(command, parent=context, **command.context_settings)
        try:
            parsed, rest, _ = command.make_parser(context).parse_args(list(arguments))
        except typer.TyperException:
            # The call itself will fail at the same word.
            return ParsedLine()
        if parsed.get("install_completion") is True:
            return ParsedLine("--install-completion", Reach("changes settings"))
        if not rest or isinstance(command, program.Leaf):
            break
        command, arguments = command.get_command(context, rest[0]), rest[1:]
        if not command:
            return ParsedLine()
    if parsed.get("help") is True or isinstance(command, program.Root) or not command.command:
        return ParsedLine()
    given = [(parameter, _words(parsed.get(parameter.key))) for parameter in command.grammar.parameters]
    return ParsedLine(command.command.path, command.command.reach, [pair for pair in given if pair[1]])


def _words(parsed: object) -> list[str]:
    items = parsed if isinstance(parsed, list | tuple) else [parsed]
    return [str(item) for item in items if isinstance(item, str | bool)]


def box_commands() -> list[str]:
    """Return the commands that stay within a box with any of their subcommands."""
    beyond = {path.split()[0] for path in index.PATHS if program.command_at(path).reach is not WITHIN_A_BOX}
    return [name for name in outline.names() if name not in beyond]
