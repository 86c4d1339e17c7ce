"""Scrolling a widget into view."""

import asyncio
import math

from omabox.actions.values import Region
from omabox.compositor.pointer import HORIZONTAL, NOTCH_DISTANCE, VERTICAL, Point
from omabox.compositor.scene import Scene
from omabox.elements.retries import NotYet
from omabox.elements.tree import walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.widget import Sight, Widget
from omabox.session.handlers.widgets import aiming
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.search import Search

# A widget with fewer logical pixels than this in view is too hidden to click.
MIN_VISIBLE = 8
# One for each scrolled view that a widget may be nested in.
MAX_ROUNDS = 4
MAX_TURNS = 12
MAX_BLIND_TURNS, BLIND_NOTCHES = 150, 2
MAX_NOTCHES, NOTCHES_AT_ONCE = 10_000, 200
FIRST_GUESS_OF_PIXELS_PER_NOTCH = 60
# A toolkit scrolls with its next frame, or over a few.
SCROLL_PAUSE = 0.03
# AT-SPI's number for scrolling by as little as will do.
ANYWHERE = 6
# The wheel changes the value of these.
TAKE_THE_WHEEL = ("slider", "spinbutton", "combobox", "tab")


def is_in_view(widget: Widget) -> bool:
    region, shown = widget.region, widget.shown
    if widget.sight is not Sight.ON_SHOW or not (region and shown):
        return widget.sight is Sight.ON_SHOW
    return shown.width >= min(MIN_VISIBLE, region.width) and shown.height >= min(MIN_VISIBLE, region.height)


async def into_view(search: Search, scene: Scene, found: Found) -> Found:
    """Scroll to the widget if need be, and return it as it is then."""
    for attempt in range(MAX_ROUNDS):
        if is_in_view(found.widget):
            return found
        if attempt == 0 and await search.ask(found, _ask_to_scroll(found.widget)):
            await _wait_for_scroll_end(search, found)
        elif not await _scroll_by_wheel(search, scene, found):
            break
        found = await search.refresh(found)
    if is_in_view(found.widget):
        return found
    raise NotYet(f"{found} is out of view", hint="scroll to it with `omabox scroll down`, or enlarge its window")


async def _ask_to_scroll(widget: Widget) -> bool:
    if await widget.accessible.call("Component.ScrollTo", "u", ANYWHERE):
        return True
    # GTK 3 gives no position for a row that is out of view, but scrolls to one that gets the focus.
    line = (widget, *widget.ancestors()[:3])
    row = next((each for each in line if each.parent and each.parent.kind in roles.LISTS), None)
    return bool(row and not widget.extents and await row.accessible.call("Component.GrabFocus"))


async def _scroll_by_wheel(search: Search, scene: Scene, found: Found) -> bool:
    """Turn the wheel over the innermost view that is on show and holds the widget. Return whether the widget moved."""
    widget = found.widget
    view = next((each.view for each in (widget, *widget.ancestors()) if each.view), None)
    first = region = widget.region
    if not (view and (spot := _spot_for_wheel(found, view))):
        return False
    if not region:
        await aiming.move_to(search, scene, found.window.stage, spot)
        return await _scroll_blind(search, found)
    pixels_per_notch: float = FIRST_GUESS_OF_PIXELS_PER_NOTCH
    for _ in range(MAX_TURNS):
        axis, gap = _gap(region, view)
        if not gap:
            break
        await aiming.move_to(search, scene, found.window.stage, spot)
        notches = int(math.copysign(min(max(abs(gap) / pixels_per_notch, 1), MAX_NOTCHES), gap))
        await _turn_wheel(search, widget, axis, notches)
        after = await _wait_for_scroll_end(search, found)
        if not after or after == region:
            break
        pixels_per_notch = (abs(after.y - region.y) + abs(after.x - region.x)) / abs(notches)
        region = after
    return region != first


async def _scroll_blind(search: Search, found: Found) -> bool:
    """Scroll towards a widget whose toolkit gives no position while it is out of view, until it gives one."""
    away = [each for each in (found.widget, *found.widget.ancestors()) if each.sight is Sight.SCROLLED_AWAY]
    siblings = [each for each in found.window.widgets.values() if each.shown and each.parent == away[-1].parent]
    if not siblings:
        return False
    own, other = [await each.accessible.call("Accessible.GetIndexInParent") or 0 for each in (away[-1], siblings[0])]
    for _ in range(MAX_BLIND_TURNS):
        await _turn_wheel(search, found.widget, VERTICAL, BLIND_NOTCHES if own > other else -BLIND_NOTCHES)
        await asyncio.sleep(SCROLL_PAUSE)
        if await search.ask(found, found.widget.accessible.extents(found.toolkit.relative_to)):
            await _wait_for_scroll_end(search, found)
            return True
    return False


def _gap(region: Region, view: Region) -> tuple[int, float]:
    """Return the axis and the distance by which to scroll, which is 0 if the region is well in view."""
    shared = region.overlap(view)
    height, width = (shared.height, shared.width) if shared else (0, 0)
    middle_x, middle_y = region.middle
    if height < min(2 * MIN_VISIBLE, region.height) and not view.y <= middle_y < view.y + view.height:
        return VERTICAL, middle_y - view.y - view.height / 2
    if width < min(2 * MIN_VISIBLE, region.width) and not view.x <= middle_x < view.x + view.width:
        return HORIZONTAL, middle_x - view.x - view.width / 2
    return VERTICAL, 0


def _spot_for_wheel(found: Found, view: Region) -> Point | None:
    """Return a point of the view at which the wheel changes no value, however far the view scrolls."""
    controls = [node.key for node in walk(found.window.roots) if node.role in TAKE_THE_WHEEL]
    regions = [widget.shown for widget in controls if isinstance(widget, Widget) and widget.shown]
    inside = [region for region in regions if region.overlap(view) == region]
    for x in (view.x + view.width - 4, view.x + 2, view.x + view.width / 2):
        if not any(region.x <= x < region.x + region.width for region in inside):
            return x, view.y + view.height / 2
    return None


async def _turn_wheel(search: Search, widget: Widget, axis: int, notches: int) -> None:
    """Scroll one notch at a time, since Qt scrolls by at most a page for one event."""
    compositor, sign = search.session.compositor, 1 if notches > 0 else -1
    for sent in range(1, abs(notches) + 1):
        compositor.pointer.axis(axis, sign * NOTCH_DISTANCE, sign)
        if not sent % NOTCHES_AT_ONCE:
            await compositor.wayland.roundtrip()
            await aiming.caught_up(widget)
    await compositor.wayland.roundtrip()


async def _wait_for_scroll_end(search: Search, found: Found) -> Region | None:
    """Return the widget's region once it has stopped moving."""
    widget = found.widget
    seen: list[Region | None] = []
    # It may take a few frames to start.
    while len(seen) < 2 or seen[-1] != seen[-2] or (seen[-1] == widget.extents and len(seen) < 8):
        await asyncio.sleep(SCROLL_PAUSE)
        await aiming.caught_up(widget)
        seen.append(await search.ask(found, widget.accessible.extents(found.toolkit.relative_to)))
    return widget.space.padded_region(seen[-1]) if seen[-1] else None
