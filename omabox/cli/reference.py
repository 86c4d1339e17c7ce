"""Writes docs/commands.md from the commands themselves: python -m omabox.cli.reference > docs/commands.md"""

from collections.abc import Iterator
from typing import Any

import typer

from omabox.cli.main import app

INTRODUCTION = """# Commands

<!-- Made by `python -m omabox.cli.reference`. -->

Every command takes `-b NAME` and `--json`. Data goes to stdout; notes and errors go to stderr.
Durations are written `500ms`, `10s`, `30m`, `2h` or `0`.

| Exit | Meaning |
|---|---|
| 0 | done |
| 1 | failed or refused |
| 2 | wrong usage, or an ambiguous target |
| 75 | a person has control of the box, or a command would wait for approval |
| 124 | timed out |
| 125 | `run` itself failed; otherwise `run` gives the command's status, with 126, 127 and 128+N as a shell does |
"""
EVERYWHERE = {"box", "as_json"}


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _section(command: Any, parent: Any, path: str, up_options: set[str]) -> Iterator[str]:
    context = typer.Context(command, parent)
    arguments = [param.metavar for param in command.params if param.param_type_name == "argument"]
    yield f"{'###' if ' ' in path else '##'} `{' '.join([path, *arguments])}`\n\n{command.help}\n"
    options = [param for param in command.params if param.param_type_name == "option" and param.name not in EVERYWHERE]
    if path == "up":
        up_options.update(param.name for param in options if param.name not in ("new", "url"))
    elif up_options and up_options <= {param.name for param in options}:
        options = [param for param in options if param.name not in up_options]
        yield "It also takes the options of `up`.\n"
    if options:
        cells = (param.get_help_record(context) for param in options)
        rows = (f"| `{_cell(flags)}` | {_cell(text)} |" for flags, text in cells)
        yield "\n".join(["| Option | |", "|---|---|", *rows, ""])
    if hasattr(command, "list_commands"):
        for name in command.list_commands(context):
            yield from _section(command.get_command(context, name), context, f"{path} {name}", up_options)


def reference() -> str:
    program: Any = typer.main.get_command(app)
    root, parts = typer.Context(program), [INTRODUCTION]
    up_options: set[str] = set()
    for name in program.list_commands(root):
        parts += _section(program.get_command(root, name), root, name, up_options)
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
