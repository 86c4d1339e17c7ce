"""Input to the items of Omarchy's shell.

The probe chooses a point at which Qt would give a press to the item. Once the pointer is there, the item's own window
must have it, and the item must not have moved.
"""

import asyncio
import math
from collections.abc import Callable

from omabox.actions.elements import quoted
from omabox.actions.input import Button
from omabox.actions.widgets import WidgetFill
from omabox.compositor.pointer import HOVER_PAUSE, Point
from omabox.compositor.scene import Scene
from omabox.compositor.surfaces import Surfaces
from omabox.elements import targets
from omabox.elements.retries import NotYet, comes_true, retry_to_deadline
from omabox.elements.shell import probe
from omabox.elements.shell.keys import ShellItem, hidden_error, is_hidden
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.input.keyboard import press_combos, type_text
from omabox.session.handlers.widgets.found import Found
from omabox.session.handlers.widgets.search import Search
from omabox.session.handlers.widgets.shell_trees import read_shell
from omabox.session.shown_secrets import guard_typed_text
from omabox.system.deadlines import naming_the_factor, stretched

POINTER_TIMEOUT = stretched(0.3)
EFFECT_TIMEOUT = stretched(2.0)
# In logical pixels.
MAX_DRIFT = 2


def _key_of(found: Found) -> ShellItem:
    assert isinstance(found.node.key, ShellItem)
    return found.node.key


async def _aim(found: Found) -> tuple[Point, bool]:
    """Return a point of the item's window, and whether an open panel would pass a click there on to the item."""
    aim = await probe.ask(probe.Aim, "aim", _key_of(found).id)
    if aim.problem == "covered":
        raise NotYet(f"{found} is covered by another item", hint="see `omabox shot`")
    if not aim.point:
        raise NotYet(f"{found} is hidden or gone", hint="see `omabox widget snapshot`")
    return aim.point, aim.is_forwarded


async def hover(search: Search, found: Found, *, needs_enabled: bool = False) -> tuple[Scene, Point]:
    """Put the pointer on the item, and return where that is."""
    key, node, compositor = _key_of(found), found.node, search.session.compositor
    if is_hidden(node):
        raise hidden_error(node)
    if node.role in ("bar", "panel") or (node.role == "plugin" and not node.interactive):
        raise OmaboxError(f"{found} is a whole panel", hint="name something in it; see `omabox widget snapshot`")
    if needs_enabled and "disabled" in node.states:
        raise NotYet(f"{found} is disabled", hint="`omabox widget snapshot` may show what it wants first")
    if node.unseen:
        await probe.tell("reveal", key.id)
    spot, is_forwarded = await _aim(found)
    scene = await compositor.scene()
    corner = scene.screen(key.surface.screen).logical_point(*key.surface.at)
    point = corner[0] + key.origin[0] + spot[0], corner[1] + key.origin[1] + spot[1]
    # The window hears of the pointer only if that moves.
    await compositor.pointer.move(scene.screens, (point[0] - 1, point[1]))
    await compositor.pointer.move(scene.screens, point)
    await asyncio.sleep(HOVER_PAUSE)

    async def has_arrived() -> bool:
        is_passed_on = is_forwarded and Surfaces.read(compositor.published).pointer.pid == key.pid
        return is_passed_on or await probe.ask(bool, "hasPointer", key.id)

    if not await comes_true(has_arrived, POINTER_TIMEOUT):
        hint = "close an open panel with `omabox keys Escape`, or see `omabox shot`"
        raise NotYet(f"the pointer was moved to {found}, but is on something else", hint=hint)
    if math.dist((await _aim(found))[0], spot) > MAX_DRIFT:
        raise NotYet(f"{found} keeps moving", hint="use `omabox wait still`")
    return scene, point


async def click(search: Search, found: Found, button: Button = "left", count: int = 1, hold: float = 0) -> None:
    await hover(search, found, needs_enabled=True)
    await search.session.compositor.pointer.click(button, count, hold)


async def _now(search: Search, found: Found) -> Node | None:
    return next((node for node in walk(await read_shell(search.session)) if node.key == found.node.key), None)


async def _confirm(search: Search, found: Found, holds: Callable[[Node], bool], fault: Callable[[Node], str]) -> None:
    async def attempt() -> None:
        # The input may have closed the item's panel.
        node = await _now(search, found)
        if node and not holds(node):
            raise NotYet(f"{found} {fault(node)}", hint="see `omabox look`")

    await retry_to_deadline(attempt, EFFECT_TIMEOUT)


async def _wait_for_focus(search: Search, found: Found) -> None:
    async def has_focus() -> bool:
        # If the click has closed the field's panel, keys would go to the app below.
        node = await _now(search, found)
        return node is not None and "focused" in node.states

    if not await comes_true(has_focus, EFFECT_TIMEOUT):
        raise OmaboxError(f"{found} takes no focus, so nothing was typed", hint=naming_the_factor("see `omabox look`"))


async def check(search: Search, found: Found, *, off: bool) -> None:
    def as_wanted(node: Node) -> bool:
        return ("checked" in node.states) != off

    if found.node.role != "switch":
        raise OmaboxError(f"{found} is not a switch", hint="use `omabox widget click TARGET`")
    if not as_wanted(found.node):
        await click(search, found)
        await _confirm(search, found, as_wanted, lambda _: f"was clicked, but is still {'on' if off else 'off'}")


async def fill(search: Search, found: Found, action: WidgetFill) -> None:
    if found.node.role != "textbox":
        hint = "use `omabox widget click TARGET`; for a slider, hover it and use `omabox scroll up`"
        raise OmaboxError(f"{found} takes no text", hint=hint)
    if set(action.text) & {"\n", "\t"}:
        raise UsageError(f"{found} is given one line, with no tab", hint="press Return or Tab with `omabox keys COMBO`")
    is_password = "password" in found.node.states
    await guard_typed_text(search.session, action, is_password_field=is_password)
    await click(search, found)
    await _wait_for_focus(search, found)
    compositor = search.session.compositor
    await press_combos(compositor, "ctrl+a", "Delete")
    if action.text:
        await type_text(compositor, await compositor.keyboard.layout(), action.text)

    def holds(node: Node) -> bool:
        if is_password:
            return ("filled" in node.states) == bool(action.text)
        return targets.field_accepted(action.text, node.value or "")

    def fault(node: Node) -> str:
        shown = targets.describe_held(node.value or "", secret=bool(action.secret))
        return f"holds {shown} after the text was typed"

    await _confirm(search, found, holds, fault)


async def select(search: Search, found: Found, option: str) -> None:
    if found.node.role != "combobox":
        raise OmaboxError(f"{found} is not a drop-down", hint="use `omabox widget click TARGET`")

    def has_it(node: Node) -> bool:
        return targets.normalize_name(node.value or "") == targets.normalize_name(option)

    if has_it(found.node):
        return
    before = {node.key for node in walk(await read_shell(search.session))}
    await click(search, found)

    async def choose() -> None:
        opened = [node for node in walk(await read_shell(search.session)) if node.key not in before]
        if matches := targets.best(targets.named(opened, option, None), option):
            await click(search, Found(matches[0], found.window))
            return
        listed = ", ".join(quoted(node.name) for node in opened if node.interactive)
        raise NotYet(f"{found} has no option {quoted(option)}", hint=f"its list is open, with {listed or 'nothing'}")

    await retry_to_deadline(choose, EFFECT_TIMEOUT)
    await _confirm(search, found, has_it, lambda node: f"still shows {quoted(node.value or '')}")
