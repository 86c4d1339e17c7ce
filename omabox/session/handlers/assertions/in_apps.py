"""Native apps and the shell, as a source for assertions."""

from collections.abc import Awaitable, Callable, Collection
from typing import TypeVar

from omabox.actions.assertions import ExpectThat
from omabox.actions.text import WindowText
from omabox.actions.widgets import WidgetWait
from omabox.actions.windows import Layer, Window
from omabox.elements import targets
from omabox.elements.retries import NotYet, retry
from omabox.elements.shell.keys import hidden_error, is_hidden
from omabox.elements.targets import Missing
from omabox.elements.tree import Node
from omabox.elements.widgets.describing import EMBEDDED
from omabox.elements.widgets.reading import Scope
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.assertions.sources import value_of
from omabox.session.handlers.text.sources import on_show
from omabox.session.handlers.text.waiting import WindowReader
from omabox.session.handlers.widgets.found import Found, Query
from omabox.session.handlers.widgets.search import Search, roots_of
from omabox.session.handlers.widgets.windows import NOT_ANSWERING
from omabox.session.session import Session

T = TypeVar("T")


class InApps:
    def __init__(self, session: Session, action: ExpectThat, search: Search) -> None:
        self._session, self._action, self._search = session, action, search
        self._reader = WindowReader(session, needs_ocr=action.negated)
        self._found: dict[Node, Found] = {}

    @classmethod
    async def of(cls, session: Session, action: ExpectThat) -> "InApps":
        return cls(session, action, await Search.of(session, WidgetWait(window=action.window, timeout=action.timeout)))

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        return await retry(attempt, self._action.timeout, TimedOut)

    async def matches(self, target: str, preferred_roles: Collection[str] = (), *, every: bool = False) -> list[Node]:
        try:
            found = await self._search.find_all(Query(target, preferred_roles=preferred_roles, wants_every_match=every))
        except Missing:
            await self._check_that_apps_answer()
            raise
        self._found = {each.node: each for each in found if not is_hidden(each.node)}
        if not self._found:
            hidden = hidden_error(found[0].node)
            raise Missing(hidden.problem, hint=hidden.hint)
        return list(self._found)

    async def _check_that_apps_answer(self) -> None:
        for tree in await self._search.windows(Scope()):
            if tree.is_marked(NOT_ANSWERING):
                raise NotYet(f"{targets.describe(tree.roots[0])} does not answer", hint="")

    async def text(self, node: Node) -> str:
        found = self._found[node]
        if (value := await self.value(node)) is not None:
            return value
        # A label may have been given a name that is not its text.
        if found.is_widget and node.role == "text":
            drawn = await self._search.ask(found, found.widget.accessible.text())
            if drawn and EMBEDDED not in drawn:
                return drawn
        if node.children and not node.interactive:
            whole = (await self.tree(node))[0]
            return " ".join(targets.text_in(child) for child in whole.children if not child.unseen)
        return node.name

    async def value(self, node: Node) -> str | None:
        return value_of(node)

    def states(self, node: Node) -> Collection[str]:
        if self._found[node].is_ocr:
            raise NotYet(f"{targets.describe(node)} was read by OCR, which cannot tell a state", hint="")
        return node.states

    async def tree(self, node: Node | None) -> list[Node]:
        if node is None:
            trees = await self._search.windows(Scope())
            if not trees:
                raise NotYet("no window is open", hint="")
            await self._search.add_ocr(trees)
            return roots_of(trees)
        found = self._found[node]
        if not found.is_widget:
            return [node]
        scope = Scope.toward(found.widget, whole=True)
        found = await self._search.refresh(found, scope)
        if scope.allowance <= 0:
            raise OmaboxError(f"{found} holds too much to be read whole", hint="name a part of it")
        return [found.node]

    async def texts(self) -> list[WindowText]:
        scene, selector = await self._session.compositor.scene(), self._action.window
        surfaces: list[Window | Layer]
        if selector:
            surfaces = list(scene.matches(selector))
            if not surfaces:
                raise NotYet(f"no window matches {selector!r}", hint=scene.describe(selector))
        else:
            # A digit of the bar's clock must not pass for an app's.
            over_windows = [layer for layer in scene.layers if layer.is_above_windows]
            surfaces = [*on_show(scene), *(layer for layer in over_windows if not layer.name.endswith("bar"))]
        return [await self._reader.read(scene, surface) for surface in surfaces]
