"""The screens, windows and layers at one moment, and finding them by selector."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from omabox.actions.windows import Layer, Window
from omabox.compositor.ipc import Ipc
from omabox.compositor.patterns import searcher
from omabox.compositor.screens import Screen, pick_screen, screens_of
from omabox.compositor.workspaces import WorkspaceNumbers
from omabox.errors import OmaboxError, UsageError
from omabox.system.hyprland_replies import ACTIVE_WINDOW, CLIENTS, LAYERS, MONITORS, Client, LayerSurface

LEVELS = ("background", "bottom", "top", "overlay")
MAX_LISTED = 20
SELECTOR_FORMS = "write active, 0xADDRESS, pid:N, class:REGEX, title:REGEX, layer:NAME or a word"


@dataclass(frozen=True)
class Scene:
    screens: list[Screen]
    # Later windows are above earlier ones of their kind, tiled or floating.
    windows: list[Window]
    layers: list[Layer]

    def screen(self, index: int) -> Screen:
        return pick_screen(self.screens, index)

    @property
    def surfaces(self) -> list[Window | Layer]:
        return [*self.windows, *self.layers]

    @property
    def focused_screen(self) -> int:
        return next((screen.index for screen in self.screens if screen.focused), 0)

    def matches(self, selector: str) -> Sequence[Window | Layer]:
        if selector.startswith("layer:"):
            return [layer for layer in self.layers if layer.name == selector.removeprefix("layer:")]
        return select_windows(self.windows, selector) or [layer for layer in self.layers if layer.address == selector]

    def find(self, selector: str, screen: int | None = None) -> Window | Layer:
        """Return the one match. Of a layer that each screen has, take that of `screen`, or of the focused one."""
        found = self.matches(selector)
        wanted = self.focused_screen if screen is None else screen
        found = [each for each in found if isinstance(each, Layer) and each.screen == wanted] or found
        if not found:
            raise OmaboxError(
                f"nothing matches {selector!r}",
                hint=f"if it is still opening, use `omabox wait window SEL` first. {self.describe(selector)}",
            )
        if len(found) > 1:
            raise UsageError(
                f"{selector!r} matches {len(found)} windows",
                hint="pick one by its address",
                detail=_lines(found),
            )
        return found[0]

    def find_on(self, screen: int, selector: str) -> Window | Layer:
        """Find a window for an action that also has a screen. Screen 0 is the default, and so allows any."""
        found = self.find(selector, screen)
        if screen and screen != found.screen:
            raise UsageError(f"{found} is not on screen {screen}", hint="give only one of --screen and --window")
        return found

    def find_window(self, selector: str) -> Window:
        found = self.find(selector)
        if not isinstance(found, Window):
            raise UsageError(f"{selector!r} is a layer, which places itself", hint="name a window")
        return found

    def describe(self, selector: str) -> str:
        """List the box's windows, or its layers for a layer selector, for use in a hint."""
        kind, present = ("layers", self.layers) if selector.startswith("layer:") else ("windows", self.windows)
        return f"The box has these {kind}:\n{_lines(present)}" if present else f"The box has no {kind}"

    def above(self, window: Window) -> list[Window]:
        """Return the windows that cover part of this one. Special workspaces lie on top."""
        order = sorted(self.windows, key=lambda other: (other.special, other.floating, other.fullscreen))
        return [
            other
            for other in order[order.index(window) + 1 :]
            if other.visible and other.screen == window.screen and other.region.overlap(window.region)
        ]


def _lines(surfaces: Sequence[Window | Layer]) -> str:
    return "\n".join(f"  {surface}" for surface in surfaces[:MAX_LISTED])


def select_windows(windows: list[Window], selector: str) -> list[Window]:
    kind, colon, value = selector.partition(":")
    if selector == "active":
        return [window for window in windows if window.active]
    if re.fullmatch("0x[0-9a-fA-F]+", selector):
        return [window for window in windows if int(window.address, 16) == int(selector, 16)]
    if colon and kind == "pid":
        if not re.fullmatch("[0-9]{1,10}", value):
            raise UsageError(f"{value!r} is not a process id", hint="write pid:N")
        return [window for window in windows if window.pid == int(value)]
    if colon and kind in ("class", "title"):
        search = searcher(value)
        return [window for window in windows if search(window.app_class if kind == "class" else window.title)]
    word = selector.casefold()
    if not word.strip():
        raise UsageError("the window selector is empty", hint=SELECTOR_FORMS)
    # A class wins, or a terminal that shows an app's name in its title would make that name ambiguous.
    by_class = [window for window in windows if f".{window.app_class.casefold()}".endswith(f".{word}")]
    return by_class or [window for window in windows if word in window.title.casefold()]


async def read_scene(ipc: Ipc, numbers: WorkspaceNumbers) -> Scene:
    monitors, clients, active, layers = await ipc.query_together(MONITORS, CLIENTS, ACTIVE_WINDOW, LAYERS)
    screens = screens_of(monitors)
    by_monitor = {screen.monitor_id: screen for screen in screens}
    return Scene(
        screens,
        [
            _window(client, by_monitor[client.monitor], numbers.number_of(client.workspace), active.address)
            for client in clients
            if client.mapped and client.monitor in by_monitor
        ],
        [
            _layer(layer, LEVELS[int(level)], screen)
            for screen in screens
            if screen.name in layers
            for level, members in layers[screen.name].levels.items()
            for layer in members
            # A closed menu lingers as a 1x1 layer, a fading one has no process, and an unmapped one is transparent.
            if (layer.width > 1 or layer.height > 1) and layer.pid >= 0 and layer.alpha > 0
        ],
    )


def _window(client: Client, screen: Screen, workspace_number: int, active_address: str) -> Window:
    region = screen.pixels(*client.at, *client.size)
    on_show = screen.shows(client.workspace) or client.pinned
    return Window(
        address=client.address,
        pid=client.pid,
        screen=screen.index,
        at=(region.x, region.y),
        size=(region.width, region.height),
        app_class=client.app_class,
        title=client.title,
        workspace=workspace_number,
        active=client.address == active_address,
        visible=on_show and not client.hidden and client.visible,
        floating=client.floating,
        fullscreen=bool(client.fullscreen),
        xwayland=client.xwayland,
        workspace_name=client.workspace.name,
        special=client.workspace.is_special,
    )


def _layer(layer: LayerSurface, level: str, screen: Screen) -> Layer:
    region = screen.pixels(layer.x, layer.y, layer.width, layer.height)
    return Layer(
        address=layer.address,
        pid=layer.pid,
        screen=screen.index,
        at=(region.x, region.y),
        size=(region.width, region.height),
        name=layer.namespace,
        level=level,
    )
