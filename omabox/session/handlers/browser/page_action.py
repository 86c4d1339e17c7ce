"""The steps that every action on a page shares: choose the tab, find the target, follow what comes of it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from omabox.actions.browser import LOAD_TIMEOUT, OnTab, OnTarget, Outcome
from omabox.elements.browser import following, handles
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import Page
from omabox.elements.targets import NotYet, patiently, stale
from omabox.elements.tree import REF
from omabox.errors import OmaboxError, TimedOut
from omabox.session.session import Session

T = TypeVar("T")

# Beyond an action's own time-out, for the attempt that is under way then.
OVERTIME = 15.0


@dataclass(frozen=True)
class PageAction:
    browser: Browser
    page: Page
    action: OnTab[Any]

    async def find(self, target: str, suited: Collection[str] = ()) -> Handle:
        return await handles.find(self.page, self.browser.refs, target, getattr(self.action, "role", None), suited)

    async def patiently(self, attempt: Callable[[], Awaitable[T]], late: type[OmaboxError] = OmaboxError) -> T:
        async def unless_it_changes() -> T:
            try:
                return await attempt()
            except Refusal as error:
                self.page.check_answers()
                raise NotYet(error.problem, hint=error.hint) from None

        try:
            async with asyncio.timeout(self.action.timeout + OVERTIME):
                return await patiently(unless_it_changes, self.action.timeout, late)
        except TimeoutError:
            raise TimedOut(
                "the page does not answer", hint="it may be busy; use `omabox browser reload` or `close`"
            ) from None

    async def outcome(self, timeout: float) -> Outcome:
        await following.settle(self.browser, self.page, timeout)
        return await following.report(self.browser, self.page)


@contextlib.asynccontextmanager
async def visiting(session: Session, action: OnTab[Any], target: str | None = None) -> AsyncIterator[PageAction]:
    """A ref says which tab it is in."""
    page = None
    if target and REF.fullmatch(target):
        page = handles.place_of(session.by_name.refs, target)[1].page
        if page.closed or page.cdp.closed.done():
            raise stale(target)
        if action.tab not in (None, page.number):
            raise OmaboxError(f"{target} is in tab {page.number}", hint="drop --tab")
    browser = await session.by_name.browser(session)
    page = page or browser.page(action.tab)
    async with session.input_lock if action.is_input() else contextlib.nullcontext():
        try:
            if action.is_input():
                await browser.show(page)
                following.begin(page)
            yield PageAction(browser, page, action)
        finally:
            if action.is_input():
                handles.release(page)


async def act(
    session: Session,
    action: OnTarget,
    target: str,
    deed: Callable[[Browser, Handle], Awaitable[object]],
    suited: Collection[str] = (),
) -> Outcome:
    async with visiting(session, action, target) as visit:

        async def attempt() -> None:
            handle = await visit.find(target, suited)
            following.begin(visit.page)
            await deed(visit.browser, handle)

        await visit.patiently(attempt)
        return await visit.outcome(max(action.timeout, LOAD_TIMEOUT))
