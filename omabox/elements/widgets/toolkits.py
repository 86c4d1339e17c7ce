"""Each toolkit's quirks. `Toolkit` describes one that does as AT-SPI specifies, and the others say how they differ."""

import re
from collections.abc import Hashable
from dataclasses import replace

from omabox.actions.values import Region
from omabox.elements.targets import CHECKABLES
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import IN_THE_WINDOW, ON_THE_SCREEN, Accessible, State
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.widget import Sight, Space, Widget

# In logical pixels.
MIN_CANVAS = 100
LINE_HEIGHT = 18


class Toolkit:
    relative_to = ON_THE_SCREEN
    # Whether Cache.GetItems gives the widgets that have been read before, and no others.
    has_bulk_read = False
    # Whether only a disabled container says that it is, and not the widgets in it.
    disables_by_container = False
    # Whether its hit test knows which of two overlapping widgets is on top.
    knows_stacking = False
    # Whether a widget may be drawn outside a parent that has no size.
    overflows = False
    # Whether a container's own text holds what is written in it, with U+FFFC in place of each child.
    embeds_text = False
    # Whether it needs a pause between the pointer's arrival and a press.
    needs_hover_pause = False
    # Whether a dialog that a widget's own action opens keeps the app from answering until it closes.
    action_blocks = False
    # Whether a slider or a spin button can be told its value.
    sets_values = True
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
        if region and shown and widget.kind in roles.BUTTONS and State.EXPANDED in widget.state:
            # An open expander's region includes what it shows.
            return shown.overlap(Region(region.x, region.y, min(region.width, LINE_HEIGHT), LINE_HEIGHT))
        return shown

    def takes_lines(self, field: Widget) -> bool:
        return State.MULTI_LINE in field.state or field.kind == roles.TEXT_DOCUMENT

    async def confirms_without_hit(self, widget: Widget, point: tuple[int, int]) -> bool:
        """Return whether a widget that its ancestors' hit tests do not reach is at the point nevertheless."""
        # Such a test takes the first child at the point, even a hidden one. `aiming` looks for those on top.
        return not self.knows_stacking and await self._contains(widget, point)

    async def _contains(self, widget: Widget, point: tuple[int, int]) -> bool:
        return bool(await widget.accessible.call("Component.Contains", "iiu", *point, self.relative_to))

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

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        """Return the space that the positions of a widget's children are in."""
        return widget.space

    async def cell_named(self, table: Widget, name: str) -> Accessible | None:
        """Return the cell that has this name, if that can be told without a search."""
        return None


class Gtk3(Toolkit):
    action_blocks = True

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
        if widget.kind == roles.PANEL and (space := _filled_by_only_child(widget, children)):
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


class Gtk4(Toolkit):
    """GTK 4.10 and later. It adds up the positions of a widget's ancestors, and leaves out their padding."""

    relative_to = IN_THE_WINDOW
    has_bulk_read = True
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
        if widget.kind == roles.PANEL and (space := _filled_by_only_child(widget, children)):
            return space
        inside = [child.extents for child in children if child.extents and child.extents.width]
        if not (widget.extents and inside):
            return widget.space
        lefts, tops, rights, bottoms = zip(*(extents.corners for extents in inside), strict=True)
        left, top, right, bottom = widget.extents.corners
        # Padding moves no child here, so it all shows as room on the right and at the bottom.
        across = ((right - max(rights)) - (min(lefts) - left)) // 2
        down = ((bottom - max(bottoms)) - (min(tops) - top)) // 2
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
        extents = widget.extents
        if extents and widget.parent and widget.parent.child_count > 1:
            # A page that is no longer on show keeps its position, but contains no point.
            middle = extents.x + extents.width // 2, extents.y + extents.height // 2
            if not await self._contains(widget, middle):
                return Sight.HIDDEN
        return Sight.ON_SHOW if is_in_view else Sight.SCROLLED_AWAY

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


class Qt(Toolkit):
    """Qt 5 and 6. Qt 5's positions are wrong unless they are asked for as on the screen."""

    # Qt Quick ignores a press that arrives together with the motion.
    needs_hover_pause = True

    def is_modal(self, frame: Widget) -> bool:
        # Qt does not say which dialogs are modal, but most are, and a click behind one is lost.
        return State.MODAL in frame.state or frame.kind in (roles.DIALOG, roles.ALERT)

    async def alias(self, widget: Widget) -> Hashable:
        return await _place_and_name(widget) if widget.parent and widget.parent.kind == roles.TREE else None

    def state(self, widget: Widget) -> State:
        if widget.kind == roles.PAGE_TAB and State.FOCUSED in widget.state:
            return widget.state & ~State.FOCUSED | State.SELECTED  # That is how it marks the current tab.
        if roles.ROLES.get(widget.kind) in ("columnheader", "rowheader"):
            return widget.state | State.ENABLED
        return widget.state

    def clickable_part(self, widget: Widget) -> Region | None:
        # A group that can be checked has the role of a check box, and the region of all that is in it.
        return None if roles.ROLES.get(widget.kind) == "checkbox" and widget.child_count else widget.shown

    def clips(self, widget: Widget) -> bool:
        # A scroll area has the role of a plain container.
        return widget.kind in (roles.FILLER, roles.PANEL) or super().clips(widget)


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


class WebKit(Gecko):
    """The page in a WebKitGTK view, which another process serves."""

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

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # The list of a page's drop-down is a popup, though its options have their positions in the window.
        is_list = widget.kind == roles.MENU and widget.parent and widget.parent.kind == roles.COMBO_BOX
        if is_list and (popups := stage.popups_after(widget.space.popup)):
            return replace(widget.space, popup=popups[-1])
        return widget.space


class Java(Toolkit):
    """Swing, through its ATK wrapper."""

    sets_values = False
    needs_hover_pause = True

    def role(self, widget: Widget) -> str:
        # A row has the role of the label that draws it.
        if widget.kind == roles.LABEL and widget.parent and State.TRANSIENT in widget.state:
            return "cell" if widget.parent.kind == roles.TABLE else "listitem"
        return super().role(widget)

    async def alias(self, widget: Widget) -> Hashable:
        return await _place_and_name(widget) if State.TRANSIENT in widget.state else None

    async def inner_space(self, widget: Widget, children: list[Widget], stage: Stage) -> Space:
        # It places a menu's entries as if the menu had opened on top of its own title.
        has_entries = widget.kind in roles.MENUS and any(child.kind in roles.MENU_ENTRIES for child in children)
        return Space(is_anchored=False) if has_entries else widget.space


async def _place_and_name(row: Widget) -> Hashable:
    """Identify a row by both, so that its ref does not pass to another row that takes its place."""
    return await row.accessible.call("Accessible.GetIndexInParent"), row.name


def _filled_by_only_child(widget: Widget, children: list[Widget]) -> Space | None:
    """Return the space that puts an only child of the widget's own size on top of it, or None if there is none."""
    extents = children[0].extents if len(children) == 1 else None
    if not (extents and widget.extents) or _size(extents) != _size(widget.extents):
        return None
    region = widget.space.region(widget.extents)
    return replace(widget.space.anchored(extents, region.x, region.y), is_anchored=widget.space.is_anchored)


def _size(region: Region) -> tuple[int, int]:
    return region.width, region.height


async def toolkit_of(application: Accessible) -> Toolkit:
    name = str(await application.get("Application.ToolkitName") or "")
    if name == "GTK":
        version = re.findall(r"\d+", str(await application.get("Application.Version") or ""))
        return EarlyGtk4() if tuple(map(int, version)) < (4, 10) else Gtk4()
    if name in ("gtk", "VCL"):
        return LibreOffice() if await application.name() in ("soffice", "soffice.bin") else Gtk3()
    by_name = {"Qt": Qt, "Gecko": Gecko, "Chromium": Chromium, "WebKitGTK": WebKit, "J2SE-access-bridge": Java}
    return by_name.get(name, Toolkit)()
