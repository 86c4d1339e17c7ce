"""Check boxes, drop-downs, lists and menus."""

from omabox.actions.elements import quoted
from omabox.actions.input import InputResult
from omabox.actions.widgets import WidgetCheck, WidgetMenu, WidgetSelect
from omabox.elements import targets
from omabox.elements.targets import CHECKABLES, CHOOSERS, NotYet, normalize_name, retry
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.atspi import State
from omabox.elements.widgets.reading import Scope
from omabox.elements.widgets.widget import Widget
from omabox.errors import OmaboxError
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets import blocking, menus, reach
from omabox.session.handlers.widgets.input import act, confirm
from omabox.session.handlers.widgets.labels import control_of
from omabox.session.handlers.widgets.reach import EFFECT_TIMEOUT
from omabox.session.handlers.widgets.search import Found, Query, Search
from omabox.session.handlers.widgets.treeless import name_by_ocr
from omabox.session.session import Session

OPTIONS = {*menus.ENTRIES, "listitem", "treeitem", "cell", "tab"}
MAX_MENU_DEPTH = 8
MAX_LISTED = 50


@redacting_handler
async def check(session: Session, action: WidgetCheck) -> InputResult:
    def as_wanted(node: Node) -> bool:
        return ("checked" in node.states) != action.off and "mixed" not in node.states

    async def perform(search: Search, found: Found) -> None:
        found = control_of(found, CHECKABLES)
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
                await retry(lambda: reach.click(search, now), EFFECT_TIMEOUT)
        await confirm(search, found, as_wanted, lambda _: f"was clicked, but is still {'on' if action.off else 'off'}")

    return await act(session, action, action.target, perform, CHECKABLES)


@redacting_handler
async def select(session: Session, action: WidgetSelect) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        found = control_of(found, CHOOSERS)
        if found.node.role == "combobox":
            await _choose(search, found, action.option)
        else:
            await _select_row(search, found, action.option)

    return await act(session, action, action.target, perform, CHOOSERS)


def _pick(search: Search, found: Found, options: list[Node], name: str, error: type[OmaboxError] = OmaboxError) -> Node:
    if not targets.named(options, name, None):
        listed = ", ".join(quoted(option.name) for option in options[:MAX_LISTED])
        raise error(
            f"{found} has no option {quoted(name)}", hint=f"choose from {listed}" if listed else "it shows none"
        )
    return targets.pick([Node(o.role, o.name, key=o.key) for o in options], search.session.by_name.refs, name, None)


def _same(window_nodes: list[Node], option: Node) -> Node:
    return next(node for node in window_nodes if node.key == option.key)


async def _select_row(search: Search, found: Found, name: str) -> None:
    scope = Scope.toward(found.widget)
    scope.name = normalize_name(name)
    found = await search.refresh(found, scope)
    rows = [node for node in walk(found.node.children) if node.interactive]
    row = Found(_same(rows, _pick(search, found, rows, name)), found.window)
    # A click on a selected row may deselect it, or begin to rename it.
    if "selected" in row.node.states and sum("selected" in node.states for node in rows) == 1:
        return
    await reach.click(search, row)
    if State.SELECTABLE in row.widget.state:
        await confirm(search, row, lambda node: "selected" in node.states, lambda _: "was clicked, but is not selected")


async def _choose(search: Search, found: Found, name: str) -> None:
    """Open a drop-down, click its option, and read the drop-down back."""
    arrow = next((each for each in found.window.parts_of(found.widget) if each.kind in roles.BUTTONS), None)
    has_field = any(node.role == "textbox" for node in found.node.children)
    if has_field and not arrow:
        await reach.focus(search, Found(found.node.children[0], found.window))
        await reach.press(search, found, "alt+Down")
    else:
        opener = Node("button", found.node.name, None, found.node.states, arrow, True) if has_field else found.node
        await reach.click(search, Found(opener, found.window))

    async def click_option() -> int | None:
        """Return the option's index if its name came from OCR."""
        scope = Scope.toward(found.widget)
        scope.name = normalize_name(name)
        now = await search.refresh(found, scope)
        options = [node for node in walk(now.window.roots) if _is_option(node, found)]
        if not options:
            raise NotYet(f"{found} shows no options", hint="use `omabox keys COMBO` and `omabox shot`")
        is_nameless = not any(option.name for option in options)
        if is_nameless:
            # GTK 4's older drop-down only draws its options.
            for option, drawn in zip(options, await name_by_ocr(search.session, now.window, options), strict=True):
                option.name = drawn
        named = [option for option in options if option.name]
        chosen = _same(named, _pick(search, found, named, name, NotYet))
        await reach.click(search, Found(chosen, now.window))
        return options.index(chosen) if is_nameless else None

    try:
        nameless_index = await retry(click_option, EFFECT_TIMEOUT)
    except OmaboxError:
        await _close_menus(search, found)
        raise
    if nameless_index is None:
        await confirm(
            search,
            found,
            lambda node: normalize_name(node.value or "") == normalize_name(name),
            lambda node: f"shows {quoted(node.value or '')}",
        )
    elif not await search.ask(found, found.widget.accessible.call("Selection.IsChildSelected", "i", nameless_index)):
        raise OmaboxError(
            f"{quoted(name)} was clicked, but {found} does not confirm it", hint="look with `omabox shot`"
        )
    # The next input would only close the list.
    if not await targets.comes_true(lambda: _is_closed(search, found), EFFECT_TIMEOUT):
        await _close_menus(search, found)


def _is_option(node: Node, drop_down: Found) -> bool:
    widget = node.key
    if node.role not in OPTIONS or not isinstance(widget, Widget):
        return False
    return blocking.is_in_menu(widget) or (drop_down.window.stage.is_x11 and drop_down.widget in widget.ancestors())


async def _is_closed(search: Search, found: Found) -> bool:
    """Return whether no menu of the widget's app is open."""
    return not any(blocking.has_open_menu(tree) for tree in await search.windows_of(found.widget, Scope()))


async def _close_menus(search: Search, found: Found) -> None:
    for _ in range(MAX_MENU_DEPTH):
        if await _is_closed(search, found):
            return
        await reach.press(search, found, "Escape")


@redacting_handler
async def menu(session: Session, action: WidgetMenu) -> InputResult:
    async def perform(search: Search, first: Found) -> None:
        await reach.click(search, first)
        if first.is_ocr:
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
        if found.is_ocr or found.window.surface.pid != opener.window.surface.pid:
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
