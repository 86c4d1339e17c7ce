"""A widget as it was read, with its place in its window."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from enum import Enum

from omabox.actions.values import Region
from omabox.elements.widgets.atspi import Accessible, State


@dataclass(frozen=True)
class Popup:
    """A menu or a popover that Hyprland shows for a window."""

    number: int
    # In logical pixels from the window's corner, without the shadow.
    region: Region
    # How far the shadow reaches to the left and upwards.
    shadow: tuple[int, int]
    # Whether a click outside it only closes it.
    grabs: bool


@dataclass(frozen=True)
class Space:
    """Converts between a toolkit's coordinates and logical pixels from the window's corner."""

    x: float = 0
    y: float = 0
    # The toolkit's units in one logical pixel.
    zoom: float = 1
    popup: Popup | None = None
    # False if the toolkit's positions could not be tied to anything that Hyprland shows.
    is_anchored: bool = True
    # How much further right and down the widgets probably are, in a toolkit that leaves out padding.
    padding: tuple[int, int] = field(default=(0, 0), compare=False)

    def region(self, extents: Region) -> Region:
        x, y, zoom = self.x, self.y, self.zoom
        left, top, right, bottom = extents.corners
        return Region.between(
            round(left / zoom + x), round(top / zoom + y), round(right / zoom + x), round(bottom / zoom + y)
        )

    def padded_region(self, extents: Region) -> Region:
        return self.region(extents).moved(*self.padding)

    def toolkit_point(self, x: float, y: float) -> tuple[int, int]:
        return int((x - self.x) * self.zoom), int((y - self.y) * self.zoom)

    def anchored(self, extents: Region, x: float, y: float) -> "Space":
        """Return the space in which the corner of `extents` is at `x`, `y`."""
        return replace(self, x=x - extents.x / self.zoom, y=y - extents.y / self.zoom, is_anchored=True)


class Sight(Enum):
    ON_SHOW = "on show"
    SCROLLED_AWAY = "scrolled away"
    HIDDEN = "hidden"


@dataclass(eq=False, slots=True)
class Widget:
    """It is the `key` of an element's Node, and equal to any other reading of the same object."""

    accessible: Accessible
    parent: "Widget | None"
    # AT-SPI's number for its role.
    kind: int = 0
    name: str = ""
    state: State = State.DEFUNCT
    child_count: int = 0
    # In the toolkit's coordinates.
    extents: Region | None = None
    space: Space = Space(is_anchored=False)
    # The part of the window that its ancestors leave for it.
    view: Region | None = None
    sight: Sight = Sight.HIDDEN
    # Whether some of its children are scrolled out of view.
    has_more: bool = False
    overlaps_sibling: bool = False
    is_sheet_cell: bool = False
    # What tells it from its siblings, if its toolkit makes a new object for it each time that it is asked.
    alias: Hashable = None

    @property
    def identity(self) -> Hashable:
        return self.accessible if self.alias is None else (self.parent, self.alias)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Widget) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def region(self) -> Region | None:
        """Return the whole widget's region, in logical pixels from its window's corner."""
        return self.space.padded_region(self.extents) if self.extents and self.space.is_anchored else None

    @property
    def shown(self) -> Region | None:
        """Return the part of its region that is in view."""
        region = self.region
        return region.overlap(self.view) if region and self.view and self.sight is Sight.ON_SHOW else None

    @property
    def is_enabled(self) -> bool:
        # LibreOffice sets only the one flag, and GTK 4 only the other.
        return bool(self.state & (State.ENABLED | State.SENSITIVE))

    @property
    def top(self) -> "Widget":
        """Return the window or the popup that it is in, which may be itself."""
        return self.parent.top if self.parent else self

    def ancestors(self) -> list["Widget"]:
        """Return the widget's ancestors, from its parent up to its window."""
        found, above = [], self.parent
        while above:
            found.append(above)
            above = above.parent
        return found
