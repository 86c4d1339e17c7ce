"""Windows, layers and Hyprland's own commands. Positions are pixels of the screen's full screenshot."""

import re
from typing import Annotated, ClassVar

from msgspec import Meta, Struct, field

from omabox.actions.base import DEFAULT_TIMEOUT, Action, Done, Seconds
from omabox.actions.values import Region
from omabox.text.escaping import one_line

Position = Annotated[int, Meta(ge=-100_000, le=100_000)]
Length = Annotated[int, Meta(ge=1, le=16384)]

HYPRCTL_FLAGS = {"-j": "j", "--json": "j", "-r": "r", "-a": "a", "-c": "c"}
HYPRCTL_QUERIES = {
    *("activewindow", "activeworkspace", "animations", "binds", "clients", "configerrors", "cursorpos", "decorations"),
    *("descriptions", "devices", "getoption", "getprop", "globalshortcuts", "instances", "layers", "layouts", "locked"),
    *("monitors", "rollinglog", "splash", "status", "submap", "systeminfo", "version", "workspacerules", "workspaces"),
}


class Surface(Struct):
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


class Layer(Surface, tag="layer", tag_field="kind"):
    name: str
    level: str

    def __str__(self) -> str:
        return f"{self.address} layer:{one_line(self.name)} on screen {self.screen}"


class Reply(Struct):
    text: str


class Windows(Action[list[Window]]):
    """List the windows."""


class Layers(Action[list[Layer]]):
    """List the layers: bars, menus, notifications and backgrounds."""


class FocusWindow(Action[Window]):
    """Bring a window to the front and give it the keyboard."""

    drives: ClassVar[bool] = True

    window: str


class CloseWindow(Action[Done]):
    """Ask a window to close, and wait until it has."""

    drives: ClassVar[bool] = True

    window: str
    timeout: Seconds = DEFAULT_TIMEOUT


class MoveWindow(Action[Window]):
    """Float a window and put its top left corner at a pixel."""

    drives: ClassVar[bool] = True

    window: str
    x: Position
    y: Position


class ResizeWindow(Action[Window]):
    """Float a window and give it a size in pixels."""

    drives: ClassVar[bool] = True

    window: str
    width: Length
    height: Length


class WaitWindow(Action[list[Window | Layer]]):
    """Wait until a window matches, or with `gone` until none does."""

    replays: ClassVar[bool] = True
    window: str
    gone: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class WaitLayer(Action[list[Layer]]):
    """Wait until a layer of that name is shown, or with `gone` until none is."""

    replays: ClassVar[bool] = True
    name: str
    gone: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class Hyprctl(Action[Reply]):
    """Send a command to the box's Hyprland, written as for `hyprctl`."""

    args: Annotated[list[str], Meta(min_length=1)]

    @property
    def commands(self) -> list[str]:
        """The commands in `args`, without hyprctl's own flags."""
        line = " ".join(word for word in self.args if word not in HYPRCTL_FLAGS and word != "--batch")
        # A semicolon inside brackets belongs to the command.
        parts = re.split(r";(?![^\[]*\])", line) if "--batch" in self.args else [line]
        return [part.strip() for part in parts if part.strip()]

    def is_input(self) -> bool:
        """Return whether it may change anything, which is assumed of every command that is not known to only read."""
        return any(command.split()[0] not in HYPRCTL_QUERIES for command in self.commands)
