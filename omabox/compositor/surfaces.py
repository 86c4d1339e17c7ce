"""Where popups are, and which surface has the pointer, from the table that surfaces.c keeps in Hyprland.

All positions and sizes are in logical pixels.
"""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omabox.actions.values import Region
from omabox.actions.windows import Layer, Window
from omabox.errors import OmaboxError

HEADER = struct.Struct("5i")
TITLE_SIZE = 72
ROW = struct.Struct(f"14i{TITLE_SIZE}s")
# Wayland gives the pointer's position in this many steps for each pixel.
FIXED_POINT = 256


@dataclass(frozen=True)
class XdgSurface:
    """A window or a popup, as its app has described it to Hyprland."""

    number: int
    pid: int
    is_popup: bool
    # The number of a popup's parent, or 0 for a popup of a layer.
    parent: int
    # Whether a click outside the popup only closes it.
    grabs: bool
    redraws: int
    place: Region
    geometry: Region
    title: bytes


@dataclass(frozen=True)
class Popup:
    surface: XdgSurface
    # Without its shadow, from the corner of the window or layer that it belongs to.
    region: Region


@dataclass(frozen=True)
class PointerFocus:
    pid: int
    # None on a layer, a subsurface or an X11 window.
    surface: XdgSurface | None
    # From the corner of the surface, which includes its shadow.
    x: float
    y: float


@dataclass(frozen=True)
class Surfaces:
    by_number: dict[int, XdgSurface]
    pointer: PointerFocus

    @classmethod
    def read(cls, folder: Path) -> "Surfaces":
        try:
            table = (folder / ".surfaces").read_bytes()
        except FileNotFoundError:
            raise OmaboxError(
                "Hyprland does not report where its popups and the pointer are, so no aim can be confirmed",
                hint="use `omabox shot` and `omabox click X Y`",
            ) from None
        pid, number, x, y, rows_used = HEADER.unpack_from(table)
        rows = ROW.iter_unpack(table[HEADER.size : HEADER.size + rows_used * ROW.size])
        by_number = {row[0]: _decode(row) for row in rows if row[0]}
        return cls(by_number, PointerFocus(pid, by_number.get(number), x / FIXED_POINT, y / FIXED_POINT))

    def redraws(self, pid: int) -> list[int]:
        """Return counts that change whenever the process draws more than a caret."""
        return [surface.redraws for surface in self.by_number.values() if surface.pid == pid]

    def toplevel(self, window: Window | Layer, scale: float) -> XdgSurface | None:
        """Return the surface of one of Hyprland's windows. A layer and an X11 window have none."""
        if isinstance(window, Layer) or window.xwayland:
            return None
        title, (width, height) = window.title.encode()[: TITLE_SIZE - 1], window.size
        parents = {surface.parent for surface in self.by_number.values() if surface.place.width}

        def unlikeness(surface: XdgSurface) -> tuple[bool, float, bool]:
            size_gap = abs(surface.geometry.width - width / scale) + abs(surface.geometry.height - height / scale)
            # Of two windows that look the same, the active one has any popups.
            return surface.title != title, round(size_gap), (surface.number in parents) != window.active

        own = [surface for surface in self.by_number.values() if surface.pid == window.pid and not surface.is_popup]
        return min(own, key=unlikeness, default=None)

    def popups(self, window: Window | Layer, scale: float) -> list[Popup]:
        """Return the open popups of a window or a layer, the newest last."""
        toplevel = self.toplevel(window, scale)
        if not toplevel and isinstance(window, Window):
            return []
        corners = {toplevel.number if toplevel else 0: (0, 0)}
        found = []
        for _, surface in sorted(self.by_number.items()):
            if surface.pid == window.pid and surface.place.width and surface.parent in corners:
                region = surface.place.moved(*corners[surface.parent])
                corners[surface.number] = region.x, region.y
                found.append(Popup(surface, region))
        return found


def _decode(row: tuple[Any, ...]) -> XdgSurface:
    number, pid, is_popup, parent, grabs, redraws = row[:6]
    place, geometry, title = Region(*row[6:10]), Region(*row[10:14]), row[14].partition(b"\0")[0]
    return XdgSurface(number, pid, bool(is_popup), parent, bool(grabs), redraws, place, geometry, title)
