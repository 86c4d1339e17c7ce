"""The quirks of GTK 4 and libadwaita."""

import re
from dataclasses import replace

from omabox.actions.values import Region
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import IN_THE_WINDOW, State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.toolkits.base import Toolkit, filled_by_only_child
from omabox.elements.widgets.widget import Sight, Space, Widget


class Gtk4(Toolkit):
    """GTK 4.10 and later. It adds up the positions of a widget's ancestors, and leaves out their padding."""

    relative_to = IN_THE_WINDOW
    has_bulk_read = True
    reports_changes = True
    disables_by_container = True
    tab_out_of_text = "ctrl+Tab"
    # A container that leaves more room than this around its children is taken to have no padding.
    MAX_PADDING = 20

    def role(self, widget: Widget) -> str:
        # The options of its older drop-down have no role.
        may_be_option = widget.space.popup and widget.kind in (roles.FILLER, roles.PANEL)
        is_option = may_be_option and any(each.kind == roles.COMBO_BOX for each in widget.ancestors())
        return "menuitem" if is_option and State.FOCUSABLE in widget.state else super().role(widget)

    def name(self, widget: Widget) -> str:
        # It repeats some labels within a name, as in "Open Open".
        half = widget.name[: len(widget.name) // 2]
        return half if half and widget.name == f"{half} {half}" and widget.kind != roles.LABEL else widget.name

    def state(self, widget: Widget) -> State:
        # libadwaita draws a modal dialog inside its window, over all the rest, and does not call it modal.
        is_inner_dialog = widget.parent and widget.kind in (roles.DIALOG, roles.ALERT)
        return widget.state | State.MODAL if is_inner_dialog and widget.shown == widget.view else widget.state

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # A stack's page has the position of its child, which is then counted twice.
        if widget.kind == roles.PANEL and (space := filled_by_only_child(widget, children)):
            return space
        inside = [child.extents for child in children if child.extents and child.extents.width]
        if not (widget.extents and inside):
            return widget.space
        inner_left, inner_top, inner_right, inner_bottom = Region.around(inside).corners
        left, top, right, bottom = widget.extents.corners
        # Padding moves no child here, so it all shows as room on the right and at the bottom.
        across = ((right - inner_right) - (inner_left - left)) // 2
        down = ((bottom - inner_bottom) - (inner_top - top)) // 2
        x, y = (length if 0 < length <= self.MAX_PADDING else 0 for length in (across, down))
        return replace(widget.space, padding=(widget.space.padding[0] + x, widget.space.padding[1] + y))


class EarlyGtk4(Gtk4):
    """GTK 4.8 and earlier. Its positions are right, but no state says whether a widget is on show."""

    knows_stacking = True
    DRAWN_CLASSES = ("GtkDrawingArea", "GtkGLArea", "GtkTreeView", "GtkIconView")
    CLASS_NAME = re.compile(r"(Gtk|Adw|Hdy)[A-Z]\w+")
    ANY_CLASS_NAME = re.compile(r"([A-Z][a-z]+){2,}")

    def name(self, widget: Widget) -> str:
        if widget.kind == roles.PAGE_TAB and widget.name == "Tab":
            return ""  # A notebook calls every tab that.
        # It names an unnamed widget after its class.
        pattern = self.CLASS_NAME if widget.kind in roles.ROLES else self.ANY_CLASS_NAME
        return "" if pattern.fullmatch(widget.name) or self.CLASS_NAME.fullmatch(widget.name) else super().name(widget)

    async def sight(self, widget: Widget, is_in_view: bool) -> Sight:
        # What a stack hides lies under its sibling, and what a revealer hides is an only child. Of a chain of only
        # children it is enough to ask the last.
        is_only_child = widget.parent is not None and widget.parent.child_count == 1
        ends_chain = widget.child_count != 1 or widget.kind in roles.ROLES
        if (widget.overlaps_sibling or (is_only_child and ends_chain)) and not await self.is_drawn(widget):
            return Sight.HIDDEN
        return Sight.ON_SHOW if is_in_view else Sight.SCROLLED_AWAY

    async def is_drawn(self, widget: Widget) -> bool:
        # A hidden widget keeps its position, but contains no point.
        box = widget.extents
        return not box or await self._contains(widget, (box.x + box.width // 2, box.y + box.height // 2))

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        return widget.space

    def draws_by_itself(self, widget: Widget) -> bool:
        return widget.name in self.DRAWN_CLASSES or super().draws_by_itself(widget)

    def may_be_checked(self, widget: Widget, role: str) -> bool:
        # It calls a toggle button a button.
        return role == "button" or super().may_be_checked(widget, role)

    async def confirms_without_hit(self, widget: Widget, point: tuple[int, int]) -> bool:
        # Its hit test names no widget for the inner parts of a field, which are not accessible.
        return await self._contains(widget, point)
