"""The steps that every action on a page shares: choose the tab, find the target, and wait for the effects."""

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
from omabox.elements.targets import NotYet, retry, stale
from omabox.elements.tree import REF
from omabox.errors import OmaboxError, TimedOut
from omabox.session.session import Session

T = TypeVar("T")

# Added to an action's timeout, so that the attempt in progress can finish.
TIMEOUT_MARGIN = 15.0


@dataclass(frozen=True)
class PageAction:
    browser: Browser
    page: Page
    action: OnTab[Any]

    async def find(self, target: str, preferred_roles: Collection[str] = ()) -> Handle:
        return await handles.find(
            self.page, self.browser.refs, target, getattr(self.action, "role", None), preferred_roles
        )

    async def retry(self, attempt: Callable[[], Awaitable[T]], timeout_error: type[OmaboxError] = OmaboxError) -> T:
        async def attempt_or_not_yet() -> T:
            try:
                return await attempt()
            except Refusal as error:
                self.page.check_responsive()
                raise NotYet(error.problem, hint=error.hint) from None

        try:
            async with asyncio.timeout(self.action.timeout + TIMEOUT_MARGIN):
                return await retry(attempt_or_not_yet, self.action.timeout, timeout_error)
        except TimeoutError:
            raise TimedOut(
                "the page does not answer", hint="it may be busy; use `omabox browser reload` or `omabox browser close`"
            ) from None

    async def outcome(self, timeout: float) -> Outcome:
        await following.settle(self.browser, self.page, timeout)
        return await following.report(self.browser, self.page)


@contextlib.asynccontextmanager
async def acting_on_page(session: Session, action: OnTab[Any], target: str | None = None) -> AsyncIterator[PageAction]:
    """Choose the action's tab, and hold the input lock if it sends input. A target that is a ref decides the tab."""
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
    perform: Callable[[Browser, Handle], Awaitable[object]],
    preferred_roles: Collection[str] = (),
) -> Outcome:
    async with acting_on_page(session, action, target) as page_action:

        async def attempt() -> None:
            handle = await page_action.find(target, preferred_roles)
            following.begin(page_action.page)
            await perform(page_action.browser, handle)

        await page_action.retry(attempt)
        return await page_action.outcome(max(action.timeout, LOAD_TIMEOUT))
