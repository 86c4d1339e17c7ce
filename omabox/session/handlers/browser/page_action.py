"""The steps that every action on a page shares: choose the tab, find the target, and wait for the effects."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from omabox.actions.browser import LOAD_DEADLINE, BrowserClick, OnElement, OnTab, OnTarget, Outcome
from omabox.actions.fields import names_with
from omabox.actions.meanings import TARGET
from omabox.elements import excerpts
from omabox.elements.browser import effects, finding, following, handles, input, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.following import ReadBack
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import INTERRUPTIONS, Page
from omabox.elements.retries import NotYet, comes_true, retry
from omabox.elements.targets import Query, stale
from omabox.elements.tree import REF, Node
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.browser.prompts import Prompts
from omabox.session.handlers.browser.screen_places import PageButtons
from omabox.session.motion import REACTION_TIMEOUT, Watch
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

T = TypeVar("T")

# Added to an action's timeout, so that the attempt in progress can finish.
TIMEOUT_MARGIN = stretched(15.0)
# How long a page has to show the state that an action set.
READ_BACK_TIMEOUT = stretched(0.5)


class BeforeInput(NamedTuple):
    watch: Watch
    roots: list[Node]


@dataclass(frozen=True)
class PageAction:
    browser: Browser
    page: Page
    action: OnTab[Any]
    prompts: Prompts
    # It is set for an action with `wait`.
    earlier: BeforeInput | None = None

    async def find(self, preferred_roles: Collection[str] = ()) -> Handle:
        action = self.action
        assert isinstance(action, OnElement)
        target, role = getattr(action, "target", None) or "", getattr(action, "role", None)
        query = Query(target, role, action.within, action.nth, action.id, preferred_roles)
        return await finding.find(self.page, self.browser.refs, query)

    async def retry(self, attempt: Callable[[], Awaitable[T]], timeout_error: type[OmaboxError] = OmaboxError) -> T:
        async def attempt_or_not_yet() -> T:
            try:
                return await attempt()
            except Refusal as error:
                self.page.check_responsive()
                raise NotYet(error.problem, hint=error.hint) from None

        return await self.within_time(retry(attempt_or_not_yet, self.action.timeout, timeout_error))

    async def within_time(self, work: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self.action.timeout + TIMEOUT_MARGIN):
                return await work
        except TimeoutError:
            raise TimedOut(
                "the page does not answer",
                hint=naming_the_factor("it may be busy; use `omabox browser reload` or `omabox browser close`"),
            ) from None

    async def outcome(self, timeout: float, read_back: ReadBack | None = None) -> Outcome:
        """Wait for what the action started, check that what it set holds, and report what happened."""
        await following.settle(self.browser, self.page, timeout)
        if self.earlier:
            await comes_true(self._has_changed, min(REACTION_TIMEOUT, self.action.timeout / 2))
            await self.earlier.watch.still_or_moving()
        if read_back:
            await self.within_time(following.unless_interrupted(self.browser, self.page, _confirm(read_back)))
            # The state is as it was asked to be, even if a click on the way changed nothing.
            self.page.activity.watched = []
        looking = effects.saw_none(self.page)
        no_effect = await following.unless_interrupted(self.browser, self.page, looking, following.GRACE)
        outcome = await self.report()
        outcome.no_effect = bool(no_effect) and not outcome.lines()
        if self.earlier and not (outcome.dialog or outcome.closed or outcome.no_effect):
            outcome.tree_changes = await self.retry(self._changes)
        return outcome

    async def _changes(self) -> str:
        assert self.earlier
        return excerpts.what_changed(self.earlier.roots, await reading.read(self.page), self.browser.refs)

    async def _has_changed(self) -> bool:
        with contextlib.suppress(*INTERRUPTIONS):
            return await self.within_time(self._changes()) != excerpts.NO_CHANGE
        return True

    async def report(self) -> Outcome:
        try:
            outcome = await following.report(self.browser, self.page)
        except following.LoadFailure as failure:
            raise await self.prompts.explain(self.page, failure) from None
        outcome.dialog = outcome.dialog or await self.prompts.current(self.page)
        return outcome


async def _confirm(read_back: ReadBack) -> None:
    async def holds() -> bool:
        with contextlib.suppress(NotYet):
            await read_back()
            return True
        return False

    if not await comes_true(holds, READ_BACK_TIMEOUT):
        await read_back()


@contextlib.asynccontextmanager
async def acting_on_page(session: Session, action: OnTab[Any]) -> AsyncIterator[PageAction]:
    """Choose the action's tab, and hold the input lock if it sends input. A target that is a ref decides the tab."""
    page = None
    named = [getattr(action, field) or "" for field in names_with(type(action), TARGET)]
    if target := next(filter(REF.fullmatch, named), None):
        page = finding.place_of(session.by_name.refs, target)[1].page
        if page.closed or page.cdp.closed.done():
            raise stale(target)
        if action.tab not in (None, page.number):
            raise OmaboxError(f"{target} is in tab {page.number}", hint="drop --tab")
    browser = await session.by_name.browser(session)
    page = page or browser.page(action.tab)
    prompts = await Prompts.of(session, browser)
    async with session.input_lock if action.is_input() else contextlib.nullcontext():
        try:
            if action.is_input():
                await browser.show(page)
                page.on_button = PageButtons(session, browser).note
                following.begin(page)
            # A click that a prompt takes is noticed afterwards, which is quicker.
            if isinstance(action, OnTarget) and not isinstance(action, BrowserClick):
                await prompts.check_unblocked(page)
            page_action = PageAction(browser, page, action, prompts)
            if isinstance(action, OnTarget) and action.wait:
                watch = await Watch.of_focused_screen(session.compositor)
                roots = await page_action.retry(lambda: reading.read(page))
                page_action = replace(page_action, earlier=BeforeInput(watch, roots))
            yield page_action
        except input.ClickLost:
            await prompts.check_unblocked(page)
            raise
        finally:
            if action.is_input():
                handles.release(page)


async def act(
    session: Session,
    action: OnTarget,
    perform: Callable[[Browser, Handle], Awaitable[ReadBack | None]],
    preferred_roles: Collection[str] = (),
) -> Outcome:
    async with acting_on_page(session, action) as page_action:

        async def attempt() -> ReadBack | None:
            handle = await page_action.find(preferred_roles)
            following.begin(page_action.page)
            read_back = await perform(page_action.browser, handle)

            async def unless_left() -> None:
                if read_back and handle.page.frames.get(handle.frame.id) is handle.frame:
                    await read_back()

            return unless_left if read_back else None

        read_back = await page_action.retry(attempt)
        return await page_action.outcome(max(action.timeout, LOAD_DEADLINE), read_back)
