"""What a box is made of. The host draws it up; a runtime makes the mounts and the server the rest."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from omabox.actions.base import Action, Done
from omabox.actions.values import Mode

START_DEADLINE = 120.0


class Bind(Struct, frozen=True):
    source: str
    dest: str
    writable: bool = False


class Overlay(Struct, frozen=True):
    """A writable view of a host folder, at the same path. The writes are discarded."""

    dest: str


class Content(Struct, frozen=True):
    """A read-only file."""

    dest: str
    text: str


class Hidden(Struct, frozen=True):
    """Something under a bind that the box must not see."""

    dest: str
    folder: bool


class Symlink(Struct, frozen=True):
    dest: str
    target: str


Mount = Bind | Overlay | Content | Hidden | Symlink


class Program(Struct):
    """A part of the desktop. It is ready once it owns its bus names and has drawn its layer."""

    name: str
    argv: list[str]
    bus_names: list[str] = []
    layer: str | None = None


class Desktop(Struct):
    name: str
    # By path under the box's HOME. `.config/hypr/hyprland.lua` is Hyprland's config.
    files: dict[str, bytes]
    programs: list[Program]
    # For org.gnome.desktop.interface, where GTK finds its theme and whether it is dark.
    interface: dict[str, str] = {}
    env: dict[str, str] = {}
    # Shell scripts that lead the PATH, by name.
    shims: dict[str, str] = {}


class ScreenPlan(Struct):
    mode: Mode
    scale: float = 1


class Hyprland(Struct):
    """How to run Hyprland in the box."""

    argv: list[str]
    hyprctl: list[str]
    # For Hyprland alone: the programs that it starts must not inherit these.
    env: dict[str, str]


ShaderCache = Annotated[dict[str, bytes], Meta(max_length=1000)]


class Start(Action[Done]):
    """Start the session, and return when its bar is drawn."""

    internal: ClassVar[bool] = True

    desktop: Desktop
    hyprland: Hyprland
    screens: list[ScreenPlan]
    layout: str | None
    env: dict[str, str]
    shaders: ShaderCache = {}

    def deadline(self) -> float:
        return START_DEADLINE


class ReadShaders(Action[ShaderCache]):
    """The shaders that Hyprland has compiled, to spare later boxes the work."""

    internal: ClassVar[bool] = True


class AwaitEnd(Action[Done]):
    """Fails, saying why, when the session can no longer go on."""

    internal: ClassVar[bool] = True

    def deadline(self) -> None:
        return None


class AwaitReady(Action[Done]):
    """Returns once the box is up. The keeper answers it."""

    def deadline(self) -> float:
        return START_DEADLINE
