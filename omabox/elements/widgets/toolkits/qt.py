"""The quirks of Qt and Qt Quick."""

from collections.abc import Hashable
from dataclasses import replace

from omabox.actions.values import Region
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.toolkits.base import Toolkit, place_and_name
from omabox.elements.widgets.widget import Space, Widget


class Qt(Toolkit):
    """Qt 5 and 6. Qt 5's positions are wrong unless they are asked for as on the screen."""

    # Qt Quick ignores a press that arrives together with the motion.
    needs_hover_pause = True
    types_dates = False
    may_lack_ids = True

    def is_modal(self, frame: Widget) -> bool:
        # Qt does not say which dialogs are modal, but most are, and a click behind one is lost.
        return State.MODAL in frame.state or frame.kind in (roles.DIALOG, roles.ALERT)

    async def alias(self, widget: Widget) -> Hashable:
        return await place_and_name(widget) if widget.parent and widget.parent.kind == roles.TREE else None

    def state(self, widget: Widget) -> State:
        if widget.kind == roles.PAGE_TAB and State.FOCUSED in widget.state:
            return widget.state & ~State.FOCUSED | State.SELECTED  # That is how it marks the current tab.
        if roles.ROLES.get(widget.kind) in ("columnheader", "rowheader"):
            return widget.state | State.ENABLED
        if widget.kind == roles.DIALOG and widget.parent and not widget.parent.parent:
            return widget.state | State.MODAL  # Qt Quick draws its popups inside the window.
        return widget.state

    def clickable_part(self, widget: Widget) -> Region | None:
        # A group that can be checked has the role of a check box, and the region of all that is in it.
        return None if roles.ROLES.get(widget.kind) == "checkbox" and widget.child_count else widget.shown

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # A drop-down's list may be smaller than its popup, which also has a margin and arrows.
        popups = stage.popups_after(widget.space.popup) if widget.kind == roles.COMBO_BOX else []
        lists = [child for child in children if child.kind in roles.LISTS and State.SHOWING in child.state]
        if not (popups and len(lists) == len(children) == 1 and (extents := lists[0].extents)):
            return widget.space
        region, popup = widget.space.region(extents), popups[-1]
        return replace(widget.space, popup=popup) if region.overlap(popup.region) == region else widget.space

    async def close_list(self, drop_down: Widget) -> bool:
        # Qt hands Escape on to the dialog too, which then closes.
        accessible = drop_down.accessible
        actions = [action[0] for action in await accessible.call("Action.GetActions") or []]
        return "Press" in actions and bool(await accessible.call("Action.DoAction", "i", actions.index("Press")))

    def hides_rows_out_of_view(self, parent: Widget) -> bool:
        return parent.kind in (roles.TABLE, roles.TREE)

    def clips(self, widget: Widget) -> bool:
        # A scroll area has the role of a plain container.
        return widget.kind in (roles.FILLER, roles.PANEL) or super().clips(widget)
