"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated

import typer

from omabox.actions.values import Region, parse_duration, parse_region
from omabox.cli.framework import From, box_name
from omabox.errors import UsageError

Name = Annotated[str | None, From(box_name)]


def _timeout(
    timeout: Annotated[str, typer.Option(metavar="DUR", help="Give up after this long.")] = "10s",
) -> float:
    return parse_duration(timeout)


def _region(
    geometry: Annotated[
        str | None, typer.Option("-g", "--geometry", metavar="'X,Y WxH'", help="Only this region.")
    ] = None,
) -> Region | None:
    return None if geometry is None else parse_region(geometry)


def passed(variable: str) -> str:
    """The value for `--pass VAR`, which so stays out of argument lists."""
    if variable not in os.environ:
        raise UsageError(f"the variable {variable.partition('=')[0]!r} is not set", hint="export it, and pass its name")
    return os.environ[variable]


def handed_on(variables: list[str] | None, files: list[Path] | None) -> dict[str, str]:
    env: dict[str, str] = {}
    for path in files or []:
        from omabox.text.env_files import read_env_file

        env |= read_env_file(path)
    return env | {name: passed(name) for name in variables or []}


Timeout = Annotated[float, From(_timeout)]
Geometry = Annotated[Region | None, From(_region)]
ScreenOption = Annotated[int, typer.Option("--screen", min=0, metavar="N", help="The screen, counted from 0.")]
SELECTOR_HELP = "active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME, or a class or part of a title."
Selector = Annotated[str, typer.Argument(metavar="SEL", help=SELECTOR_HELP)]
WindowOption = Annotated[str | None, typer.Option("--window", metavar="SEL", help=f"This window: {SELECTOR_HELP}")]
Argv = Annotated[list[str], typer.Argument(metavar="-- CMD...", help="The command and its arguments.")]
Limit = Annotated[str | None, typer.Option("--timeout", metavar="DUR", help="Give up after this long.")]
