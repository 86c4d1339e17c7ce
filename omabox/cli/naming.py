"""What `browser` and `widget` share."""

from typing import Annotated, Any

import typer

from omabox.actions.elements import DEFAULT_LINES, MOST_LINES
from omabox.actions.values import parse_duration
from omabox.cli.dashed_text import TakesDashedText
from omabox.cli.framework import From
from omabox.cli.options import passed
from omabox.errors import UsageError

Target = Annotated[str, typer.Argument(metavar="TARGET", help="A ref such as @e12, or an accessible name.")]
Role = Annotated[
    str | None, typer.Option("--role", metavar="ROLE", help="Only one of this role, as a snapshot has it.")
]
Off = Annotated[bool, typer.Option("--off", help="Turn it off.")]
Double = Annotated[bool, typer.Option("--double", help="Click twice.")]
# So that a text or a name may start with a dash.
DASHES: dict[str, Any] = {"kind": TakesDashedText, "ignore_unknown_options": True}


def _patience(
    timeout: Annotated[str, typer.Option(metavar="DUR", help="Wait this long for the target.")] = "5s",
) -> float:
    return parse_duration(timeout)


def _narrowing(
    within: Annotated[str | None, typer.Option(metavar="TARGET", help="Only this and what is in it.")] = None,
    interactive: Annotated[bool, typer.Option("-i", "--interactive", help="Only what takes input.")] = False,
    changed: Annotated[bool, typer.Option("--changed", help="Only what differs from the last snapshot.")] = False,
    limit: Annotated[
        int, typer.Option(min=1, max=MOST_LINES, metavar="N", help="Cut it at this many lines.")
    ] = DEFAULT_LINES,
) -> dict[str, Any]:
    return locals()


Patience = Annotated[float, From(_patience)]
Narrowing = Annotated[dict[str, Any], From(_narrowing)]
Text = Annotated[str | None, typer.Argument(metavar="[TEXT]")]
Variable = Annotated[str | None, typer.Option("--pass", metavar="VAR", help="This variable's value, kept secret.")]


def typed(text: str | None, variable: str | None) -> tuple[str, str]:
    """The text, and the name of its secret if it is one."""
    if (text is None) == (variable is None):
        raise UsageError("it takes either a text or --pass VAR", hint="give one of them")
    return (text or "", "") if variable is None else (passed(variable), variable)
