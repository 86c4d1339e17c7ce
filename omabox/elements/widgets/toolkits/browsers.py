"""The quirks of Firefox, WebKitGTK, Chromium and Electron."""

import re
from dataclasses import replace

from omabox.actions.values import Region
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import IN_THE_WINDOW, State
from omabox.elements.widgets.stage import TOLERANCE, Stage
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.widget import Sight, Space, Widget


class Browser(Toolkit):
    knows_stacking = True
    overflows = True

    async def sight(self, widget: Widget, is_in_view: bool) -> Sight:
        # A collapsed toolbar and the list of a closed drop-down both count as showing.
        above = widget.parent
        is_closed_list = above and above.kind == roles.COMBO_BOX and State.EXPANDED not in above.state
        if (is_closed_list and widget.kind in roles.MENUS) or (widget.kind == roles.TOOLBAR and not widget.extents):
            return Sight.HIDDEN
        return await super().sight(widget, is_in_view)


class Gecko(Browser):
    embeds_text = True

    def hit_test_points(self, point: tuple[int, int], stage: Stage) -> list[tuple[int, int]]:
        # Its hit test counts in device pixels, though its positions do not.
        return list(dict.fromkeys([(round(point[0] * stage.scale), round(point[1] * stage.scale)), point]))


class WebKit(Browser):
    """The page in a WebKitGTK view, which another process serves."""

    embeds_text = True

    def may_be_seen(self, state: State) -> bool:
        # It lists nothing that is hidden, and gives its scrolled view no state.
        return State.DEFUNCT not in state

    async def sight(self, widget: Widget, is_in_view: bool) -> Sight:
        if widget.kind in (roles.SCROLL_PANE, roles.WEB_DOCUMENT):
            return Sight.ON_SHOW
        return await super().sight(widget, is_in_view)

    async def extents(self, widget: Widget) -> Region | None:
        extents = await super().extents(widget)
        # The view's own position moves as its page scrolls, by as much as its position within itself.
        is_view = any(each.accessible.app != widget.accessible.app for each in widget.ancestors()[:2])
        if is_view and widget.kind in (roles.FILLER, roles.SCROLL_PANE):
            scrolled = await widget.accessible.extents(IN_THE_WINDOW)
            return extents.moved(-scrolled.x, -scrolled.y) if extents and scrolled else extents
        return extents


class Chromium(Browser):
    """Chromium and Electron."""

    SHORTCUT = re.compile(r" ((Ctrl|Alt|Shift|Super)\+.+|F\d\d?)$")

    def name(self, widget: Widget) -> str:
        return self.SHORTCUT.sub("", widget.name) if widget.kind in roles.MENU_ENTRIES else widget.name

    def own_space(self, widget: Widget, stage: Stage) -> Space:
        # A page counts in device pixels, and the window around it in logical ones.
        holder = widget.parent.region if widget.parent and widget.kind == roles.WEB_DOCUMENT else None
        if not (holder and widget.extents) or any(each.kind == roles.WEB_DOCUMENT for each in widget.ancestors()):
            return widget.space
        room = holder.grown(TOLERANCE)
        for zoom in sorted({widget.space.zoom, stage.scale}):
            space = replace(widget.space, zoom=zoom)
            if space.region(widget.extents).overlap(room) == space.region(widget.extents):
                return space
        return replace(widget.space, is_anchored=False)

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # The list of a page's drop-down is a popup, though its options have their positions in the window.
        is_list = widget.kind == roles.MENU and widget.parent and widget.parent.kind == roles.COMBO_BOX
        if is_list and (popups := stage.popups_after(widget.space.popup)):
            return replace(widget.space, popup=popups[-1])
        return widget.space
