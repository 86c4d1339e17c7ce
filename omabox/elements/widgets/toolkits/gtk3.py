"""The quirks of GTK 3, and of LibreOffice, which draws with it."""

import re

from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import IN_THE_WINDOW, Accessible, State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.toolkits.base import Toolkit, filled_by_only_child
from omabox.elements.widgets.widget import Sight, Space, Widget


class Gtk3(Toolkit):
    action_blocks = True

    def role(self, widget: Widget) -> str:
        # A notebook may hide its tabs.
        return "group" if widget.kind == roles.PAGE_TAB and not widget.extents else super().role(widget)

    async def is_check_box(self, cell: Widget) -> bool:
        if cell.name or cell.child_count or not await cell.accessible.has("Action"):
            return False
        return any(action[0].lower() == "toggle" for action in await cell.accessible.call("Action.GetActions") or [])

    async def sight(self, widget: Widget, is_in_view: bool) -> Sight:
        # It gives no position for a widget that is scrolled away, just as for one on a page that is not on show.
        above = widget.parent
        if widget.extents or State.SHOWING in widget.state or not above:
            return await super().sight(widget, is_in_view)
        if above.kind == roles.PAGE_TAB or (above.kind == roles.MENU and State.SELECTABLE in above.state):
            return Sight.HIDDEN
        is_scrolled = any(each.kind in roles.CLIPPING for each in widget.ancestors())
        return Sight.SCROLLED_AWAY if is_scrolled else Sight.HIDDEN

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # A submenu has no object of its own, and only its entries' positions in their own window are right.
        is_submenu = widget.kind == roles.MENU and State.SELECTABLE in widget.state and not stage.is_x11
        entry = next((child for child in children if child.extents and State.SHOWING in child.state), None)
        if not (is_submenu and entry and entry.extents):
            return widget.space
        inside = await entry.accessible.extents(IN_THE_WINDOW)
        popup = next((each for each in stage.popups_after(widget.space.popup) if each.grabs), None)
        if not (inside and popup):
            return Space(is_anchored=False)
        corner = inside.moved(popup.region.x - popup.shadow[0], popup.region.y - popup.shadow[1])
        return Space(popup=popup).anchored(entry.extents, corner.x, corner.y)


class LibreOffice(Gtk3):
    embeds_text = True
    CELL_ADDRESS = re.compile(r"([a-z]{1,3})([1-9][0-9]{0,7})")

    def role(self, widget: Widget) -> str:
        return "textbox" if widget.kind == roles.TEXT_DOCUMENT else super().role(widget)

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # GTK's widgets and LibreOffice's own nest in each other, and only GTK's count the menu bar's height.
        if widget.kind == roles.PANEL and (space := filled_by_only_child(widget, children)):
            return space
        return await super().inner_space(widget, children, stage)

    def is_sheet(self, widget: Widget | None) -> bool:
        return bool(widget and widget.parent and widget.parent.kind == roles.SPREADSHEET and widget.kind == roles.TABLE)

    async def cell_named(self, table: Widget, name: str) -> Accessible | None:
        if not (self.is_sheet(table) and (address := self.CELL_ADDRESS.fullmatch(name))):
            return None
        column = 0
        for letter in address[1]:
            column = column * 26 + ord(letter) - ord("a") + 1
        sheet = table.accessible
        return sheet.other(await sheet.call("Table.GetAccessibleAt", "ii", int(address[2]) - 1, column - 1))
