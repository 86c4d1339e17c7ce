"""Tying a toolkit's coordinates to what Hyprland shows. On Wayland a toolkit does not know where its windows are."""

import math
from dataclasses import dataclass, replace

from omabox.actions.values import Region
from omabox.actions.windows import Layer, Window
from omabox.elements.widgets.widget import Popup, Space

# A fractional scale rounds sizes.
TOLERANCE = 2
# How much wider than the shadow on its left, or above it, the opposite shadow may be.
SHADOW_IMBALANCE = 32


@dataclass(frozen=True)
class Stage:
    """A window or a layer as Hyprland shows it. Regions are in logical pixels from its corner."""

    surface: Window | Layer
    scale: float
    # The screen that it is on.
    screen: Region
    # The size that the app has drawn, and the shadow to its left and above it. None if the app has not said.
    geometry: Region | None
    # The number by which Hyprland reports the pointer on it. None for a layer or an X11 window.
    number: int | None
    popups: list[Popup]

    @property
    def region(self) -> Region:
        width, height = self.surface.size
        return Region(0, 0, round(width / self.scale), round(height / self.scale))

    @property
    def is_window(self) -> bool:
        return isinstance(self.surface, Window)

    @property
    def is_x11(self) -> bool:
        return isinstance(self.surface, Window) and self.surface.xwayland

    def pixels(self, region: Region) -> Region:
        """Return a region in pixels of the screen's screenshot."""
        return Region.between(*(round(edge * self.scale) for edge in region.corners)).moved(*self.surface.at)

    def space_of_frame(self, extents: Region | None) -> Space:
        """Return the space of the toolkit's frame. It is not anchored while the two disagree about the size."""
        if not extents:
            return Space(is_anchored=False)
        drawn = self.geometry or self.region
        # Browsers count in device pixels, of the true scale or of the next whole one.
        for zoom in (1, self.scale, math.ceil(self.scale)):
            if corner := _corner(extents, zoom, Region(0, 0, drawn.width, drawn.height), (drawn.x, drawn.y)):
                return Space(zoom=zoom).anchored(extents, *corner)
        if not self.geometry and min(extents.width - drawn.width, extents.height - drawn.height) >= -TOLERANCE:
            # The app's minimum size is larger than the window that it was given.
            return Space().anchored(extents, 0, 0)
        return Space(is_anchored=False)

    def space_of_popup(self, extents: Region, outer: Space) -> Space | None:
        """Return the space of a widget that has the size of a popup, and so is that popup. Otherwise return None."""
        for popup in self.popups_after(outer.popup):
            if corner := _corner(extents, outer.zoom, popup.region, popup.shadow):
                return replace(outer.anchored(extents, *corner), popup=popup, padding=(0, 0))
        return None

    def popup_at(self, x: float, y: float) -> Popup | None:
        return next((popup for popup in reversed(self.popups) if popup.region.holds(x, y)), None)

    def popups_after(self, popup: Popup | None) -> list[Popup]:
        return [each for each in self.popups if not popup or each.number > popup.number]


def _corner(extents: Region, zoom: float, shown: Region, shadow: tuple[int, int]) -> tuple[int, int] | None:
    """Return where a widget's corner is if it has the size of `shown`, with or without the shadow. Otherwise None."""
    extra = extents.width / zoom - shown.width, extents.height / zoom - shown.height
    if all(abs(length) <= TOLERANCE for length in extra):
        return shown.x, shown.y
    fits = (
        near - TOLERANCE <= length <= 2 * near + SHADOW_IMBALANCE for length, near in zip(extra, shadow, strict=True)
    )
    if any(shadow) and all(fits) and abs(extra[0] - 2 * shadow[0]) <= 2 * TOLERANCE:
        return shown.x - shadow[0], shown.y - shadow[1]
    return None
