"""Check boxes, drop-downs, lists and menus."""

from omabox.actions.elements import quoted
from omabox.actions.input import InputResult
from omabox.actions.widgets import WidgetCheck, WidgetMenu, WidgetSelect
from omabox.elements import targets
from omabox.elements.retries import NotYet, comes_true, retry, retry_to_deadline
from omabox.elements.targets import CHECKABLES, CHOOSERS, normalize_name
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.reading import Scope
from omabox.elements.widgets.widget import Widget
from omabox.errors import OmaboxError
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets import blocking, menus, reach, shell_input
from omabox.session.handlers.widgets.found import Found, Query
from omabox.session.handlers.widgets.input import act, confirm
from omabox.session.handlers.widgets.labels import control_of
from omabox.session.handlers.widgets.reach import EFFECT_TIMEOUT
from omabox.session.handlers.widgets.search import Search
from omabox.session.handlers.widgets.treeless import name_entries_by_ocr, text_drawn_on
from omabox.session.session import Session

OPTIONS = {*menus.ENTRIES, "listitem", "treeitem", "cell", "tab"}
MAX_MENU_DEPTH = 8
MAX_LISTED = 50


@redacting_handler
async def check(session: Session, action: WidgetCheck) -> InputResult:
    def as_wanted(node: Node) -> bool:
        is_on = "checked" in node.states or (node.role in ("button", "togglebutton") and "expanded" in node.states)
        return is_on != action.off and "mixed" not in node.states

    async def perform(search: Search, found: Found) -> None:
        found = control_of(found, CHECKABLES)
        if found.is_in_shell:
            await shell_input.check(search, found, off=action.off)
            return
        if not found.toolkit.may_be_checked(found.widget, found.node.role):
            raise OmaboxError(
                f"{found} is not a check box, a switch or a radio button", hint="use `omabox widget click TARGET`"
            )
        if as_wanted(found.node):
            return
        await reach.click(search, found)
        if "mixed" in found.node.states:
            # From its third state, a check box goes to either of the others.
            await confirm(search, found, lambda node: "mixed" not in node.states, lambda _: "is still mixed")
            if (now := await search.now(found)) and not as_wanted(now.node):
                await retry_to_deadline(lambda: reach.click(search, now), EFFECT_TIMEOUT)
        await confirm(search, found, as_wanted, lambda _: f"was clicked, but is still {'on' if action.off else 'off'}")

    return await act(session, action, action.target, perform, CHECKABLES)


@redacting_handler
async def select(session: Session, action: WidgetSelect) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        found = control_of(found, CHOOSERS)
        if found.is_in_shell:
            await shell_input.select(search, found, action.option)
        elif found.node.role == "combobox":
            await _choose(search, found, action.option)
        else:
            await _select_row(search, found, action.option)

    return await act(session, action, action.target, perform, CHOOSERS)


def _pick(search: Search, found: Found, options: list[Node], name: str, error: type[OmaboxError]) -> Node:
    # Pick among bare copies, since a row's label or cell has the row's name too.
    copies = {Node(option.role, option.name, key=option.key): option for option in options if option.name}
    if not targets.named(copies, name, None):
        listed = ", ".join(quoted(option.name) for option in list(copies)[:MAX_LISTED])
        raise error(
            f"{found} has no option {quoted(name)}", hint=f"choose from {listed}" if listed else "it shows none"
        )
    return copies[targets.pick(list(copies), search.session.by_name.refs, name, None)]


async def _select_row(search: Search, found: Found, name: str) -> None:
    scope = Scope.toward(found.widget)
    scope.name = normalize_name(name)
    found = await search.refresh(found, scope)
    rows = [node for node in walk(found.node.children) if node.interactive]
    row = Found(_pick(search, found, rows, name, OmaboxError), found.window)
    # A click on a selected row may deselect it, or begin to rename it.
    if "selected" in row.node.states and sum("selected" in node.states for node in rows) == 1:
        return
    await reach.click(search, row)
    if State.SELECTABLE in row.widget.state:
        await confirm(search, row, lambda node: "selected" in node.states, lambda _: "was clicked, but is not selected")


async def _choose(search: Search, found: Found, name: str) -> None:
    """Open a drop-down, click its option, and read the drop-down back."""
    _, found = await reach.within_reach(search, found)
    await reach.click(search, found)

    async def options_on_offer() -> list[Found]:
        scope = Scope.toward(found.widget)
        scope.name = normalize_name(name)
        window = (await search.refresh(found, scope)).window
        await name_entries_by_ocr(search.session, window)
        return [Found(node, window) for node in walk(window.roots) if _is_option(node, found)]

    async def click_option() -> Node:
        if not (options := await options_on_offer()):
            raise NotYet(f"{found} shows no options", hint="use `omabox keys COMBO` and `omabox shot`")
        nodes = [option.node for option in options]
        option = _pick(search, found, nodes, name, NotYet)
        await reach.click(search, options[nodes.index(option)])
        return option

    try:
        option = await retry_to_deadline(click_option, EFFECT_TIMEOUT)
    except OmaboxError:
        is_open = await search.now(found) and await options_on_offer()
        if is_open and not await search.ask(found, found.toolkit.close_list(found.widget)):
            await reach.press(search, found, "Escape")
        raise

    async def is_closed() -> bool:
        return not await _open_menus(search, found)

    # Until it has closed, the next input would only close it.
    await comes_true(is_closed, EFFECT_TIMEOUT)

    async def draws_it() -> bool:
        return normalize_name(name) in normalize_name(await text_drawn_on(search.session, found.window, found.node))

    if "ocr" not in option.states or found.node.children:
        await confirm(search, found, lambda node: _shows(node, name), lambda node: f"shows {quoted(node.value or '')}")
    elif not await comes_true(draws_it, EFFECT_TIMEOUT):
        raise OmaboxError(f"{quoted(name)} was clicked, but OCR does not find it on {found}", hint="see `omabox shot`")


def _shows(drop_down: Node, option: str) -> bool:
    """Return whether a drop-down shows an option. It may leave out the option's second line."""
    shown = normalize_name(drop_down.value or "")
    return bool(shown) and f"{normalize_name(option)} ".startswith(f"{shown} ")


def _is_option(node: Node, drop_down: Found) -> bool:
    widget = node.key
    if node.role not in OPTIONS or not isinstance(widget, Widget):
        return False
    if blocking.is_in_menu(widget) or (drop_down.window.stage.is_x11 and drop_down.widget in widget.ancestors()):
        return True
    # Qt Quick's list is neither a popup nor a part of its drop-down.
    return node.role in menus.ENTRIES and widget.accessible not in drop_down.window.widgets


async def _open_menus(search: Search, found: Found) -> set[Widget]:
    """Return all that is on show in the windows of the widget's app that have a menu open."""
    trees = [tree for tree in await search.windows_of(found.widget, Scope()) if blocking.has_open_menu(tree)]
    return {widget for tree in trees for widget in tree.widgets.values()}


async def _close_menus(search: Search, found: Found) -> None:
    """Press Escape for each open menu. One press too many could close a dialog."""
    for _ in range(MAX_MENU_DEPTH):
        if not (before := await _open_menus(search, found)):
            return

        async def has_closed_one(before: set[Widget] = before) -> bool:
            return await _open_menus(search, found) != before

        await reach.press(search, found, "Escape")
        await comes_true(has_closed_one, reach.SETTLE_TIMEOUT)


@redacting_handler
async def menu(session: Session, action: WidgetMenu) -> InputResult:
    async def perform(search: Search, first: Found) -> None:
        await reach.click(search, first)
        if not first.is_widget:
            await _follow_by_ocr(search, action.path[1:])
            return
        entry = first
        try:
            for label in action.path[1:]:
                entry = await _click_entry(search, entry, label)
        except OmaboxError:
            await _close_menus(search, first)
            raise

    return await act(session, action, action.path[0], perform, menus.ENTRIES)


async def _click_entry(search: Search, opener: Found, label: str) -> Found:
    """Click an entry of the menu that `opener` has just opened."""
    # The entries that were on show before are not of that menu.
    earlier = {accessible for accessible, widget in opener.window.widgets.items() if widget.shown}
    was_open = any(part.kind in roles.MENU_ENTRIES for part in opener.window.parts_of(opener.widget))

    def is_new(found: Found) -> bool:
        if not found.is_widget or found.window.surface.pid != opener.window.surface.pid:
            return False
        return found.widget.accessible not in earlier or (was_open and opener.widget in found.widget.ancestors())

    async def attempt() -> Found:
        entry = await search.find(Query(label, preferred_roles=menus.ENTRIES, condition=is_new))
        await reach.click(search, entry)
        return entry

    return await retry(attempt, max(EFFECT_TIMEOUT, search.action.timeout / 2))


async def _follow_by_ocr(search: Search, labels: list[str]) -> None:
    for label in labels:

        async def step(label: str = label) -> None:
            await reach.click(search, await search.find(Query(label)))

        await retry(step, max(EFFECT_TIMEOUT, search.action.timeout))
