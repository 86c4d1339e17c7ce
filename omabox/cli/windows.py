"""windows, layers, window and hyprctl."""

from typing import Annotated

import msgspec
import typer

from omabox.actions.windows import Window
from omabox.cli.attached import Attached
from omabox.cli.framework import Group, Json, command
from omabox.cli.options import Selector, Timeout
from omabox.cli.output import Report, table


def _state(window: Window) -> str:
    flags = {"active": window.active, "hidden": not window.visible}
    flags |= {"floating": window.floating, "fullscreen": window.fullscreen}
    return ",".join(name for name, is_so in flags.items() if is_so)


def _workspace(window: Window) -> int | str:
    """Return the number of a numbered workspace, and the name of any other."""
    return window.workspace_name if window.workspace < 0 and window.workspace_name else window.workspace


@command()
def windows(box: Attached) -> Report:
    """List the windows. Positions are pixels of their screen's screenshot."""
    found = box.windows()
    rows = ((w.address, w.pid, w.screen, _workspace(w), w.region, _state(w), w.app_class, w.title) for w in found)
    return Report(found, table(["ADDRESS", "PID", "SCREEN", "WORKSPACE", "REGION", "STATE", "CLASS", "TITLE"], rows))


@command()
def layers(box: Attached) -> Report:
    """List the layers: bars, menus, notifications and backgrounds."""
    found = box.layers()
    rows = ((layer.address, layer.pid, layer.screen, layer.level, layer.region, layer.name) for layer in found)
    return Report(found, table(["ADDRESS", "PID", "SCREEN", "LEVEL", "REGION", "NAME"], rows))


@command()
def _focus(selector: Selector, box: Attached) -> Report:
    """Bring a window to the front and give it the keyboard."""
    return Report(box.focus_window(selector))


@command()
def _close(selector: Selector, timeout: Timeout, box: Attached) -> Report:
    """Ask a window to close, and wait until it has."""
    return Report(box.close_window(selector, timeout))


@command(ignore_unknown_options=True)
def _move(selector: Selector, at: Annotated[tuple[int, int], typer.Argument(metavar="X Y")], box: Attached) -> Report:
    """Float a window and put its top left corner at a pixel."""
    return Report(box.move_window(selector, *at))


@command()
def _resize(
    selector: Selector, size: Annotated[tuple[int, int], typer.Argument(metavar="W H")], box: Attached
) -> Report:
    """Float a window and give it a size in pixels."""
    return Report(box.resize_window(selector, *size))


window = Group("Act on one window.", {"focus": _focus, "close": _close, "move": _move, "resize": _resize})


@command(ignore_unknown_options=True)
def hyprctl(
    args: Annotated[list[str], typer.Argument(metavar="ARGS...")], box: Attached, as_json: Json = False
) -> Report:
    """Send a command to the box's Hyprland. A refusal exits with 1."""
    reply = box.hyprctl(*args, *["-j"] * as_json)
    try:
        return Report(msgspec.json.decode(reply) if as_json else None, reply)
    except msgspec.DecodeError:
        return Report({"reply": reply})
