"""What is expected of a toolkit that does as AT-SPI specifies. Each real one says how it differs."""

from collections.abc import Hashable
from dataclasses import replace

from omabox.actions.values import Region
from omabox.elements.targets import CHECKABLES
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import ON_THE_SCREEN, Accessible, State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.widget import Sight, Space, Widget

# In logical pixels.
MIN_CANVAS = 100
LINE_HEIGHT = 18


class Toolkit:
    relative_to = ON_THE_SCREEN
    # Whether Cache.GetItems gives the widgets that have been read before, and no others.
    has_bulk_read = False
    # Whether it sends an event for each change, though no screen reader has asked for them.
    reports_changes = False
    # Whether only a disabled container says that it is, and not the widgets in it.
    disables_by_container = False
    # Whether its hit test knows which of two overlapping widgets is on top.
    knows_stacking = False
    # Otherwise: whether the first of two overlapping widgets is on top, and not the last.
    draws_first_on_top = False
    # Whether a widget may be drawn outside a parent that has no size.
    overflows = False
    # Whether a container's own text holds what is written in it, with U+FFFC in place of each child.
    embeds_text = False
    # Whether it needs a pause between the pointer's arrival and a press.
    needs_hover_pause = False
    # Whether a dialog that a widget's own action opens keeps the app from answering until it closes.
    action_blocks = False
    # Whether a date or a time, which is a spin button with no range, can be typed as a whole.
    types_dates = True
    # Whether a slider or a spin button can be told its value.
    sets_values = True
    # Whether some of its versions report no ids, so that a widget's description serves as one too.
    may_lack_ids = False
    # In a toolkit that cannot be told to focus a widget: the key that moves the focus on, even out of a text view.
    tab_out_of_text: str | None = None

    def role(self, widget: Widget) -> str:
        above = widget.parent.kind if widget.parent else 0
        if widget.kind == roles.MENU and State.SELECTABLE in widget.state and above != roles.COMBO_BOX:
            return "menuitem"  # One object stands for an entry and its submenu.
        if widget.kind == roles.FRAME and widget.parent:
            return "group"
        if not widget.parent and widget.kind not in roles.ROLES:
            return "window"
        if widget.kind in (roles.PANEL, roles.FILLER) and self.draws_by_itself(widget):
            return "canvas"
        return roles.ROLES.get(widget.kind, "group")

    def draws_by_itself(self, widget: Widget) -> bool:
        """Return whether an empty container takes input and draws its own contents, as Thunar's icon view does."""
        is_large = bool(widget.shown and min(widget.shown.width, widget.shown.height) >= MIN_CANVAS)
        return is_large and State.FOCUSABLE in widget.state and not (widget.child_count or self.name(widget))

    def name(self, widget: Widget) -> str:
        return widget.name

    def state(self, widget: Widget) -> State:
        return widget.state

    async def is_check_box(self, cell: Widget) -> bool:
        """Return whether a table's cell is drawn as a check box."""
        return False

    async def extents(self, widget: Widget) -> Region | None:
        return await widget.accessible.extents(self.relative_to)

    def is_modal(self, frame: Widget) -> bool:
        """Return whether a frame blocks the app's other frames."""
        return State.MODAL in frame.state

    async def alias(self, widget: Widget) -> Hashable:
        """Return what tells a widget from its siblings, if the toolkit makes a new object for it at each call."""
        return widget.name if widget.is_sheet_cell else None

    def is_sheet(self, widget: Widget | None) -> bool:
        """Return whether the widget is a table whose cells are named by their addresses, and take typed text."""
        return False

    def may_be_checked(self, widget: Widget, role: str) -> bool:
        return role in (*CHECKABLES, "menuitem", "listitem", "cell", "treeitem")

    def clickable_part(self, widget: Widget) -> Region | None:
        """Return the part of the widget that is on show and takes a click, or None if that is not known."""
        region, shown = widget.region, widget.shown
        if region and shown and widget.kind in roles.BUTTONS and State.EXPANDABLE in widget.state:
            # Only an expander's arrow and label take a click, though its region includes all that it shows.
            return shown.overlap(Region(region.x, region.y, 2 * LINE_HEIGHT, LINE_HEIGHT))
        return shown

    def takes_lines(self, field: Widget) -> bool:
        return State.MULTI_LINE in field.state or field.kind == roles.TEXT_DOCUMENT

    async def confirms_without_hit(self, widget: Widget, point: tuple[int, int]) -> bool:
        """Return whether a widget that its ancestors' hit tests do not reach is at the point nevertheless."""
        # Such a test takes the first child at the point, even a hidden one. `aiming` looks for those on top.
        return not self.knows_stacking and await self._contains(widget, point)

    async def _contains(self, widget: Widget, point: tuple[int, int]) -> bool:
        return bool(await widget.accessible.call("Component.Contains", "iiu", *point, self.relative_to))

    def hides_rows_out_of_view(self, parent: Widget) -> bool:
        """Return whether a widget's children say that they are invisible when they are only scrolled away."""
        return False

    def may_be_seen(self, state: State) -> bool:
        """Return whether a widget in this state is on show, or could be scrolled into view."""
        return State.VISIBLE in state or State.TRANSIENT in state

    def clips(self, widget: Widget) -> bool:
        """Return whether whatever lies outside the widget is scrolled out of view."""
        return widget.kind in roles.CLIPPING

    async def sight(self, widget: Widget, is_in_view: bool) -> Sight:
        # A row that is out of view may have no position.
        is_row = widget.parent is not None and widget.parent.kind in roles.LISTS
        if not is_in_view or (is_row and not widget.extents):
            return Sight.SCROLLED_AWAY
        return Sight.ON_SHOW if State.SHOWING in widget.state and State.VISIBLE in widget.state else Sight.HIDDEN

    async def is_drawn(self, widget: Widget) -> bool:
        """Return whether a widget that was read as on show is so now."""
        return State.SHOWING in await widget.accessible.state()

    def own_space(self, widget: Widget, stage: Stage) -> Space:
        """Return the space of a widget's own position, which is usually that of its siblings."""
        return widget.space

    def hit_test_points(self, point: tuple[int, int], stage: Stage) -> list[tuple[int, int]]:
        """Return a point of its coordinates as its hit test takes it, in each way that some version does."""
        return [point]

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        """Return the space that the positions of a widget's children are in."""
        return widget.space

    async def close_list(self, drop_down: Widget) -> bool:
        """Close a drop-down's list, if the Escape key is not the way to do it. Return whether that was done."""
        return False

    async def cell_named(self, table: Widget, name: str) -> Accessible | None:
        """Return the cell that has this name, if that can be told without a search."""
        return None


async def place_and_name(row: Widget) -> Hashable:
    """Identify a row by both, so that its ref does not pass to another row that takes its place."""
    return await row.accessible.call("Accessible.GetIndexInParent"), row.name


def filled_by_only_child(widget: Widget, children: list[Widget]) -> Space | None:
    """Return the space that puts an only child of the widget's own size on top of it, or None if there is none."""
    extents = children[0].extents if len(children) == 1 else None
    if not (extents and widget.extents) or _size(extents) != _size(widget.extents):
        return None
    region = widget.space.region(widget.extents)
    return replace(widget.space.anchored(extents, region.x, region.y), is_anchored=widget.space.is_anchored)


def _size(region: Region) -> tuple[int, int]:
    return region.width, region.height
