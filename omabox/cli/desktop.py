"""screen, restart-shell and theme."""

from typing import Annotated, Any

import typer

from omabox.actions.desktop import ScreenInfo
from omabox.actions.values import parse_point
from omabox.box.options.spec import PARSERS
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, command
from omabox.cli.output import Report, table
from omabox.errors import UsageError

Index = Annotated[int, typer.Argument(metavar="N", min=0)]


def _shape(
    size: Annotated[str | None, typer.Option(metavar="WxH[@HZ]", help="Its pixels, before any rotation.")] = None,
    scale: Annotated[str | None, typer.Option(metavar="S", help="A scale that divides the size.")] = None,
    rotate: Annotated[int | None, typer.Option(metavar="0|90|180|270", help="Degrees to turn it by.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Its place among the screens, in logical pixels.")
    ] = None,
) -> dict[str, Any]:
    if rotate not in (None, 0, 90, 180, 270):
        raise UsageError(f"a screen cannot turn by {rotate} degrees", hint="use 0, 90, 180 or 270")
    shape = {"size": size, "scale": scale and PARSERS["scale"](scale), "rotate": rotate, "at": at and parse_point(at)}
    return {name: value for name, value in shape.items() if value is not None}


Shape = Annotated[dict[str, Any], From(_shape)]


def _listed(screens: list[ScreenInfo]) -> Report:
    rows = (
        (s.index, "{}x{}".format(*s.size), f"{s.scale:.4g}", s.rotate, "{},{}".format(*s.at), s.name) for s in screens
    )
    return Report(screens, table(["SCREEN", "SIZE", "SCALE", "ROTATE", "AT", "NAME"], rows))


@command()
def _list(box: Attached) -> Report:
    """List the screens."""
    return _listed(box.screens())


@command()
def _add(shape: Shape, box: Attached) -> Report:
    """Add a screen, and print its number."""
    added = box.add_screen(**shape)[-1]
    return Report(added, str(added.index))


@command()
def _set(index: Index, shape: Shape, box: Attached) -> Report:
    """Change a screen."""
    if not shape:
        raise UsageError("there is nothing to set", hint="give --size, --scale, --rotate or --at")
    return Report(box.set_screen(index, **shape)[index])


@command()
def _remove(index: Index, box: Attached) -> Report:
    """Remove a screen. Later ones count one less."""
    return Report(box.remove_screen(index))


screen = Group("List, add, change and remove screens.", {"list": _list, "add": _add, "set": _set, "rm": _remove}, _list)


@command()
def restart_shell(box: Attached) -> Report:
    """Start the bar and the rest of the shell afresh. Fails if a --plugin does not load."""
    return Report(box.restart_shell())


@command()
def _set_theme(name: Annotated[str, typer.Argument(metavar="NAME")], box: Attached) -> Report:
    """Switch the box to one of Omarchy's themes, or one of yours."""
    return Report(box.set_theme(name))


theme = Group("Change an Omarchy box's theme.", {"set": _set_theme})
