"""The reference of the commands, with each action's names in Python, REST and MCP."""

from collections.abc import Iterator
from typing import Any

from omabox.actions.base import Action
from omabox.box.options.spec import option_fields
from omabox.cli import index, outline
from omabox.cli.program import command_at
from omabox.cli.typer_parameters import usage_of
from omabox.grammar.parameters import SHARED, Parameter
from tools.generate.indexes import actions

INTRODUCTION = """# Commands

<!-- `python -m tools.generate` writes this file from the declarations. -->

This page lists every command and option. Data goes to stdout; notes and errors go to stderr.
Durations are written `500ms`, `10s`, `30m`, `2h` or `0`.

| Exit | Meaning |
|---|---|
| 0 | done |
| 1 | failed or refused |
| 2 | wrong usage, or an ambiguous target |
| 75 | a person has control of the box, or a command would wait for approval |
| 124 | timed out |
| 125 | `run` itself failed; otherwise `run` gives the command's status, with 126, 127 and 128+N as a shell does |

## Shared options

Every command takes these: after its name, before it, or between a group and its subcommand. The last one given counts.

| | |
|---|---|
| `-b, --box NAME` | The box. Default: `$OMABOX`, or this session's. |
| `--json` | Print one JSON document. |
| `--timeout DUR` | The command's own, if it lists one below. Otherwise it limits the whole command; 0 is no limit. |

```sh
omabox --json --timeout 30s up
echo shot > steps.txt
omabox --timeout 2m batch steps.txt    # for all of its lines together
```

At that limit a command is cancelled as by Ctrl-C, and exits with 124. No half-started box or fork, and no part of a
file or a save, is left. What it had finished stays, such as a batch's earlier lines or a folder's earlier files.
A change to the box's shell, theme or screens runs on to its end.

## Other tools' commands

A command from Playwright, agent-browser or xdotool does nothing. It exits with 2, and the error gives ours. Typed text,
a URL with a query and the like are never repeated, since they may be secret.

```console
$ omabox screenshot out.png
omabox: no such command 'screenshot'; use `omabox shot -o out.png`
$ omabox type hello
omabox: no such command 'type'; use `omabox keys -t TEXT`
```
"""


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


def _row(parameter: Parameter) -> str:
    spelling = ", ".join(parameter.flags)
    if not parameter.is_switch:
        spelling = f"{spelling} {parameter.metavar}"
    return f"| `{_cell(spelling)}` | {_cell(parameter.help)} |"


def _other_names(action: type[Action[Any]]) -> str:
    names = [f"Python `box.{action.names.python}`"] if action.names.python else []
    names.append(f"REST `{action.route_name()}`")
    if action.names.mcp:
        names.append(f"MCP `{action.names.mcp}`")
    return ", ".join(names) + "."


def _section(path: str) -> Iterator[str]:
    command = command_at(path)
    yield f"### `{' '.join([path, *map(usage_of, command.grammar.arguments)])}`\n"
    yield command.help
    for action in actions():
        if path in action.names.paths:
            yield _other_names(action)
    yield ""
    parameters = [each for each in command.grammar.parameters if each.field not in SHARED]
    own = [each for each in parameters if path == "up" or each.field not in option_fields().values()]
    if own:
        yield "\n".join(["| | |", "|---|---|", *map(_row, own), ""])
    if own != parameters:
        yield "It also takes the options of `up`.\n"


def _sections_from(path: str) -> Iterator[str]:
    """Yield the section of a command, and those of all the commands below it."""
    if path in index.PATHS:
        yield from _section(path)
    for subcommand in outline.subcommands(path):
        yield from _sections_from(f"{path} {subcommand}")


def reference() -> str:
    parts = [INTRODUCTION]
    for heading, names in outline.sections().items():
        parts.append(f"## {heading}\n")
        for name in names:
            parts += _sections_from(name)
    return "\n".join(parts)
