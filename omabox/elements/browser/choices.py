"""Choosing options and ticking boxes, from whatever state they are in."""

import contextlib
from collections.abc import Awaitable, Callable

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import fields, input, keys, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.documents import Document
from omabox.elements.browser.finding import handle_of
from omabox.elements.browser.following import GRACE, ReadBack, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen, Place
from omabox.elements.targets import CHECKABLES, NotYet, normalize_name, retry
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError, UsageError

MAX_OPTIONS_LISTED = 50
# The roles that say whether they are chosen.
OPTION_ROLES = {"option", "radio", "tab", "treeitem", "menuitemradio", "menuitemcheckbox"}
CHOSEN_STATES = {"selected", "checked", "pressed"}
# How long a click has to open a list, before the keyboard is tried.
OPENING_TIMEOUT = 0.5
SNAPSHOT_HINT = "see `omabox browser snapshot`"


async def check(browser: Browser, handle: Handle, *, on: bool) -> ReadBack | None:
    facts = await handle.run("facts")
    if not facts["connected"]:
        raise handle.obstacle({"problem": "gone"})
    if facts["checked"] is None:
        raise OmaboxError(
            f"{handle.what} is not a check box, a switch or a radio button", hint="use `omabox browser click TARGET`"
        )
    if facts["checked"] == on:
        return None
    if facts["isRadio"] and not on:
        raise OmaboxError(f"{handle.what} cannot be turned off", hint="check another of its group")
    box = await handle.related("checkBox")

    async def state() -> object:
        now = await handle.run("facts")
        return now["checked"] if now["connected"] else await _state_of_successor(handle, on)

    async def toggle(before: object) -> object:
        async def has_changed() -> bool:
            return await unless_interrupted(browser, handle.page, state()) != before

        await input.click(browser, box)
        await targets.comes_true(has_changed, GRACE)
        return await unless_interrupted(browser, handle.page, state())

    # A box with three states may have to pass through the third.
    first = facts["checked"]
    second = await toggle(first)
    if second not in (on, first, None):
        await toggle(second)

    async def read_back() -> None:
        if (now := await state()) != on:
            word = now if now == "mixed" else "off" if on else "on"
            raise NotYet(f"{handle.what} was clicked, but is still {word}", hint=SNAPSHOT_HINT)

    return read_back


async def _state_of_successor(handle: Handle, default: bool) -> object:
    """Return the state of the one control that has taken a removed one's place. With none, it has done its job."""
    alike = [node for node in walk(await reading.read(handle.page)) if targets.describe(node) == handle.what]
    if len(alike) != 1 or alike[0].role not in CHECKABLES:
        return default
    return "mixed" if "mixed" in alike[0].states else _is_chosen(alike[0])


def _is_chosen(node: Node) -> bool:
    return not CHOSEN_STATES.isdisjoint(node.states)


def _listed(options: list[str]) -> str:
    more = f", and {len(options) - MAX_OPTIONS_LISTED} more" if len(options) > MAX_OPTIONS_LISTED else ""
    return ", ".join(quoted(option[:100]) for option in options[:MAX_OPTIONS_LISTED]) + more


def _no_option(handle: Handle, name: str, options: list[str]) -> NotYet:
    hint = f"choose from {_listed(options)}" if options else "it shows none"
    return NotYet(f"{handle.what} has no option {quoted(name)}", hint=hint)


def _takes_one(handle: Handle) -> UsageError:
    return UsageError(f"{handle.what} takes one option", hint="name only one")


async def select(browser: Browser, handle: Handle, names: list[str], timeout: float) -> ReadBack | None:
    facts = await handle.run("facts")
    if facts["kind"] != "select":
        return await _Chooser(browser, handle, names, timeout).choose()
    if len(names) > 1 and not facts["multiple"]:
        raise _takes_one(handle)
    await handle.check("usable")
    # Set the options by script: Chromium's native drop-down is outside the page, and gets no CDP input.
    with contextlib.suppress(DialogOpen):
        result = await handle.run("select", names)
        if "missing" in result:
            raise _no_option(handle, result["missing"], result["options"])
        if "ambiguous" in result:
            raise UsageError(
                f"{quoted(result['ambiguous'])} is ambiguous", hint=f"use a value: {_listed(result['options'])}"
            )
        if "disabled" in result:
            raise NotYet(f"the option {quoted(result['disabled'])} is disabled", hint="choose another")

        async def read_back() -> None:
            held = await handle.run("value")
            if held and held["text"] != result["value"]:
                raise NotYet(f"the page changed {handle.what} to {quoted(held['text'][:200])}", hint=SNAPSHOT_HINT)

        return read_back
    return None


class _Chooser:
    """A control that the page has built itself, whose options are clicked."""

    def __init__(self, browser: Browser, handle: Handle, names: list[str], timeout: float) -> None:
        self._browser, self._handle, self._page = browser, handle, handle.page
        self._names, self._timeout = names, timeout
        self._wanted = set(map(normalize_name, names))
        # What was in the page before the control's list opened, and is not part of it.
        self._unrelated: set[object] = set()
        self._control: Node | None = None
        self._nodes: list[Node] = []
        self._document: Document
        self._has_opened = False
        # The names of the clicked options whose choice the control can be expected to show.
        self._to_confirm: list[str] = []

    async def choose(self) -> ReadBack:
        await self._read()
        if self._control and "disabled" in self._control.states:
            raise self._handle.obstacle({"problem": "disabled"})
        own = set(walk([self._control] if self._control else []))
        if self._control and "expanded" in self._control.states:
            own |= self._open_list()
        self._unrelated = {node.key for node in self._nodes if node not in own}
        try:
            for name in self._names:
                await self._choose_one(name)
            await self._drop_others()
        except NotYet as error:
            # Trying the whole again would open and close the list until the time is up.
            raise OmaboxError(error.problem, hint=error.hint, detail=error.detail) from None
        except DialogOpen:
            pass
        finally:
            await unless_interrupted(self._browser, self._page, self._close())
        return self._read_back

    async def _read(self) -> None:
        def is_control(node: Node) -> bool:
            key, handle = node.key, self._handle
            return isinstance(key, Place) and (key.frame, key.node) == (handle.frame.id, handle.node_id)

        roots, layout = await reading.read_with_layout(self._page)
        self._nodes = list(walk(roots))
        self._document = next((each for each in layout.all_documents() if each.frame is self._handle.frame), layout)
        self._control = next(filter(is_control, self._nodes), None)

    def _open_list(self) -> set[Node]:
        """Return the nodes of the list that the control says it has opened, or else those of any list."""
        document = self._document
        control = document.index_of.get(self._handle.node_id, 0)
        ids = (document.attribute(control, "aria-controls") or document.attribute(control, "aria-owns") or "").split()
        lists = [index for each in ids for index in document.having({"id"}, each)]
        places = {document.place(self._page, each) for index in lists for each in (index, *document.descendants(index))}
        if places:
            return {node for node in self._nodes if node.key in places}
        return {node for node in self._nodes if node.role in ("option", "listbox") or "menuitem" in node.role}

    def _nodes_of_control(self) -> list[Node]:
        """Return what is inside the control, and what has appeared since it was opened."""
        own = [node for node in self._nodes if node.key not in self._unrelated and node is not self._control]
        return [node for node in own if isinstance(node.key, Place)]

    def _options(self) -> list[Node]:
        named = [node for node in self._nodes_of_control() if node.name or node.hint]
        controls = [node for node in named if node.role != "listbox" and (node.interactive or node.role == "option")]
        return controls or named

    def _named(self, name: str) -> list[Node]:
        # A control may be drawn over a native one, whose options of the same names cannot be clicked.
        found = [node for node in targets.named(self._nodes_of_control(), name, None) if not node.unseen]
        found = [node for node in found if node.interactive or node.role != "option"] or found
        return targets.best(found, name, OPTION_ROLES)

    def _is_open(self) -> bool:
        control = self._control
        if control and "collapsed" in control.states:
            return False
        has_items = any(node.role in OPTION_ROLES or node.role == "menuitem" for node in self._options())
        return has_items or bool(control and ("expanded" in control.states or control.role == "listbox"))

    def _is_multiple(self) -> bool:
        return any("multiple" in node.states for node in self._nodes if node.key not in self._unrelated)

    async def _open(self) -> None:
        async def is_open() -> bool:
            await self._read()
            return self._is_open() or (not self._control or "collapsed" not in self._control.states)

        await input.click(self._browser, self._handle)
        self._has_opened = True
        if not await targets.comes_true(is_open, OPENING_TIMEOUT):
            await input.send_keys(self._page, keys.for_combo("ArrowDown"))

    async def _close(self) -> None:
        if self._has_opened:
            await self._read()
            if self._control and "expanded" in self._control.states:
                await input.send_keys(self._page, keys.for_combo("Escape"))

    async def _choose_one(self, name: str) -> None:
        async def find() -> Node:
            await self._read()
            found = self._named(name)
            if not found:
                raise _no_option(self._handle, name, [option.name or option.hint for option in self._options()])
            if len(found) > 1:
                raise targets.ambiguous(targets.Query(name), found, self._browser.refs, "click one by its ref")
            return found[0]

        async def click() -> None:
            option = await find()
            # In a drop-down that takes one option, "selected" may mean only that it is highlighted.
            is_highlight = self._has_popup() and option.role == "option" and not self._is_multiple()
            if option.role in OPTION_ROLES:
                self._to_confirm = [*self._to_confirm, name]
            if is_highlight or not _is_chosen(option):
                await self._click(option)

        await self._read()
        if len(self._names) == 1 and self._shows_choice(name) and not self._is_open():
            return
        if not self._is_open():
            await self._open()
        if (
            len(self._names) > 1
            and not self._has_popup()
            and self._control
            and self._control.role in ("listbox", "radiogroup", "tablist")
            and not self._is_multiple()
        ):
            raise _takes_one(self._handle)
        await self._read()
        if not self._named(name) and self._is_searchable():
            await self._search_for(name, click)
        else:
            await retry(click, self._timeout)

    async def _search_for(self, name: str, click: Callable[[], Awaitable[None]]) -> None:
        """Type the name into a control that lists only what fits its text. If that fails, put its text back."""
        earlier = await self._handle.run("value")
        await fields.fill(self._browser, self._handle, name, secret=False)
        try:
            await retry(click, self._timeout)
        except NotYet:
            await fields.fill(self._browser, self._handle, earlier["text"], secret=False)
            raise

    def _is_searchable(self) -> bool:
        index = self._document.index_of.get(self._handle.node_id, 0)
        return self._document.tag(index) == "INPUT" and self._document.attribute(index, "readonly") is None

    def _has_popup(self) -> bool:
        return self._has_opened or bool(self._control and self._control.role in ("combobox", "button"))

    def _shows_choice(self, name: str) -> bool:
        control = self._control
        return bool(
            control and control.role == "combobox" and normalize_name(control.value or "") == normalize_name(name)
        )

    async def _click(self, option: Node) -> None:
        # Where a plain click replaces the selection, a click with Ctrl adds to it or takes from it.
        modifiers = keys.modifier_bits("ctrl") if self._is_multiple() else 0
        await input.click(self._browser, await handle_of(self._page, option), modifiers=modifiers)

    def _unwanted(self) -> list[Node]:
        chosen = [node for node in self._options() if node.role in OPTION_ROLES and _is_chosen(node)]
        wanted = {node for name in self._names for node in self._named(name)}
        return [node for node in chosen if wanted.isdisjoint(walk([node]))] if self._is_multiple() else []

    async def _drop_others(self) -> None:
        if self._page.activity.loading or self._page.unreported.navigated:
            return
        await self._read()
        for option in self._unwanted():
            await self._click(option)

    async def _read_back(self) -> None:
        await self._read()
        if not self._control:
            return
        if unwanted := self._unwanted():
            raise NotYet(
                f"{self._handle.what} still has {_listed([each.name for each in unwanted])} chosen", hint=SNAPSHOT_HINT
            )
        shown = " ".join([self._control.value or "", self._control.name, await self._handle.run("textAround")])
        for name in self._to_confirm:
            options = self._named(name)
            if any(map(_is_chosen, options)) or any("current" in option.states for option in options):
                continue
            # A closed list cannot be read, and a closed menu leaves no sign of its choice.
            is_menu = self._control.role != "combobox" and not options
            if not is_menu and not (self._has_popup() and normalize_name(name) in normalize_name(shown)):
                raise NotYet(
                    f"{quoted(name)} was clicked, but {self._handle.what} does not show it as chosen",
                    hint=SNAPSHOT_HINT,
                )
