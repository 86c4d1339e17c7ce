"""Bringing a widget into view and clicking it, as a person would."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable

from omabox.actions.elements import quoted
from omabox.actions.input import Button
from omabox.actions.values import Region
from omabox.actions.windows import Layer
from omabox.compositor.pointer import HORIZONTAL, NOTCH_DISTANCE, VERTICAL, Point
from omabox.elements.targets import NotYet
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import ROOT, State, Widget
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT, Frame
from omabox.elements.widgets.geometry import offset_in_window, visible_part
from omabox.errors import OmaboxError, TimedOut
from omabox.link.waiting import first_of
from omabox.session.handlers.input.pointer import Aim, aim_at
from omabox.session.handlers.widgets.search import Found, Search

# Two clicks at one place within this time make a double click. Only the roles below count it as two clicks.
DOUBLE_CLICK_TIME = 0.45
COUNTS_EACH_CLICK = {"button", "togglebutton", "checkbox", "radio", "switch"}
MENUS = (roles.MENU, roles.POPUP_MENU)
MAX_CHILDREN_SEARCHED, MAX_MENU_DEPTH = 30, 8
MAX_SCROLL_ATTEMPTS = 12
MAX_NOTCHES, NOTCHES_AT_ONCE = 10_000, 50
# A toolkit scrolls with its next frame, or over a few.
SCROLL_PAUSE = 0.05


async def caught_up(search: Search, widget: Widget) -> None:
    """Wait until the app has handled the input sent so far. Give up after a short time if it is busy."""
    root = Widget(widget.bus, widget.app, ROOT)

    async def ask_twice() -> None:
        # The first reply may come from the same event loop iteration that reads the input.
        for _ in range(2):
            await root.call("Accessible.GetRole")

    await first_of(ask_twice(), timeout=SKIP_APP_TIMEOUT)


def in_popup(found: Found) -> bool:
    return any(above.kind in MENUS for above in found.widget.ancestors())


async def open_menu(widget: Widget) -> Widget | None:
    """Return an open menu of the widget's app, or None. A click outside that menu would only close it."""

    async def search_below(parent: Widget, depth: int) -> Widget | None:
        for child in (await parent.children())[:MAX_CHILDREN_SEARCHED]:
            kind, state = await asyncio.gather(child.call("Accessible.GetRole"), child.state())
            # In GTK 3 a menu and its entry are one object, which is selected while the menu is open.
            if kind in MENUS and State.VISIBLE in state and (State.SELECTED in state or State.SELECTABLE not in state):
                return child
            may_hold_menu = kind not in MENUS and (kind in (roles.MENU_BAR, roles.MENU_ITEM, roles.WINDOW) or depth < 2)
            if may_hold_menu and State.VISIBLE in state and (found := await search_below(child, depth + 1)):
                return found
        return None

    return await search_below(Widget(widget.bus, widget.app, ROOT), 0)


async def check_unblocked(search: Search, found: Found) -> Frame:
    frame, frames = await search.frames_of(found)
    for other in frames:
        if State.MODAL in other.state and State.MODAL not in frame.state:
            raise NotYet(f"{found} is covered by the dialog {quoted(other.title)}", hint="answer that first")
    menu = await search.ask(found, open_menu(found.widget))
    if menu and not in_popup(found):
        raise NotYet(f"{found} is covered by an open menu", hint="close that with `omabox keys Escape`")
    return frame


async def close_menus(search: Search, found: Found, escape: Callable[[], Awaitable[None]]) -> None:
    for _ in range(MAX_MENU_DEPTH):
        if not await search.ask(found, open_menu(found.widget)):
            return
        await escape()


async def close_leftover_menus(search: Search, found: Found, escape: Callable[[], Awaitable[None]]) -> None:
    """Close the menus that Qt leaves open after an entry is activated through AT-SPI."""
    entry = found.widget
    if entry.parent and entry.parent.kind == roles.POPUP_MENU:
        with contextlib.suppress(TimedOut):
            if not await search.ask(found, entry.children()):
                await close_menus(search, found, escape)


async def focus(search: Search, found: Found) -> None:
    if not in_popup(found):
        await click(search, found)
    elif "focused" not in found.node.states and not await search.ask(found, found.widget.call("Component.GrabFocus")):
        raise OmaboxError(f"{found} is in a popup, and does not take the focus", hint="use `omabox keys Tab`")


async def click(search: Search, found: Found, button: Button = "left", count: int = 1) -> None:
    if "disabled" in found.node.states:
        raise NotYet(f"{found} is disabled", hint="`omabox widget snapshot` may show what the app wants first")
    if in_popup(found):
        await _activate(search, found)
        return
    frame = await check_unblocked(search, found)
    compositor = search.session.compositor
    aim, point = await _locate(search, found, frame)
    last_point, last_time = search.session.by_name.last_click
    if found.node.role not in COUNTS_EACH_CLICK and math.dist(point, last_point) < 8:
        await asyncio.sleep(last_time + DOUBLE_CLICK_TIME - time.monotonic())
    await compositor.pointer.hover(aim.scene.screens, point)
    frame, _ = await search.frames_of(found)
    _, point_now = await _locate(search, found, frame)
    if point_now != point:
        raise NotYet(f"{found} keeps moving", hint="use `omabox wait still`")
    await compositor.pointer.click(button, count)
    search.session.by_name.last_click = point, time.monotonic()
    await caught_up(search, found.widget)


async def _activate(search: Search, found: Found) -> None:
    """Click a widget in a popup through its AT-SPI action, since Wayland does not reveal where a popup is."""
    widget = found.widget
    names = [action[0].lower() for action in await search.ask(found, widget.call("Action.GetActions")) or []]
    index = next(
        (names.index(name) for name in ("click", "press", "showmenu", "toggle", "activate") if name in names), None
    )
    if index is None:
        raise OmaboxError(
            f"{found} is in a popup, and offers no click",
            hint="use `omabox keys COMBO`, or `omabox shot` and `omabox click X Y`",
        )
    # If the action opens a dialog, Qt replies only when that has closed.
    await first_of(widget.call("Action.DoAction", "i", index), caught_up(search, widget))
    await caught_up(search, widget)


async def _locate(search: Search, found: Found, frame: Frame) -> tuple[Aim, Point]:
    if not frame.surface:
        raise NotYet(f"the window of {found} is not on a screen", hint="see `omabox windows`")
    try:
        selector = f"layer:{frame.surface.name}" if isinstance(frame.surface, Layer) else frame.surface.address
        aim = await aim_at(search.session.compositor, 0, selector)
        surface, scale = aim.surface or frame.surface, aim.screen.scale
        offset = await search.ask(
            found, offset_in_window(frame.widget, surface.size[0] / scale, surface.size[1] / scale)
        )

        def point_at(x: float, y: float) -> Point:
            return aim.point(int((x + offset[0]) * scale), int((y + offset[1]) * scale))

        shown = await search.ask(found, visible_part(found.widget)) or await _scroll_to(search, found, aim, point_at)
        # A check box may be wider than its clickable part, so aim at its left end.
        width = min(shown.height, shown.width) if found.node.role in ("checkbox", "radio") else shown.width
        return aim, point_at(shown.x + width / 2, shown.y + shown.height / 2)
    except OmaboxError as error:
        if error.exit_code != 1 or isinstance(error, NotYet):
            raise
        raise NotYet(f"{found} is out of reach: {error.problem}", hint=error.hint) from None


async def _scroll_to(search: Search, found: Found, aim: Aim, point_at: Callable[[float, float], Point]) -> Region:
    widget, pointer = found.widget, search.session.compositor.pointer
    clips = [above for above in widget.ancestors() if above.kind in roles.CLIPPING]
    if clips and not await search.ask(found, widget.extents()):
        # GTK 3 gives no position for a row that is out of view, but scrolls to one that gets the focus.
        await search.ask(found, _show_by_focus(widget))
    pixels_per_notch: float = 60
    for _ in range(MAX_SCROLL_ATTEMPTS if clips else 0):
        await asyncio.sleep(SCROLL_PAUSE)
        if shown := await search.ask(found, visible_part(widget)):
            return shown
        views = [view for clip in clips if (view := await search.ask(found, visible_part(clip)))]
        before = await search.ask(found, widget.extents()) if views else None
        if not before:
            continue
        view = views[0]
        if view.y <= before.y + before.height / 2 < view.y + view.height:
            axis, gap = HORIZONTAL, before.x + before.width / 2 - view.x - view.width / 2
        else:
            axis, gap = VERTICAL, before.y + before.height / 2 - view.y - view.height / 2
        notches = int(math.copysign(min(max(abs(gap) / pixels_per_notch, 1), MAX_NOTCHES), gap))
        # Hover at the view's edge, since a slider under the pointer would consume the wheel events.
        await pointer.hover(aim.scene.screens, point_at(view.x + view.width - 4, view.y + view.height / 2))
        await _turn_wheel(search, widget, axis, notches)
        after = await _wait_for_scroll_end(search, found, before)
        if after and (moved := abs(after.y - before.y) + abs(after.x - before.x)):
            pixels_per_notch = moved / abs(notches)
    raise NotYet(f"{found} is out of view", hint="scroll to it with `omabox scroll down`, or enlarge its window")


async def _turn_wheel(search: Search, widget: Widget, axis: int, notches: int) -> None:
    """Scroll one notch at a time, since Qt scrolls by at most a page for one event."""
    compositor, sign = search.session.compositor, 1 if notches > 0 else -1
    for sent in range(1, abs(notches) + 1):
        compositor.pointer.axis(axis, sign * NOTCH_DISTANCE, sign)
        if not sent % NOTCHES_AT_ONCE:
            await compositor.wayland.roundtrip()
            await caught_up(search, widget)


async def _wait_for_scroll_end(search: Search, found: Found, before: Region | None) -> Region | None:
    await search.session.compositor.wayland.roundtrip()
    while True:
        await asyncio.sleep(SCROLL_PAUSE)
        await caught_up(search, found.widget)
        now = await search.ask(found, found.widget.extents())
        if now == before:
            return now
        before = now


async def _show_by_focus(widget: Widget) -> None:
    for each in (widget, *widget.ancestors()[:3]):
        if State.FOCUSABLE in await each.state() and await each.call("Component.GrabFocus"):
            return
