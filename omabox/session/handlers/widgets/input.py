"""Clicking, filling and choosing in native apps. The result is verified where the toolkit reports it."""

import math
from collections.abc import Awaitable, Callable, Collection

from omabox.actions.elements import quoted
from omabox.actions.input import InputResult
from omabox.actions.widgets import WidgetCheck, WidgetClick, WidgetFill, WidgetInput, WidgetMenu, WidgetSelect
from omabox.elements import targets
from omabox.elements.targets import CHECKABLES, CHOOSERS, FIELDS, NotYet, normalize_name, retry
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State, Widget
from omabox.elements.widgets.reading import Reader
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.input.keyboard import type_text
from omabox.session.handlers.registry import redacting_handler, treat_as_password
from omabox.session.handlers.widgets import reach
from omabox.session.handlers.widgets.search import Found, Search
from omabox.session.motion import observed
from omabox.session.session import Session

# How long an app gets to show the effect of input.
EFFECT_TIMEOUT = 2.0
MENU_ENTRIES = {"menuitem", "menuitemcheckbox", "menuitemradio"}


async def _act(
    session: Session,
    action: WidgetInput,
    target: str,
    perform: Callable[[Search, Found], Awaitable[None]],
    preferred_roles: Collection[str] = (),
) -> InputResult:
    search = await Search.of(session, action)

    async def attempt() -> None:
        await perform(search, await search.find(target, preferred_roles))

    async with session.input_lock:
        scene = await session.compositor.scene()
        async with observed(session.compositor, action, scene.focused_screen) as result:
            await retry(attempt, action.timeout)
    return result


async def _press(search: Search, found: Found, *combos: str) -> None:
    keyboard = search.session.compositor.keyboard
    layout = await keyboard.layout()
    await keyboard.send_keys(layout, [layout.combo(combo) for combo in combos], as_text=False)
    await reach.caught_up(search, found.widget)


async def _confirm(search: Search, found: Found, holds: Callable[[Node], bool], fault: Callable[[Node], str]) -> None:
    """Wait until the widget satisfies `holds`, or raise with `fault`. A widget that the input removed passes."""

    async def attempt() -> None:
        nodes = await search.ask(found, Reader(1).read(found.widget))
        if nodes and not holds(nodes[0]):
            raise NotYet(f"{found} {fault(nodes[0])}", hint="look with `omabox shot`")

    await retry(attempt, EFFECT_TIMEOUT)


async def _click(search: Search, found: Found, action: WidgetClick | None = None) -> None:
    await reach.click(search, found, action.button if action else "left", 2 if action and action.double else 1)
    await reach.close_leftover_menus(search, found, lambda: _press(search, found, "Escape"))


@redacting_handler
async def click(session: Session, action: WidgetClick) -> InputResult:
    return await _act(session, action, action.target, lambda search, found: _click(search, found, action))


@redacting_handler
async def fill(session: Session, action: WidgetFill) -> InputResult:
    layout = await session.compositor.keyboard.layout()
    layout.text(action.text)

    async def perform(search: Search, found: Found) -> None:
        inner = next((child for child in found.node.children if child.role == "textbox"), None)
        if found.node.role == "combobox" and inner:
            assert isinstance(inner.key, Widget)
            found = Found(inner, inner.key)
        if found.node.role not in ("textbox", "slider", "spinbutton"):
            hint = (
                "use `omabox widget click TARGET`, `omabox widget select TARGET OPTION` or `omabox widget check TARGET`"
            )
            raise OmaboxError(f"{found} takes no text", hint=hint)
        if blocked := {"disabled", "readonly"} & set(found.node.states):
            raise NotYet(
                f"{found} is {blocked.pop()}", hint="`omabox widget snapshot` may show what the app wants first"
            )
        if "password" in found.node.states:
            treat_as_password(session, action)
        if found.node.role == "textbox":
            await _replace_text(search, found, action)
        else:
            await _set_number(search, found, action)

    return await _act(session, action, action.target, perform, FIELDS)


async def _replace_text(search: Search, found: Found, action: WidgetFill) -> None:
    compositor, text = search.session.compositor, action.text
    if set(text) & {"\n", "\t"} and State.MULTI_LINE not in await search.ask(found, found.widget.state()):
        raise UsageError(
            f"{found} takes one line, with no tab", hint="press Return or Tab afterwards with `omabox keys COMBO`"
        )
    await reach.focus(search, found)
    combos = ["ctrl+a"] if text else ["ctrl+a", "BackSpace"]
    await _press(search, found, *combos)
    if text:
        await type_text(compositor, await compositor.keyboard.layout(), text)
    await reach.caught_up(search, found.widget)

    def holds(node: Node) -> bool:
        if "password" in node.states:
            return ("filled" in node.states) == bool(text)
        return targets.field_accepted(text, node.value or "")

    def fault(node: Node) -> str:
        shown = "something else" if action.secret else quoted((node.value or "")[:200])
        return f"holds {shown} after the text was typed"

    await _confirm(search, found, holds, fault)


async def _set_number(search: Search, found: Found, action: WidgetFill) -> None:
    low, high = [await search.ask(found, found.widget.get(f"Value.{end}Value")) or 0 for end in ("Minimum", "Maximum")]
    try:
        number = float(action.text)
    except ValueError:
        number = math.nan
    if not low <= number <= high:
        raise OmaboxError(
            f"{found} would not take {quoted(action.text)}", hint=f"write a number from {low:g} to {high:g}"
        )
    await reach.check_unblocked(search, found)
    await search.ask(found, found.widget.set_value(number))
    await _confirm(
        search,
        found,
        lambda node: math.isclose(float(node.value or "nan"), number),
        lambda node: f"went to {node.value}",
    )


@redacting_handler
async def check(session: Session, action: WidgetCheck) -> InputResult:
    def as_wanted(node: Node) -> bool:
        return ("checked" in node.states) != action.off and "mixed" not in node.states

    async def perform(search: Search, found: Found) -> None:
        # GTK 4.8 calls a toggle button a button.
        if found.node.role not in (*CHECKABLES, "menuitem", "listitem", "cell", "treeitem"):
            raise OmaboxError(
                f"{found} is not a check box, a switch or a radio button", hint="use `omabox widget click TARGET`"
            )
        if not as_wanted(found.node):
            await _click(search, found)
            await _confirm(
                search, found, as_wanted, lambda _: f"was clicked, but is still {'on' if action.off else 'off'}"
            )

    return await _act(session, action, action.target, perform, CHECKABLES)


def _pick_option(search: Search, found: Found, options: list[Node], name: str) -> Node:
    if not any(normalize_name(option.name) == normalize_name(name) for option in options):
        listed = ", ".join(quoted(option.name) for option in options[:50])
        raise OmaboxError(
            f"{found} has no option {quoted(name)}", hint=f"choose from {listed}" if listed else "it shows none"
        )
    return targets.pick(
        [Node(o.role, o.name, None, o.states, o.key, True) for o in options], search.session.by_name.refs, name, None
    )


@redacting_handler
async def select(session: Session, action: WidgetSelect) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        if found.node.role == "combobox":
            return await _choose(search, found, action.option)
        rows = [node for node in walk((await search.refresh(found, None)).node.children) if node.interactive]
        row = _pick_option(search, found, rows, action.option)
        assert isinstance(row.key, Widget)
        return await _click(search, Found(row, row.key))

    return await _act(session, action, action.target, perform, CHOOSERS)


async def _options(widget: Widget, depth: int = 0) -> list[Node]:
    """Return a drop-down's options, whether it is open or not."""
    found = []
    for child in await widget.children():
        role = roles.ROLES.get(await child.call("Accessible.GetRole"))
        if role in ("menuitem", "listitem"):
            name = await child.name() or " ".join(node.name for node in walk(await Reader().read(child)) if node.name)
            found.append(Node(role, name, key=child))
        elif depth < 8:
            found += await _options(child, depth + 1)
    return found


async def _choose(search: Search, found: Found, name: str) -> None:
    """Choose a drop-down's option with the keyboard, since Wayland does not reveal where the open list is."""
    if closed := await search.ask(found, _options(found.widget)):
        _pick_option(search, found, closed, name)
    await reach.click(search, found)
    try:

        async def shown() -> list[Node]:
            if not (options := await search.ask(found, _options(found.widget))):
                raise NotYet(f"{found} does not name its options", hint="use `omabox keys COMBO` and `omabox shot`")
            return options

        options = await retry(shown, EFFECT_TIMEOUT)
        index = [option.key for option in options].index(_pick_option(search, found, options, name).key)
    except OmaboxError:
        await _press(search, found, "Escape")
        raise
    # Qt hands a plain Return on to the dialog too, which would press its default button.
    choose = "shift+Return" if await search.ask(found, found.widget.is_qt()) else "Return"
    await _press(search, found, "Home", *["Down"] * index, choose)
    await _confirm(
        search,
        found,
        lambda node: normalize_name(node.value or name) == normalize_name(name),
        lambda node: f"shows {quoted(node.value or '')}",
    )


@redacting_handler
async def menu(session: Session, action: WidgetMenu) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        await _click(search, found)
        try:
            for label in action.path[1:]:

                async def step(label: str = label) -> None:
                    await _click(search, await search.find(label, MENU_ENTRIES))

                await retry(step, EFFECT_TIMEOUT)
        except OmaboxError:
            await reach.close_menus(search, found, lambda: _press(search, found, "Escape"))
            raise

    return await _act(session, action, action.path[0], perform, MENU_ENTRIES)
