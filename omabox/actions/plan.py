"""What a box is made of. The host draws it up; a runtime makes the mounts and the server the rest."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from omabox.actions.base import Action, Done, Effect
from omabox.actions.values import Mode, Region
from omabox.system.deadlines import stretched

START_DEADLINE = stretched(180.0)

Renderer = Literal["gpu", "labwc", "cpu"]


class Bind(Struct, frozen=True):
    source: str
    dest: str
    writable: bool = False


class Overlay(Struct, frozen=True):
    """A writable view of a host folder, at the same path. The writes are discarded."""

    dest: str


class Copy(Struct, frozen=True):
    """A host folder that is copied in over the link, to the same path. The runtime makes room for it."""

    dest: str
    only_tracked: bool = False


class Content(Struct, frozen=True):
    """A read-only file."""

    dest: str
    text: str
    executable: bool = False


class Hidden(Struct, frozen=True):
    """Something under a bind that the box must not see."""

    dest: str
    folder: bool


class Device(Struct, frozen=True):
    dest: str


class Symlink(Struct, frozen=True):
    dest: str
    target: str


Mount = Bind | Overlay | Copy | Content | Hidden | Device | Symlink


class Program(Struct):
    """A part of the desktop. It is ready once it owns its bus names and has drawn its layers."""

    name: str
    argv: list[str]
    bus_names: list[str] = []
    layers: list[str] = []
    # It may name its layer otherwise.
    any_layer: bool = False
    # Its settings may leave these out, so they are awaited only for a while.
    usual_bus_names: list[str] = []
    usual_layers: list[str] = []
    # It draws bit by bit, so the screen must come to rest too.
    settles: bool = False
    env: dict[str, str] = {}


class Theming(Struct):
    # Builds the theme whose name is added to it.
    command: list[str]
    # Each holds a folder for each theme.
    folders: list[str]
    # These make running apps follow.
    afterwards: list[list[str]]
    # To build before the session starts.
    first: str | None


class OmarchyShell(Struct):
    """What the server needs to know of Omarchy 4's shell."""

    # The ids of the plugins that are being worked on.
    plugins: list[str]
    # Its bar has the sections that came after 4.0.0.
    has_later_sections: bool


class Desktop(Struct):
    name: str
    # By path under the box's HOME. `.config/hypr/hyprland.lua` or `.conf` is Hyprland's config.
    files: dict[str, bytes]
    programs: list[Program]
    # Those of `files` that are programs.
    executables: list[str] = []
    # Targets are under HOME too, unless absolute.
    links: dict[str, str] = {}
    # Commands that tell toolkits of the theme, once there is a bus.
    setup: list[list[str]] = []
    theming: Theming | None = None
    # Places under HOME that are always the desktop's, never a save's.
    own_places: list[str] = []
    # Whether Hyprland's config sets variables that commands should have too.
    config_sets_env: bool = False
    env: dict[str, str] = {}
    # Shell scripts that lead the PATH, by name.
    shims: dict[str, str] = {}
    shell: OmarchyShell | None = None
    # Whether apps get a few named fonts in place of the system's.
    has_fixed_fonts: bool = False


class ScreenPlan(Struct):
    mode: Mode
    scale: float = 1
    rotate: int = 0
    # Without one, it goes to the right of the others.
    at: tuple[int, int] | None = None

    @property
    def logical_region(self) -> Region:
        sides = (self.mode.height, self.mode.width) if self.rotate % 180 else (self.mode.width, self.mode.height)
        return Region(*(self.at or (0, 0)), *(round(side / self.scale) for side in sides))


class Hyprland(Struct):
    """How to run Hyprland in the box."""

    renderer: Renderer
    argv: list[str]
    # The commands for hyprctl and Xwayland, by name, where those are not the host's own.
    helpers: dict[str, list[str]]
    # For Hyprland alone: the programs that it starts must not inherit these.
    env: dict[str, str]


ShaderCache = Annotated[dict[str, bytes], Meta(max_length=1000)]


class Start(Action[list[str]]):
    """Start the session, and return when its bar is drawn. The result is notes for the caller."""

    effect = Effect.INTERNAL

    desktop: Desktop
    hyprland: Hyprland
    screens: list[ScreenPlan]
    layout: str | None
    env: dict[str, str]
    shell: bool
    xwayland: bool
    systemd: bool
    interactive: bool
    # For an isolated box, the ports that lead to the host.
    isolated_ports: list[int] | None = None
    # A container on the host's network, whose engine may withhold Landlock.
    shares_network: bool = False
    # Whether a save's HOME streams in on this call.
    from_save: bool = False
    shaders: ShaderCache = {}
    # The devices of `up --fake`.
    fake: list[str] = []
    # Whether the box's system is an image's, and not the host's.
    has_image: bool = False

    def deadline(self) -> float:
        return START_DEADLINE


class ReadShaders(Action[ShaderCache]):
    """Read the shaders that Hyprland has compiled, to spare later boxes the work."""

    effect = Effect.INTERNAL


class Renew(Action[Done]):
    """Renew the box's lease, on a link that can be lost unnoticed. It ends unless this comes again in `seconds`."""

    effect = Effect.INTERNAL

    seconds: float


class AwaitEnd(Action[Done]):
    """Fail, saying why, when the session can no longer go on."""

    effect = Effect.INTERNAL

    def deadline(self) -> None:
        return None


class AwaitReady(Action[Done]):
    """Return once the box is up. The keeper answers it, for an `up` that joins a box."""

    effect = Effect.READ

    def deadline(self) -> float:
        return START_DEADLINE


class Setting(Struct):
    # The classes of the open windows.
    windows: list[str]
    # By ref or window address: a name that would find the same thing in another box.
    stand_ins: dict[str, str]
    # By ref: a target that a test would use for it.
    names: dict[str, str] = {}


class DescribeSetting(Action[Setting]):
    """Describe what a fork needs to know of the moment before an action."""

    effect = Effect.INTERNAL

    refs: list[str]
    selector: str | None
    with_windows: bool
