"""Reading a window's widgets as a tree of elements. What is not on show is not read, unless it is asked for."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from omabox.actions.values import Region
from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node
from omabox.elements.widgets import describing, roles
from omabox.elements.widgets.atspi import Accessible, State, for_each
from omabox.elements.widgets.desktop import App, Facts
from omabox.elements.widgets.long_lists import LongList, is_long
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.widget import Sight, Space, Widget

MAX_DEPTH = 100
# How many widgets that are out of view are read, at most, in search of a name.
MAX_SEARCHED = 5000
# A border or a shadow may reach this many logical pixels out of a view.
MAX_OVERHANG = 16
SOCKET_STATE = State.VISIBLE | State.SHOWING | State.SENSITIVE
# What is inside these is a part of the widget itself.
LEAVES = ("textbox", "slider", "spinbutton", "image")


@dataclass
class Scope:
    """What to read besides the widgets that are on show."""

    # Whatever may have this normalized name, wherever it is scrolled to.
    name: str | None = None
    # Whatever may have this as a part of its normalized name, and the rest of its row.
    part: str | None = None
    # One widget, wherever it is scrolled to.
    goal: Widget | None = None
    # That widget and its ancestors. Each maps to the next one down.
    path: dict[Accessible, Accessible | None] = field(default_factory=dict)
    # Whether to read everything in it too, or with no goal everything in the window.
    whole: bool = False
    # How many more widgets that are out of view may be read.
    allowance: int = MAX_SEARCHED
    # Whether something has been left out because it is out of view.
    is_partial: bool = False
    # The cells of the rows of long tables that hold `part`. GTK 3 gives no position by which to tell a row.
    cells_of_found_rows: set[Accessible] = field(default_factory=set)
    # Whether a list was too long to search to its end for `part`.
    has_unsearched_rows: bool = False

    @property
    def is_plain(self) -> bool:
        return self.name is None and self.part is None and not self.path

    @classmethod
    def toward(cls, widget: Widget, *, whole: bool = False, allowance: int = MAX_SEARCHED) -> "Scope":
        path: dict[Accessible, Accessible | None] = {widget.accessible: None}
        for each in (widget, *widget.ancestors()):
            if each.parent:
                path[each.parent.accessible] = each.accessible if each.alias is None else None
        name = normalize_name(widget.name) if widget.alias is not None else None
        return cls(name, goal=widget, path=path, whole=whole, allowance=allowance)


class Inherited(NamedTuple):
    """What a widget takes over from its ancestors."""

    depth: int = 0
    is_disabled: bool = False
    # Whether it is read even if it is out of view.
    is_whole: bool = False


@dataclass
class Reader:
    """Reads the frames of one app, once."""

    app: App
    stage: Stage
    scope: Scope
    bulk: dict[str, Facts]
    # Every widget that has been read, with or without a node of its own.
    widgets: dict[Accessible, Widget] = field(default_factory=dict)
    _window_space: Space = field(default_factory=Space)

    async def read_window(self, frame: Accessible) -> list[Node]:
        widget = await self._load(frame, None)
        extents = widget.extents
        if not extents and widget.child_count and (content := await frame.child(0)):
            # Swing gives none for a window.
            extents = await content.extents(self.app.toolkit.relative_to)
        widget.space, widget.view = self.stage.space_of_frame(extents), self.stage.region
        self._window_space = widget.space
        return await self._read(widget, Inherited())

    async def read_popup(self, frame: Accessible) -> list[Node]:
        """Read a frame of the app that has no window, if it is one of this window's popups."""
        widget = await self._load(frame, None)
        space = self._window_space
        if widget.extents and not self.stage.is_x11:
            space = self.stage.space_of_popup(widget.extents, space) or Space(is_anchored=False)
        if not (space.is_anchored and widget.extents):
            return []
        widget.space, widget.view = space, self.stage.screen
        return await self._read(widget, Inherited())

    async def read_again(self, known: Widget) -> Node | None:
        """Describe a widget as it is now, wherever it has gone."""
        accessible = known.accessible
        widget = replace(known, state=await accessible.state(), name=await accessible.name())
        if State.DEFUNCT in widget.state:
            return None
        widget.child_count = await accessible.child_count()
        widget.extents = await self.app.toolkit_of(accessible).extents(widget)
        widget.sight, widget.view = Sight.ON_SHOW, self.stage.screen
        nodes = await self._describe(widget, Inherited())
        return next((node for node in nodes if node.key == known), None)

    async def _load(self, accessible: Accessible, parent: Widget | None) -> Widget:
        widget, toolkit = Widget(accessible, parent), self.app.toolkit_of(accessible)
        facts = self.bulk.get(accessible.path) if accessible.app == self.app.name else None
        widget.state = facts.state if facts else await accessible.state()
        if not widget.state and parent:
            # The socket of a web view has neither a state nor a position of its own.
            widget.state, widget.child_count = SOCKET_STATE, await accessible.child_count()
            if accessible.app == parent.accessible.app:
                return widget
        if parent and State.FOCUSABLE in widget.state and toolkit.hides_rows_out_of_view(parent):
            widget.state |= State.VISIBLE
        if not toolkit.may_be_seen(widget.state):
            return widget
        widget.kind = facts.kind if facts else await accessible.kind()
        if widget.kind in roles.LEFT_OUT:
            widget.state = State.DEFUNCT
            return widget
        widget.name = facts.name if facts else await accessible.name()
        widget.child_count = facts.child_count if facts else await accessible.child_count()
        widget.extents = await toolkit.extents(widget)
        widget.is_sheet_cell = toolkit.is_sheet(parent)
        widget.alias = await toolkit.alias(widget)
        return widget

    async def _read(self, widget: Widget, inherited: Inherited) -> list[Node]:
        toolkit = self.app.toolkit_of(widget.accessible)
        if widget.accessible in self.widgets or inherited.depth > MAX_DEPTH or not toolkit.may_be_seen(widget.state):
            return []
        widget.space = toolkit.own_space(widget, self.stage)
        self._place_in_popup(widget, toolkit)
        widget.sight = await self._sight(widget, toolkit)
        if self.scope.whole and self.scope.goal in (None, widget):
            inherited = inherited._replace(is_whole=True)
        if widget.sight is Sight.HIDDEN:
            return []
        if widget.sight is Sight.SCROLLED_AWAY and not self._admits(widget, inherited.is_whole):
            return []
        self.widgets[widget.accessible] = widget
        return await self._describe(widget, inherited)

    async def _describe(self, widget: Widget, inherited: Inherited) -> list[Node]:
        toolkit = self.app.toolkit_of(widget.accessible)
        role, widget.state = toolkit.role(widget), toolkit.state(widget)
        node = Node(role, toolkit.name(widget), None, describing.states_of(widget.state), widget)
        node.interactive = role in roles.INTERACTIVE
        is_disabled = inherited.is_disabled or not widget.is_enabled
        if node.interactive and is_disabled:
            node.states += ("disabled",)
        if shown := widget.shown:
            node.rect = self.stage.pixels(shown)
        if role not in LEAVES and not self._holds_only_its_label(node, widget):
            passes_on = is_disabled and toolkit.disables_by_container
            await self._read_inside(node, widget, Inherited(inherited.depth + 1, passes_on, inherited.is_whole))
        await describing.complete(node, widget, toolkit)
        if widget.sight is Sight.SCROLLED_AWAY:
            node.states += ("offscreen",)
        return describing.tidy(node, State.FOCUSABLE in widget.state)

    def _holds_only_its_label(self, node: Node, widget: Widget) -> bool:
        """Return whether the bulk read shows that a widget's one child is a label that repeats its name."""
        if widget.child_count != 1 or not (node.interactive and node.name):
            return False
        inside = [facts for facts in self.bulk.values() if facts.parent == widget.accessible.path]
        return len(inside) == 1 and inside[0].kind == roles.LABEL and inside[0].name in node.name

    def _place_in_popup(self, widget: Widget, toolkit: Toolkit) -> None:
        # An entry of a menu may happen to have the size of a short submenu.
        may_be_popup = widget.parent and widget.child_count and toolkit.role(widget) not in roles.INTERACTIVE
        if may_be_popup and widget.extents:
            widget.space = self.stage.space_of_popup(widget.extents, widget.space) or widget.space
        if widget.space.popup and (not widget.parent or widget.parent.space.popup != widget.space.popup):
            widget.view = widget.space.popup.region.overlap(self.stage.screen)
        elif self.stage.is_x11 and widget.parent and roles.MENUS & {widget.kind, widget.parent.kind}:
            # On X11 a menu's position is right, and may be outside its window.
            widget.view = self.stage.screen

    async def _sight(self, widget: Widget, toolkit: Toolkit) -> Sight:
        extents, region = widget.extents, widget.region
        if not widget.parent:
            return Sight.ON_SHOW
        if extents and not (extents.width and extents.height):
            if not toolkit.overflows:
                return Sight.SCROLLED_AWAY if widget.is_sheet_cell else Sight.HIDDEN
            region = None
        is_in_view = (
            bool(widget.view and region.overlap(widget.view)) if region else widget.parent.sight is Sight.ON_SHOW
        )
        return await toolkit.sight(widget, is_in_view)

    def _admits(self, widget: Widget, is_whole: bool) -> bool:
        """Return whether to read a widget that is out of view."""
        scope = self.scope
        if (scope.name is not None or scope.part is not None or is_whole) and scope.allowance > 0:
            scope.allowance -= 1
            return True
        # A row takes its name from what is in it.
        is_in_goal = any(each == scope.goal and each.sight is Sight.SCROLLED_AWAY for each in widget.ancestors())
        is_wanted = widget.accessible in scope.path or is_in_goal
        scope.is_partial |= not is_wanted
        return is_wanted

    async def _read_inside(self, node: Node, widget: Widget, inherited: Inherited) -> None:
        toolkit = self.app.toolkit_of(widget.accessible)
        view = widget.shown if toolkit.clips(widget) and widget.region else widget.view
        accessibles = await self._children(widget, toolkit, view, inherited.is_whole)
        children = list(dict.fromkeys(await for_each(lambda accessible: self._load(accessible, widget), accessibles)))
        space = await toolkit.inner_space(widget, children, self.stage) if children else widget.space
        _mark_overlapping(children)
        for child in children:
            is_embedded = child.accessible.app != widget.accessible.app
            child.space, child.view = self._window_space if is_embedded else space, view
        nodes = await for_each(lambda child: self._read(child, inherited), children)
        has_own_text = toolkit.embeds_text and not node.interactive and len(children) == widget.child_count
        if has_own_text and (text := await widget.accessible.text()):
            nodes = _with_text(text, nodes, widget, node.rect)
        node.children = [each for group in nodes for each in group]
        has_unread_rows = is_long(widget) and len(children) < widget.child_count
        self.scope.is_partial |= has_unread_rows
        widget.has_more = has_unread_rows or any(map(_is_cut_off, children))
        if has_unread_rows or (widget.has_more and widget.kind in roles.CLIPPING):
            node.states += ("scrollable",)

    async def _children(
        self, widget: Widget, toolkit: Toolkit, view: Region | None, is_whole: bool
    ) -> list[Accessible]:
        if not widget.child_count:
            return []
        if widget.state == SOCKET_STATE and not widget.kind:
            return list(filter(None, [await widget.accessible.child(0)]))
        if not is_long(widget):
            return await widget.accessible.children() if await self._is_open(widget) else []
        rows, scope = await LongList.of(widget, toolkit), self.scope
        found = await rows.first(scope.allowance) if is_whole else []
        if view and widget.space.is_anchored:
            found += await rows.on_show(view)
        if scope.name:
            found += await rows.named(scope.name)
        if scope.part:
            cells = await rows.holding(scope.part)
            found += cells
            scope.cells_of_found_rows.update(cells if rows.is_table else ())
            scope.has_unsearched_rows |= not rows.is_searched_whole
        if row := scope.path.get(widget.accessible):
            found.append(row)
        return list(dict.fromkeys(found))

    async def _is_open(self, widget: Widget) -> bool:
        """Return False for a menu's entry whose submenu is closed. It may have hundreds of entries."""
        is_entry = widget.kind == roles.MENU and State.SELECTABLE in widget.state
        is_drop_down = widget.parent is not None and widget.parent.kind == roles.COMBO_BOX
        return not is_entry or is_drop_down or bool(widget.state & (State.SELECTED | State.EXPANDED | State.FOCUSED))


def _mark_overlapping(siblings: list[Widget]) -> None:
    placed = sorted(((each.extents.corners, each) for each in siblings if each.extents), key=lambda pair: pair[0][1])
    for index, ((left, _, right, bottom), widget) in enumerate(placed):
        for (other_left, other_top, other_right, _), other in placed[index + 1 :]:
            if other_top >= bottom:
                break
            if other_left < right and left < other_right:
                widget.overlaps_sibling = other.overlaps_sibling = True


def _is_cut_off(child: Widget) -> bool:
    """Return whether a good part of a widget is out of view."""
    region, shown = child.region, child.shown
    if not (region and shown):
        return child.sight is Sight.SCROLLED_AWAY
    return max(region.width - shown.width, region.height - shown.height) > MAX_OVERHANG


def _with_text(text: str, children: list[list[Node]], widget: Widget, rect: Region | None) -> list[list[Node]]:
    """Put the runs of a container's own text between the nodes of its children."""
    runs = [" ".join(run.split()) for run in text.split(describing.EMBEDDED)]
    if len(runs) == 1 and children:
        return children
    merged = []
    for index in range(max(len(runs), len(children))):
        if index < len(runs) and runs[index]:
            merged.append([Node("text", runs[index], key=widget, rect=rect)])
        merged += children[index : index + 1]
    return merged
