"""The quirks of Qt and Qt Quick."""

from collections.abc import Hashable

from omabox.actions.values import Region
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.toolkits.base import Toolkit, place_and_name
from omabox.elements.widgets.widget import Widget


class Qt(Toolkit):
    """Qt 5 and 6. Qt 5's positions are wrong unless they are asked for as on the screen."""

    # Qt Quick ignores a press that arrives together with the motion.
    needs_hover_pause = True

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

    def clips(self, widget: Widget) -> bool:
        # A scroll area has the role of a plain container.
        return widget.kind in (roles.FILLER, roles.PANEL) or super().clips(widget)
