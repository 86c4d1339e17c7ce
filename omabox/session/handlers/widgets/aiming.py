"""Putting the pointer on a widget, and proving that it is there.

The toolkit's position is only a claim. Its hit test must find the widget at the chosen point, and Hyprland must then
report the pointer at that same point of the widget's own surface.
"""

import asyncio
import math
from collections.abc import Iterator

from omabox.actions.values import Region
from omabox.actions.windows import Window
from omabox.compositor.pointer import HOVER_PAUSE, Point
from omabox.compositor.scene import Scene
from omabox.compositor.surfaces import Surfaces
from omabox.elements import targets
from omabox.elements.retries import NotYet
from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import ROOT, Accessible, State
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT
from omabox.elements.widgets.long_lists import is_long
from omabox.elements.widgets.stage import Stage
from omabox.elements.widgets.widget import Popup, Widget
from omabox.link.waiting import first_of
from omabox.session.handlers.widgets import blocking
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.search import Search

# In logical pixels.
POINTER_TOLERANCE = 2.5
# Where a toolkit's position is in doubt, a target must be this large under both readings to be clicked.
MIN_SURE_SIDE = 10
EDGE_DISTANCE = 6
MAX_SHADOW = 48
MAX_CLIMB = 40


class Unproved(NotYet):
    """Nothing confirms where the widget is, so the pointer must not be used on it."""


async def caught_up(widget: Widget) -> None:
    """Wait until the app has handled the input sent so far. Give up after a short time if it is busy."""
    root = Accessible(widget.accessible.bus, widget.top.accessible.app, ROOT)

    async def ask_twice() -> None:
        # The first reply may come from the same event loop iteration that reads the input.
        for _ in range(2):
            await root.kind()

    await first_of(ask_twice(), timeout=SKIP_APP_TIMEOUT)


async def point_at(search: Search, scene: Scene, found: Found) -> Point:
    """Move the pointer onto a widget that is in view, and return where it is in Hyprland's layout."""
    widget, stage = found.widget, found.window.stage
    spot = await search.ask(found, _choose_spot(scene, found))
    point = await move_to(search, scene, stage, spot)
    if found.toolkit.needs_hover_pause or stage.is_x11:
        await asyncio.sleep(HOVER_PAUSE)
    await caught_up(widget)
    check_pointer(search, scene, found, spot, widget.space.popup)
    if not await search.ask(found, _is_unchanged(found)):
        raise NotYet(f"{found} keeps moving", hint="use `omabox wait still`")
    return point


async def move_to(search: Search, scene: Scene, stage: Stage, spot: Point) -> Point:
    """Move the pointer to a point that is given in logical pixels from a window's corner."""
    corner = scene.screen(stage.surface.screen).logical_point(*stage.surface.at)
    point = corner[0] + spot[0], corner[1] + spot[1]
    await search.session.compositor.pointer.move(scene.screens, point)
    return point


def check_pointer(search: Search, scene: Scene, found: Found, spot: Point, popup: Popup | None) -> None:
    """Raise unless Hyprland has told the app that the pointer is at `spot`, on the window or on its popup."""
    stage, focus = found.window.stage, Surfaces.read(search.session.compositor.published).pointer
    shadow = stage.geometry.corners[:2] if stage.geometry else (0, 0)
    number, expected = stage.number, (spot[0] + shadow[0], spot[1] + shadow[1])
    if popup:
        number = popup.number
        expected = spot[0] - popup.region.x + popup.shadow[0], spot[1] - popup.region.y + popup.shadow[1]
    if focus.surface:
        is_there = focus.surface.number == number and math.dist((focus.x, focus.y), expected) <= POINTER_TOLERANCE
    elif stage.is_x11:
        # An X11 window may count in device pixels. Its menus are other surfaces, with corners of their own.
        readings = [(focus.x / zoom, focus.y / zoom) for zoom in (1, stage.scale)]
        is_on_window = any(math.dist(reading, spot) <= POINTER_TOLERANCE for reading in readings)
        is_on_x11 = bool(focus.pid) and all(layer.pid != focus.pid for layer in scene.layers)
        is_there = is_on_x11 and (is_on_window or (not found.is_ocr and blocking.is_in_menu(found.widget)))
    else:
        corner = spot[0] - focus.x, spot[1] - focus.y
        is_there = focus.pid == stage.surface.pid and not popup and (found.is_ocr or _has_part_at(found.widget, corner))
    if not is_there:
        what = "a popup" if focus.surface and focus.surface.is_popup else "something else"
        raise NotYet(
            f"the pointer was moved to {found}, but is on {what}", hint="see what covers it with `omabox shot`"
        )


def _has_part_at(widget: Widget, corner: Point) -> bool:
    """Return whether a layer or a subsurface with this corner could be one of the widget's ancestors.

    GTK 3's popovers and Chromium's bubbles are subsurfaces.
    """
    regions = filter(None, (each.region for each in (widget, *widget.ancestors())))
    return any(math.dist((region.x, region.y), corner) <= MAX_SHADOW for region in regions)


async def _is_unchanged(found: Found) -> bool:
    """Return whether the widget still has its place and its name. A list may reuse a widget for another row."""
    widget, toolkit = found.widget, found.toolkit
    extents, state, name = await asyncio.gather(
        widget.accessible.extents(toolkit.relative_to), widget.accessible.state(), widget.accessible.name()
    )
    return extents == widget.extents and name == widget.name and toolkit.may_be_seen(state)


async def _choose_spot(scene: Scene, found: Found) -> Point:
    """Return a point of the window at which a click reaches the widget and nothing else."""
    widget, area = found.widget, _sure_area(found)
    obstacles, cover = _obstacles(found), None
    for spot in _spots(area, found.node.role):
        # To Hyprland, a menu of X11 is a window that lies over its app's.
        window = None if blocking.is_in_menu(widget) else window_over(scene, found.window.stage, spot)
        covered_by = window or _obstacle_at(found, obstacles, spot)
        hit = None if covered_by else await _hit_test(found, spot)
        if hit == widget:
            return spot
        cover = cover or covered_by or (_describe(found, hit) if hit else None)
    if cover:
        raise NotYet(f"{found} is covered by {cover}", hint="move or close that; see `omabox shot`")
    raise Unproved(f"its app does not confirm where {found} is", hint="use `omabox shot` and `omabox click X Y`")


def needs_reading_back(found: Found) -> bool:
    """Return whether the target's position is an estimate, which only a change of its state can bear out."""
    return found.node.role in ("checkbox", "radio", "switch") and any(found.widget.space.padding)


def _sure_area(found: Found) -> Region:
    widget = found.widget
    area = found.toolkit.clickable_part(widget)
    if area and widget.extents and any(widget.space.padding):
        whole = area
        area = area.overlap(widget.space.region(widget.extents))
        if not area or area.width < min(MIN_SURE_SIDE, whole.width) or area.height < min(MIN_SURE_SIDE, whole.height):
            area = whole if needs_reading_back(found) else None
    if not area or not (area := area.overlap(found.window.stage.screen)):
        raise Unproved(f"it is not known where {found} is", hint="use `omabox shot` and `omabox click X Y`")
    return area


def _spots(area: Region, role: str) -> Iterator[Point]:
    inset_x, inset_y = min(EDGE_DISTANCE, area.width / 2), min(EDGE_DISTANCE, area.height / 2)
    middle_x, middle_y = area.middle
    if role in ("checkbox", "radio"):
        # It may be wider than its clickable part.
        yield area.x + min(area.height, area.width) / 2, middle_y
    if role == "combobox":
        # Only its arrow opens one that can be typed in.
        yield area.x + area.width - min(2 * EDGE_DISTANCE, area.width / 2), middle_y
    yield middle_x, middle_y
    yield from ((area.x + area.width * share, middle_y) for share in (0.25, 0.75))
    yield area.x + inset_x, middle_y
    yield area.x + area.width - inset_x, middle_y
    yield middle_x, area.y + inset_y
    yield middle_x, area.y + area.height - inset_y


def _pixel(stage: Stage, spot: Point) -> Point:
    return stage.surface.at[0] + spot[0] * stage.scale, stage.surface.at[1] + spot[1] * stage.scale


def window_over(scene: Scene, stage: Stage, spot: Point) -> str | None:
    """Describe the window that covers a point of the stage, if one does. A popup is above all windows."""
    surface = stage.surface
    if stage.popup_at(*spot) or not isinstance(surface, Window):
        return None
    pixel = _pixel(stage, spot)
    above = scene.above(scene.find_window(surface.address))
    return next((f"the window {other}" for other in above if other.region.holds(*pixel)), None)


def _obstacles(found: Found) -> list[Node]:
    """Return the widgets that would take a click in place of the target."""
    inside = list(walk(found.node.children))
    # A row's cells are the row.
    controls = [node for node in inside if node.interactive and node.role != "cell"]
    if found.node.role in ("combobox", "spinbutton", "columnheader") or not found.node.interactive:
        controls = []
    if found.toolkit.knows_stacking:
        return controls
    if blocking.is_in_menu(found.widget) or any(State.MODAL in each.state for each in found.widget.ancestors()[:-1]):
        # What floats over the window is not always last in its tree.
        others = list(walk(_parent_node(found).children))
    else:
        others = list(walk(found.window.roots))
    # In these toolkits, the order of the tree is the order of drawing.
    place = others.index(found.node) if found.node in others else len(others)
    on_top = others[:place] if found.toolkit.draws_first_on_top else others[place + len(inside) + 1 :]
    holders = set(found.widget.ancestors())
    return controls + [node for node in on_top if node.interactive and _is_beside(node, found.widget, holders)]


def _parent_node(found: Found) -> Node:
    """Return the node that directly holds the target."""
    return next((node for node in walk(found.window.roots) if found.node in node.children), found.node)


def _is_beside(node: Node, target: Widget, holders: set[Widget]) -> bool:
    """Return whether a node is another widget of the target's own surface."""
    return isinstance(node.key, Widget) and node.key not in holders and node.key.space.popup == target.space.popup


def _obstacle_at(found: Found, obstacles: list[Node], spot: Point) -> str | None:
    pixel = _pixel(found.window.stage, spot)
    return next((targets.describe(node) for node in obstacles if node.rect and node.rect.holds(*pixel)), None)


async def _hit_test(found: Found, spot: Point) -> Widget | None:
    """Return the target if its toolkit finds it at the point, what covers it there, or None if it cannot say."""
    points = found.toolkit.hit_test_points(found.widget.space.toolkit_point(*spot), found.window.stage)
    hits = [await _hit_at(found, point) for point in points]
    return found.widget if found.widget in hits else hits[0]


async def _hit_at(found: Found, point: tuple[int, int]) -> Widget | None:
    target, toolkit, known = found.widget, found.toolkit, found.window.widgets
    # Only an ancestor that has the target's coordinates can be asked.
    line = [each for each in reversed(target.ancestors()) if each.space == target.space]
    if target.parent and not line:
        line = [target.parent]
    if not toolkit.knows_stacking:
        # Such a hit test tries each child in turn.
        line = [each for each in line if not is_long(each) or State.MANAGES_DESCENDANTS in each.state]
    asked = 0
    while asked < len(line):
        reply = await line[asked].accessible.at_point(*point, toolkit.relative_to)
        if reply and target.alias is not None and await reply.name() == target.name:
            return target
        hit = await _nearest_known(reply, known)
        asked += 1
        if not hit:
            continue
        if _stands_for(hit, found):
            return target
        if hit in line:
            asked = max(asked, line.index(hit))
        elif toolkit.knows_stacking and hit.shown and hit not in target.ancestors():
            return hit
    return target if await toolkit.confirms_without_hit(target, point) else None


async def _nearest_known(accessible: Accessible | None, known: dict[Accessible, Widget]) -> Widget | None:
    """Return the widget that was read for an object, or for its nearest ancestor."""
    for _ in range(MAX_CLIMB):
        if not accessible or accessible in known:
            break
        accessible = await accessible.parent()
    return known.get(accessible) if accessible else None


def _stands_for(hit: Widget, found: Found) -> bool:
    """Return whether a click on `hit` is a click on the target."""
    line = [hit, *hit.ancestors()]
    if found.widget in line:
        return True
    # A page may draw a check box's label over it.
    name = normalize_name(found.node.name)
    is_label = any(each.kind == roles.LABEL for each in line[:2]) and normalize_name(hit.name) == name
    # The pointer passes through a plain label to the widget that holds it.
    return is_label or (not found.node.interactive and hit in found.widget.ancestors()[:3])


def _describe(found: Found, widget: Widget) -> str:
    line = [widget, *widget.ancestors()]
    nodes = {node.key: node for node in walk(found.window.roots)}
    return next((targets.describe(nodes[each]) for each in line[:-1] if each in nodes), "another widget")
