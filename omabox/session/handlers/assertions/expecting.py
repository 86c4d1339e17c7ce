"""Trying an assertion until it holds, and saying what went wrong if it never does."""

import contextlib
from collections.abc import AsyncIterator

from omabox.actions.assertions import ExpectThat, Seen
from omabox.actions.elements import quoted
from omabox.elements.retries import NotYet
from omabox.elements.targets import Query
from omabox.errors import TimedOut
from omabox.session.handlers.assertions.conditions import MAX_SHOWN_LENGTH, Check
from omabox.session.handlers.assertions.sources import Source
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.text.sources import cut
from omabox.session.motion import let_screen_settle
from omabox.session.session import Session

PREDICATES = {
    "visible": "to be visible",
    "text": "to have the text {}",
    "contains": "to contain the text {}",
    "value": "to have the value {}",
    "state": "to be {}",
    "count": "to be there {} times",
    "tree": "to match the tree",
}


@redacting_handler
async def expect_that(session: Session, action: ExpectThat) -> Seen:
    last: NotYet | None = None

    async def attempt() -> str:
        nonlocal last
        # If this attempt fails in another way, as on a page that stops answering, that is what to report.
        last = None
        try:
            return await check.attempt()
        except NotYet as error:
            last = error
            raise

    if action.condition == "tree" and action.read:
        await let_screen_settle(session.compositor)
    async with _source(session, action) as source:
        check = Check(session, action, source)
        try:
            return Seen(await source.retry(attempt))
        except TimedOut as error:
            raise _failure(session, action, last or error) from None


@contextlib.asynccontextmanager
async def _source(session: Session, action: ExpectThat) -> AsyncIterator[Source]:
    if action.page:
        from omabox.actions.browser import BrowserText
        from omabox.session.handlers.assertions.in_page import InPage
        from omabox.session.handlers.browser.page_action import acting_on_page

        # In a browser that this started, everything would be absent.
        session.by_name.open_browser()
        reading = BrowserText(action.target, tab=action.tab, timeout=action.timeout)
        async with acting_on_page(session, reading) as page_action:
            yield InPage(page_action)
    else:
        from omabox.session.handlers.assertions.in_apps import InApps

        yield await InApps.of(session, action)


def _subject(action: ExpectThat) -> str:
    if action.target:
        return f"the {Query(action.target).subject}"
    if action.page:
        return "the page"
    return f"the window {action.window!r}" if action.window else "the screen"


def _failure(session: Session, action: ExpectThat, seen: NotYet | TimedOut) -> TimedOut:
    expected = cut(session, action.expected or "", MAX_SHOWN_LENGTH)
    if action.regex:
        expected = f"that matches {quoted(expected)}"
    elif action.condition not in ("state", "count"):
        expected = quoted(expected)
    predicate = PREDICATES[action.condition].format(expected)
    if action.read:
        predicate = f"to have a {action.condition} to read"
    problem = f"expected {_subject(action)} {'not ' if action.negated else ''}{predicate}"
    # A hint that leads into a list is a part of what was seen.
    lead = f"; {seen.hint}" if seen.detail and seen.hint else ""
    detail = f"last seen, after {action.timeout:g}s: {seen.problem}{lead}\n{seen.detail}"
    return TimedOut(problem, hint="", detail=detail.rstrip())
