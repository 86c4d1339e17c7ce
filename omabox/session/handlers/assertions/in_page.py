"""A page, as a source for assertions."""

from collections.abc import Awaitable, Callable, Collection
from typing import TypeVar

from omabox.actions.text import WindowText
from omabox.elements import targets
from omabox.elements.browser import reading
from omabox.elements.browser.finding import PageSearch, handle_of
from omabox.elements.browser.page import Place
from omabox.elements.browser.shown_text import content_of
from omabox.elements.targets import Missing, Query
from omabox.elements.tree import Node
from omabox.errors import TimedOut
from omabox.session.handlers.assertions.sources import value_of
from omabox.session.handlers.browser.page_action import PageAction
from omabox.session.handlers.text.page import tab_text

T = TypeVar("T")


class InPage:
    def __init__(self, page_action: PageAction) -> None:
        self._page_action, self._page = page_action, page_action.page

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        return await self._page_action.retry(attempt, TimedOut)

    async def matches(self, target: str, preferred_roles: Collection[str] = (), *, every: bool = False) -> list[Node]:
        search = await PageSearch.of(self._page, self._page_action.browser.refs)
        found = await search.all(Query(target, preferred_roles=preferred_roles))
        if visible := [node for node in found if not node.unseen]:
            return visible
        raise Missing(f"{targets.describe(found[0])} is hidden", hint="")

    async def text(self, node: Node) -> str:
        # A text's node may be several of the page's joined together, and has the place of only the first.
        if node.role == "text" or not isinstance(node.key, Place):
            return node.name
        content = await content_of(await handle_of(self._page, node))
        # An icon's or a check box's only words are its name.
        is_only_named = node.interactive and not (content.is_field or content.text)
        return node.name if is_only_named else content.text

    async def value(self, node: Node) -> str | None:
        if isinstance(node.key, Place) and node.role != "page":
            content = await content_of(await handle_of(self._page, node))
            if content.is_field:
                return content.text
        return value_of(node)

    def states(self, node: Node) -> Collection[str]:
        return [*node.states, "checked"] if "pressed" in node.states else node.states

    async def tree(self, node: Node | None) -> list[Node]:
        return [node] if node else await reading.read(self._page)

    async def texts(self) -> list[WindowText]:
        tab = await tab_text(self._page)
        if self._page.dialog:
            tab.problem = "a dialog is open, so only that was read"
        return [tab]
