"""The quirks of Swing."""

from collections.abc import Hashable

from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.toolkits.base import Toolkit, place_and_name
from omabox.elements.widgets.widget import Space, Widget


class Java(Toolkit):
    """Swing, through its ATK wrapper."""

    sets_values = False
    draws_first_on_top = True
    needs_hover_pause = True

    def role(self, widget: Widget) -> str:
        # A row has the role of the label that draws it.
        if widget.kind == roles.LABEL and widget.parent and State.TRANSIENT in widget.state:
            return "cell" if widget.parent.kind == roles.TABLE else "listitem"
        return super().role(widget)

    async def confirms_without_hit(self, widget: Widget, point: tuple[int, int]) -> bool:
        # A row takes the point for one of its list, and so denies all but the first row's.
        return await self._contains(widget.parent if widget.parent and widget.alias else widget, point)

    async def alias(self, widget: Widget) -> Hashable:
        return await place_and_name(widget) if State.TRANSIENT in widget.state else None

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # It places a menu's entries as if the menu had opened on top of its own title.
        has_entries = widget.kind in roles.MENUS and any(child.kind in roles.MENU_ENTRIES for child in children)
        return Space(is_anchored=False) if has_entries else widget.space
