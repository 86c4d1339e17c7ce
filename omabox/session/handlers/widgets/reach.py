"""Reaching a widget: by the pointer where its aim is proved, or else by the keyboard or the toolkit's own action."""

import asyncio
import math
import time

from omabox.actions.input import Button
from omabox.actions.windows import Window
from omabox.compositor.focus_watch import EXCLUSIVE, keyboard_layers
from omabox.compositor.pointer import HOVER_PAUSE, Point
from omabox.compositor.scene import Scene
from omabox.elements.retries import NotYet, comes_true
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import Accessible, State
from omabox.errors import OmaboxError
from omabox.link.waiting import first_of
from omabox.session.handlers.input.keyboard import press_combos
from omabox.session.handlers.widgets import aiming, blocking, menus, scrolling, shell_input, treeless
from omabox.session.handlers.widgets.aiming import Unproved, caught_up
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.search import Search
from omabox.session.handlers.windows.windows import bring_forward
from omabox.system.deadlines import naming_the_factor, stretched

# How long an app gets to show the effect of input.
EFFECT_TIMEOUT = stretched(2.0)
# How long a widget's position may stay unproved, as while its window is resized, before the pointer is given up.
SETTLE_TIMEOUT = stretched(0.5)
# Two clicks at one place within this time make a double click. Only the roles below count it as two clicks.
DOUBLE_CLICK_TIME = 0.45
COUNTS_EACH_CLICK = {"button", "togglebutton", "checkbox", "radio", "switch", "menuitem"}
KEYBOARD_ROLES = {"button", "togglebutton", "checkbox", "radio", "switch", "combobox", "link"}
# The names that toolkits give to the action that a click has.
CLICK_ACTIONS = ("click", "press", "showmenu", "toggle", "activate", "jump", "open")
MAX_TABS = 60
# How long a menu gets to move its highlight after a key.
HIGHLIGHT_TIMEOUT = stretched(0.15)


async def press(search: Search, found: Found, *combos: str) -> None:
    await press_combos(search.session.compositor, *combos)
    await caught_up(found.widget)


async def within_reach(search: Search, found: Found, *, needs_enabled: bool = True) -> tuple[Scene, Found]:
    """Bring the widget's window forward and the widget into view. Raise if something keeps input from it."""
    if needs_enabled:
        _check_enabled(found)
    await check_unblocked(search, found)
    compositor, surface = search.session.compositor, found.window.surface
    scene = await compositor.scene()
    if isinstance(surface, Window):
        if not (now := next(iter(scene.matches(surface.address)), None)) or now.region != surface.region:
            raise NotYet(f"the window of {found} has moved or closed", hint="use `omabox wait still`")
        assert isinstance(now, Window)
        if (not now.visible or scene.above(now)) and not blocking.has_open_menu(found.window):
            await _bring_forward(search, found, now)
            scene = await compositor.scene()
    if not found.is_widget:
        return scene, found
    is_far_cell = found.widget.is_sheet_cell and not scrolling.is_in_view(found.widget)
    if is_far_cell and await _focus_by_keyboard(search, found):
        # A sheet scrolls to its cursor only when a key moves that.
        await press(search, found, "Down", "Up")
        found = await search.refresh(found)
    return scene, await scrolling.into_view(search, scene, found)


def _check_enabled(found: Found) -> None:
    if "disabled" in found.node.states:
        raise NotYet(f"{found} is disabled", hint="`omabox widget snapshot` may show what the app wants first")


async def _bring_forward(search: Search, found: Found, window: Window) -> None:
    try:
        await bring_forward(search.session.compositor, window)
    except OmaboxError as error:
        raise NotYet(f"{found} is out of reach: {error.problem}", hint=error.hint) from None


async def check_unblocked(search: Search, found: Found) -> None:
    obstruction = blocking.obstruction(found.window, found.node)
    by_name = search.session.by_name
    field, by_name.last_filled = by_name.last_filled, None
    may_be_suggestions = obstruction is blocking.OPEN_MENU and field and field.accessible in found.window.widgets
    if field and may_be_suggestions and await search.ask(found, _holds_focus(field.accessible)):
        # Our own typing brought that list up.
        await press(search, found, "Escape")
    if obstruction:
        raise NotYet(f"{found} is covered by {obstruction.what}", hint=obstruction.hint)


async def hover(search: Search, found: Found, *, needs_enabled: bool = False) -> tuple[Scene, Point]:
    """Put the pointer on the target, and return where that is."""
    if found.is_in_shell:
        return await shell_input.hover(search, found, needs_enabled=needs_enabled)
    scene, found = await within_reach(search, found, needs_enabled=needs_enabled)
    if not found.is_ocr:
        return scene, await aiming.point_at(search, scene, found)
    key, stage = found.node.key, found.window.stage
    assert treeless.is_ocr_key(key)
    rect = (await treeless.node_now(search.session, found.window, key)).rect
    assert rect
    pixel = rect.middle
    spot = (pixel[0] - stage.surface.at[0]) / stage.scale, (pixel[1] - stage.surface.at[1]) / stage.scale
    if cover := aiming.window_over(scene, stage, spot):
        raise NotYet(f"{found} is covered by {cover}", hint="move or close that; see `omabox shot`")
    point = await aiming.move_to(search, scene, stage, spot)
    await asyncio.sleep(HOVER_PAUSE)
    aiming.check_pointer(search, scene, found, spot, stage.popup_at(*spot))
    return scene, point


async def click(search: Search, found: Found, button: Button = "left", count: int = 1, hold: float = 0) -> None:
    if found.is_in_shell:
        return await shell_input.click(search, found, button, count, hold)
    is_plain = (button, count, hold) == ("left", 1, 0)
    if is_plain and menus.is_in_scrolled_menu(found):
        await _choose_by_keyboard(search, found)
        return None
    try:
        await click_by_pointer(search, found, button, count, hold)
    except Unproved as error:
        if not (is_plain and _has_settled(search, found)):
            raise
        if not await search.ask(found, found.toolkit.is_drawn(found.widget)):
            raise NotYet(f"{found} is hidden or gone", hint="see `omabox widget snapshot`") from None
        if menus.is_entry(found):
            await _choose_by_keyboard(search, found)
        elif await _click_by_action(search, found):
            search.session.notices.append(f"{error.problem}, so the toolkit's own action was used")
        elif await _click_by_keyboard(search, found):
            search.session.notices.append(f"{error.problem}, so the keyboard was used")
        else:
            raise


def _has_settled(search: Search, found: Found) -> bool:
    return found.widget.top.space.is_anchored or search.has_waited(SETTLE_TIMEOUT)


async def click_by_pointer(
    search: Search, found: Found, button: Button = "left", count: int = 1, hold: float = 0
) -> None:
    by_name = search.session.by_name
    last_point, last_time = by_name.last_click
    _, point = await hover(search, found, needs_enabled=True)
    pause = last_time + DOUBLE_CLICK_TIME - time.monotonic()
    if found.node.role not in COUNTS_EACH_CLICK and math.dist(point, last_point) < 8 and pause > 0:
        await asyncio.sleep(pause)
        _, point = await hover(search, found, needs_enabled=True)
    if menus.is_behind_a_menu(search, found):
        raise NotYet(f"{found} is covered by {blocking.OPEN_MENU.what}", hint=blocking.OPEN_MENU.hint)
    is_entry = button == "left" and menus.is_entry(found)
    if is_entry and await menus.has_opened(search, found):
        return
    before = await menus.appearance(search, found) if is_entry else None
    await search.session.compositor.pointer.click(button, count, hold)
    by_name.last_click = point, time.monotonic()
    if not found.is_ocr:
        await caught_up(found.widget)
    if before:
        await _await_menu(search, found, before)
    elif (button, count) == ("left", 1) and aiming.needs_reading_back(found):
        await _await_new_state(search, found)


async def _await_new_state(search: Search, found: Found) -> None:
    marks = State.CHECKED | State.INDETERMINATE
    before = found.widget.state & marks

    async def has_changed() -> bool:
        state = await search.ask(found, found.widget.accessible.state())
        return State.DEFUNCT in state or state & marks != before

    is_chosen_radio = found.node.role == "radio" and State.CHECKED in before
    if not (is_chosen_radio or await comes_true(has_changed, EFFECT_TIMEOUT)):
        raise OmaboxError(
            f"{found} was clicked, but has not changed", hint=naming_the_factor("look with `omabox shot`")
        )


async def _choose_by_keyboard(search: Search, found: Found) -> None:
    """Move a menu's highlight to an entry, and choose that."""
    _check_enabled(found)
    entry = found.widget.accessible

    async def is_highlighted() -> bool:
        return bool(await search.ask(found, entry.state()) & menus.HIGHLIGHT)

    await _leave_menus(search, found)
    # The keys skip separators and disabled entries, so this may go too far.
    index = await search.ask(found, entry.call("Accessible.GetIndexInParent")) or 0
    entry_count = found.widget.parent.child_count if found.widget.parent else index
    await press(search, found, "Home", *["Down"] * index)
    for step in range(entry_count + 1):
        if await comes_true(is_highlighted, HIGHLIGHT_TIMEOUT if step else SETTLE_TIMEOUT):
            if found.widget.child_count and found.widget.kind == roles.MENU:
                await press(search, found, "Right")
                return
            before = await menus.appearance(search, found)
            await press(search, found, "Return")
            await _await_menu(search, found, before)
            return
        await press(search, found, "Up")
    raise OmaboxError(f"the keyboard does not reach {found}", hint="look with `omabox shot`")


async def _leave_menus(search: Search, found: Found) -> None:
    """Move the pointer off the open menus, where it would take the highlight back as they scroll."""
    stage = found.window.stage
    window = stage.region.overlap(stage.screen) or stage.region
    corners = [(x, window.y + window.height - 2) for x in (window.x + window.width - 2, window.x + 1)]
    if corner := next((corner for corner in corners if not stage.popup_at(*corner)), None):
        await aiming.move_to(search, await search.session.compositor.scene(), stage, corner)
        await caught_up(found.widget)


async def _await_menu(search: Search, found: Found, before: menus.Appearance) -> None:
    if not await comes_true(lambda: menus.has_reacted(search, found, before), EFFECT_TIMEOUT):
        raise OmaboxError(
            f"{found} was chosen, but its menu did not react", hint=naming_the_factor("look with `omabox shot`")
        )


async def _click_by_action(search: Search, found: Found) -> bool:
    accessible = found.widget.accessible
    if found.toolkit.action_blocks or found.node.role in ("textbox", "cell", "text"):
        return False
    if not await search.ask(found, accessible.has("Action")):
        return False
    count = await search.ask(found, accessible.get("Action.NActions")) or 0
    names = [str(await search.ask(found, accessible.call("Action.GetName", "i", n))).lower() for n in range(count)]
    index = next((names.index(name) for name in CLICK_ACTIONS if name in names), None)
    if index is None:
        return False
    doing = asyncio.ensure_future(accessible.call("Action.DoAction", "i", index))
    # If the action opens a dialog, Qt replies only when that has closed.
    await first_of(doing, caught_up(found.widget))
    await caught_up(found.widget)
    return not doing.done() or bool(doing.result())


async def _click_by_keyboard(search: Search, found: Found) -> bool:
    if found.node.role not in KEYBOARD_ROLES or not await _focus_by_keyboard(search, found):
        return False
    await press(search, found, "Return" if found.node.role == "link" else "space")
    return True


async def focus(search: Search, found: Found) -> None:
    if not await takes_focus(search, found):
        raise NotYet(f"{found} does not take the focus, so nothing was typed", hint="look with `omabox shot`")


async def takes_focus(search: Search, found: Found) -> bool:
    """Give the widget the keyboard. Return whether both its app and Hyprland then say that it has it."""
    _, found = await within_reach(search, found)
    if await has_focus(search, found):
        return True
    try:
        await click_by_pointer(search, found)
    except Unproved:
        return await _focus_by_keyboard(search, found)
    if await comes_true(lambda: has_focus(search, found), SETTLE_TIMEOUT):
        return True
    return not found.toolkit.tab_out_of_text and await _focus_by_keyboard(search, found)


async def _focus_by_keyboard(search: Search, found: Found) -> bool:
    surface, accessible = found.window.surface, found.widget.accessible
    if isinstance(surface, Window) and not await window_has_keyboard(search, found):
        await _bring_forward(search, found, surface)
    if await search.ask(found, accessible.call("Component.GrabFocus")):
        return await comes_true(lambda: has_focus(search, found), SETTLE_TIMEOUT)
    for _ in range(MAX_TABS if found.toolkit.tab_out_of_text else 0):
        if await has_focus(search, found):
            return True
        await press(search, found, found.toolkit.tab_out_of_text or "")
    return False


async def has_focus(search: Search, found: Found) -> bool:
    return await search.ask(found, _holds_focus(found.widget.accessible)) and await window_has_keyboard(search, found)


async def _holds_focus(accessible: Accessible, depth: int = 0) -> bool:
    """Return whether the widget has the focus, or a part of it has, such as a document's paragraph."""
    if State.FOCUSED in await accessible.state():
        return True
    if depth == 2 or not 0 < await accessible.child_count() <= MAX_TABS:
        return False
    for child in await accessible.children():
        if State.EDITABLE in await child.state() and await _holds_focus(child, depth + 1):
            return True
    return False


async def window_has_keyboard(search: Search, found: Found) -> bool:
    compositor, surface = search.session.compositor, found.window.surface
    layers = await keyboard_layers(compositor)
    if not isinstance(surface, Window):
        return surface.name in layers
    is_active = any(each.active and each.address == surface.address for each in (await compositor.scene()).windows)
    return is_active and EXCLUSIVE not in layers.values()
