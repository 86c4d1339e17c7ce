"""Choosing options in a list, drop-down, menu or group that the page has built itself, by clicking them."""

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import effects, fields, input, keys, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.checks import is_chosen
from omabox.elements.browser.documents import Document
from omabox.elements.browser.finding import handle_of
from omabox.elements.browser.following import ReadBack, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen, Place
from omabox.elements.retries import NotYet, comes_true, retry
from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError, UsageError
from omabox.system.deadlines import stretched

MAX_OPTIONS_LISTED = 50
# The roles that say whether they are chosen.
OPTION_ROLES = {"option", "radio", "tab", "treeitem", "menuitemradio", "menuitemcheckbox"}
# How long a click has to open a list, before the keyboard is tried.
OPENING_TIMEOUT = stretched(0.5)
SNAPSHOT_HINT = "see `omabox browser snapshot`"


def listed(options: list[str]) -> str:
    more = f", and {len(options) - MAX_OPTIONS_LISTED} more" if len(options) > MAX_OPTIONS_LISTED else ""
    return ", ".join(quoted(option[:100]) for option in options[:MAX_OPTIONS_LISTED]) + more


def no_option(handle: Handle, name: str, options: list[str]) -> NotYet:
    hint = f"choose from {listed(options)}" if options else "it shows none"
    return NotYet(f"{handle.what} has no option {quoted(name)}", hint=hint)


def takes_one(handle: Handle) -> UsageError:
    return UsageError(f"{handle.what} takes one option", hint="name only one")


class CustomList:
    def __init__(self, browser: Browser, handle: Handle, names: list[str], timeout: float) -> None:
        self._browser, self._handle, self._page = browser, handle, handle.page
        self._names, self._timeout = names, timeout
        # The last reading of the page. A control that is not in it has a stand-in with no role.
        self._nodes: list[Node] = []
        self._control = Node("")
        self._document: Document
        # The keys of what was in the page before the control's list opened, and is not part of it.
        self._unrelated: set[object] = set()
        self._has_opened = False
        # The names of the options that can be expected to show as chosen.
        self._to_confirm: set[str] = set()

    async def choose(self) -> ReadBack:
        await self._read()
        if "disabled" in self._control.states:
            raise self._handle.obstacle({"problem": "disabled"})
        own = set(walk([self._control]))
        if "expanded" in self._control.states:
            own |= self._open_list()
        self._unrelated = {node.key for node in self._nodes if node not in own}
        is_single = self._control.role in ("listbox", "radiogroup", "tablist") and not self._is_multiple()
        if is_single and len(self._names) > 1:
            raise takes_one(self._handle)
        try:
            for name in self._names:
                await self._choose_one(name)
            await self._drop_others()
        except DialogOpen:
            pass
        finally:
            await unless_interrupted(self._browser, self._page, self._close())
        return self._read_back

    async def _read(self) -> None:
        roots, layout = await reading.read_with_layout(self._page)
        frame = self._handle.frame
        place = Place(self._page, frame.id, frame.loader, self._handle.node_id)
        self._nodes = list(walk(roots))
        self._document = next((each for each in layout.all_documents() if each.frame is frame), layout)
        self._control = next((node for node in self._nodes if node.key == place), Node(""))

    def _attribute(self, name: str) -> str | None:
        return self._document.attribute(self._document.index_of.get(self._handle.node_id, 0), name)

    def _open_list(self) -> set[Node]:
        """Return the nodes of the list that the control says it has opened, or else those of any list."""
        document = self._document
        ids = (self._attribute("aria-controls") or self._attribute("aria-owns") or "").split()
        lists = [index for each in ids for index in document.having({"id"}, each)]
        places = {document.place(self._page, each) for index in lists for each in (index, *document.descendants(index))}
        if places:
            return {node for node in self._nodes if node.key in places}
        return {node for node in self._nodes if node.role in ("option", "listbox") or "menuitem" in node.role}

    def _parts(self) -> list[Node]:
        """Return what is inside the control, and what has appeared since it was opened."""
        own = [node for node in self._nodes if node.key not in self._unrelated and node is not self._control]
        return [node for node in own if isinstance(node.key, Place) and not node.unseen]

    def _options(self) -> list[Node]:
        named = [node for node in self._parts() if node.name or node.hint]
        controls = [node for node in named if node.role != "listbox" and (node.interactive or node.role == "option")]
        return controls or named

    def _named(self, name: str) -> list[Node]:
        found = targets.named(self._parts(), name, None)
        # A control may be drawn over a native one, whose options of the same names cannot be clicked.
        found = [node for node in found if node.interactive or node.role != "option"] or found
        return targets.best(found, name, OPTION_ROLES)

    def _is_open(self) -> bool:
        if "collapsed" in self._control.states:
            return False
        has_items = any(node.interactive and node.role in (*OPTION_ROLES, "menuitem") for node in self._parts())
        return has_items or "expanded" in self._control.states or self._control.role == "listbox"

    def _is_multiple(self) -> bool:
        return any("multiple" in node.states for node in (self._control, *self._parts()))

    def _has_popup(self) -> bool:
        return self._has_opened or self._control.role in ("combobox", "button")

    def _is_searchable(self) -> bool:
        index = self._document.index_of.get(self._handle.node_id, 0)
        return self._document.tag(index) == "INPUT" and self._attribute("readonly") is None

    async def _open(self) -> None:
        async def has_opened() -> bool:
            await self._read()
            return "collapsed" not in self._control.states

        await input.click(self._browser, self._handle)
        self._has_opened = True
        if not await comes_true(has_opened, OPENING_TIMEOUT):
            await input.send_keys(self._page, keys.for_combo("ArrowDown"))
            await self._read()

    async def _close(self) -> None:
        if self._has_opened:
            await self._read()
            if self._is_multiple():
                # Once it is closed, it may show only how many are chosen.
                self._to_confirm = {name for name in self._to_confirm if not any(map(is_chosen, self._named(name)))}
            # A modal list hides its control from the accessibility tree.
            if "expanded" in self._control.states or self._attribute("aria-expanded") == "true":
                await input.send_keys(self._page, keys.for_combo("Escape"))

    async def _choose_one(self, name: str) -> None:
        await self._read()
        # In some drop-downs, a second click on an option takes the choice back.
        shows_it = normalize_name(self._control.value or "") == normalize_name(name) and not self._is_searchable()
        if shows_it and len(self._names) == 1:
            return
        if not self._is_open():
            await self._open()
        if self._named(name) or not self._is_searchable():
            await retry(lambda: self._click_named(name), self._timeout)
            return
        # One that shows its choices as tags no longer lists them.
        if normalize_name(name) in map(normalize_name, await self._handle.run("textsAround")):
            return
        # It lists only what fits its text.
        earlier = self._control.value or ""
        await fields.fill(self._browser, self._handle, name, secret=False)
        try:
            await retry(lambda: self._click_named(name), self._timeout)
        except OmaboxError:
            await fields.fill(self._browser, self._handle, earlier, secret=False)
            raise

    async def _click_named(self, name: str) -> None:
        await self._read()
        found = self._named(name)
        if not found:
            raise no_option(self._handle, name, [option.name or option.hint for option in self._options()])
        if len(found) > 1:
            raise targets.ambiguous(targets.Query(name), found, self._browser.refs, "click one by its ref")
        (option,) = found
        # In a drop-down that takes one option, "selected" may mean only that it is highlighted.
        may_be_highlight = self._has_popup() and not self._is_multiple() and "checked" not in option.states
        if is_chosen(option) and not may_be_highlight:
            return
        await self._click(option)
        if option.role in OPTION_ROLES:
            self._to_confirm.add(name)
        elif await unless_interrupted(self._browser, self._page, effects.saw_none(self._page)):
            raise OmaboxError(f"{quoted(name)} was clicked, but nothing changed", hint=SNAPSHOT_HINT)

    async def _click(self, option: Node) -> None:
        # Where a plain click replaces the selection, a click with Ctrl adds to it or takes from it.
        modifiers = keys.modifier_bits("ctrl") if self._is_multiple() else 0
        await input.click(self._browser, await handle_of(self._page, option), modifiers=modifiers)

    def _unwanted(self) -> list[Node]:
        if not self._is_multiple():
            return []
        wanted = {node for name in self._names for node in self._named(name)}
        chosen = [node for node in self._options() if node.role in OPTION_ROLES and is_chosen(node)]
        return [node for node in chosen if wanted.isdisjoint(walk([node]))]

    async def _drop_others(self) -> None:
        if self._is_multiple():
            await self._read()
            for option in self._unwanted():
                await self._click(option)

    async def _read_back(self) -> None:
        await self._read()
        what = self._handle.what
        if unwanted := [node.name for node in self._unwanted()]:
            raise NotYet(f"{what} still has {listed(unwanted)} chosen", hint=SNAPSHOT_HINT)
        for name in self._to_confirm:
            if not await self._shows_as_chosen(name):
                raise NotYet(f"{quoted(name)} was clicked, but {what} does not show it as chosen", hint=SNAPSHOT_HINT)

    async def _shows_as_chosen(self, name: str) -> bool:
        options = self._named(name)
        if any(is_chosen(option) or "current" in option.states for option in options):
            return True
        # A menu that has taken the click and closed leaves no other sign of it.
        if not options and "combobox" not in (self._control.role, self._attribute("role")):
            return True
        shown = " ".join([self._control.value or "", self._control.name, *await self._handle.run("textsAround")])
        return self._has_popup() and normalize_name(name) in normalize_name(shown)
