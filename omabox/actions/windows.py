"""Windows, layers and Hyprland's own commands. Positions are pixels of the screen's full screenshot."""

import re
from collections.abc import Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, field

from omabox.actions.base import Action, Done, Effect, Handwritten, Names
from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import (
    DEFAULT_TIMEOUT,
    PASSED_ON,
    Expect,
    Gone,
    Position,
    TimeoutOption,
    WindowArgument,
)
from omabox.actions.reports import Listed, Report, TextResult
from omabox.actions.values import Region
from omabox.errors import UsageError
from omabox.text.escaping import one_line

Length = Annotated[int, Meta(ge=1, le=16384)]

HYPRCTL_FLAGS = {"-j": "j", "--json": "j", "-r": "r", "-a": "a", "-c": "c"}
HYPRCTL_QUERIES = {
    *("activewindow", "activeworkspace", "animations", "binds", "clients", "configerrors", "cursorpos", "decorations"),
    *("descriptions", "devices", "getoption", "getprop", "globalshortcuts", "instances", "layers", "layouts", "locked"),
    *("monitors", "rollinglog", "splash", "status", "submap", "systeminfo", "version", "workspacerules", "workspaces"),
}


class Surface(Listed):
    address: str
    pid: int
    screen: int
    at: tuple[int, int]
    size: tuple[int, int]

    @property
    def region(self) -> Region:
        return Region(*self.at, *self.size)


class Window(Surface, tag="window", tag_field="kind"):
    app_class: str = field(name="class")
    title: str
    # Below 0 for a named or a special workspace.
    workspace: int
    active: bool
    # On a workspace that a screen shows, though another window may cover it.
    visible: bool
    floating: bool
    fullscreen: bool
    xwayland: bool
    workspace_name: str = ""
    # On a special workspace, which lies above the ordinary one.
    special: bool = False

    def __str__(self) -> str:
        return f"{self.address} {one_line(self.app_class)} {self.title!r}"

    def row(self) -> Mapping[str, object]:
        states = {"active": self.active, "hidden": not self.visible}
        states |= {"floating": self.floating, "fullscreen": self.fullscreen}
        return {
            "ADDRESS": self.address,
            "PID": self.pid,
            "SCREEN": self.screen,
            "WORKSPACE": self.workspace_name if self.workspace < 0 and self.workspace_name else self.workspace,
            "REGION": self.region,
            "STATE": ",".join(name for name, is_so in states.items() if is_so),
            "CLASS": self.app_class,
            "TITLE": self.title,
        }


class Layer(Surface, tag="layer", tag_field="kind"):
    name: str
    level: str

    @property
    def is_above_windows(self) -> bool:
        return self.level in ("top", "overlay")

    def __str__(self) -> str:
        return f"{self.address} layer:{one_line(self.name)} on screen {self.screen}"

    def row(self) -> Mapping[str, object]:
        return {
            "ADDRESS": self.address,
            "PID": self.pid,
            "SCREEN": self.screen,
            "LEVEL": self.level,
            "REGION": self.region,
            "NAME": self.name,
        }


class Reply(TextResult):
    text: str

    def __str__(self) -> str:
        return self.text


class Windows(Action[list[Window]]):
    """List the windows. Positions are pixels of their screen's screenshot."""

    names = Names(cli="windows", python="windows", mcp="desktop windows")
    effect = Effect.READ


class Layers(Action[list[Layer]]):
    """List the layers: bars, menus, notifications and backgrounds."""

    names = Names(cli="layers", python="layers", mcp="desktop layers")
    effect = Effect.READ


class FocusWindow(Action[Window]):
    """Bring a window to the front and give it the keyboard."""

    names = Names(cli="window focus", python="focus_window", mcp="desktop focus_window")
    effect = Effect.INPUT

    window: WindowArgument


class CloseWindow(Action[Done]):
    """Ask a window to close, and wait until it has."""

    names = Names(cli="window close", python="close_window", mcp="desktop close_window")
    effect = Effect.INPUT

    window: WindowArgument
    timeout: TimeoutOption = DEFAULT_TIMEOUT
    expect: Expect = None


class MoveWindow(Action[Window]):
    """Float a window and put its top left corner at a pixel."""

    names = Names(cli="window move", python="move_window", mcp="desktop move_window")
    effect = Effect.INPUT

    window: WindowArgument
    x: Annotated[Position, Argument("Pixels from the left.")]
    y: Annotated[Position, Argument("Pixels from the top.")]


class ResizeWindow(Action[Window]):
    """Float a window and give it a size in pixels."""

    names = Names(cli="window resize", python="resize_window", mcp="desktop resize_window")
    effect = Effect.INPUT

    window: WindowArgument
    width: Annotated[Length, Argument("Its width in pixels.", "W")]
    height: Annotated[Length, Argument("Its height in pixels.", "H")]


class WaitWindow(Action[list[Window | Layer]]):
    """Wait until a window matches."""

    names = Names(cli="wait window", python="wait_window", mcp="wait window")
    effect = Effect.CHANGE

    window: WindowArgument
    gone: Gone = False
    timeout: TimeoutOption = DEFAULT_TIMEOUT
    count: Annotated[int, Meta(ge=1), Option("Wait until at least this many match.")] = 1

    def check(self) -> None:
        if self.gone and self.count > 1:
            raise UsageError("--gone waits until there is none", hint="drop --count")

    def report(self, result: list[Window | Layer]) -> Report:
        return Report(result, "\n".join(map(str, result)))


class WaitLayer(Action[list[Layer]]):
    """Wait until a layer is shown."""

    names = Names(cli="wait layer", python="wait_layer", mcp="wait layer")
    effect = Effect.CHANGE

    name: Annotated[str, Argument("The layer's name.")]
    gone: Gone = False
    timeout: TimeoutOption = DEFAULT_TIMEOUT

    def report(self, result: list[Layer]) -> Report:
        return Report(result, "\n".join(map(str, result)))


class Hyprctl(Action[Reply]):
    """Send a command to the box's Hyprland. A refusal is an error."""

    names = Names(cli="hyprctl", python=Handwritten("hyprctl"), mcp="desktop hyprctl")
    effect = Effect.MAYBE_INPUT

    args: Annotated[list[str], Meta(min_length=1), PASSED_ON, Argument("Words as for hyprctl.")]

    @property
    def commands(self) -> list[str]:
        """Return the commands in `args`, without hyprctl's own flags."""
        line = " ".join(word for word in self.args if word not in HYPRCTL_FLAGS and word != "--batch")
        # A semicolon inside brackets belongs to the command.
        parts = re.split(r";(?![^\[]*\])", line) if "--batch" in self.args else [line]
        return [part.strip() for part in parts if part.strip()]

    def is_input(self) -> bool:
        """Return whether it may change anything, which is assumed of every command that is not known to only read."""
        return any(command.split()[0] not in HYPRCTL_QUERIES for command in self.commands)

    def report(self, result: Reply) -> Report:
        try:
            return Report(msgspec.json.decode(result.text), result.text)
        except msgspec.DecodeError:
            return Report({"reply": result.text}, result.text)
