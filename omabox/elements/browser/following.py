"""Waiting for the loads, requests and tabs that an action started, and reporting them. With none, there is no wait."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from omabox.actions.browser import LOAD_DEADLINE, Outcome
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.handles import run_in
from omabox.elements.browser.page import INTERRUPTIONS, LOGIN_ERROR, Activity, Page, Unreported
from omabox.errors import OmaboxError, TimedOut
from omabox.link.waiting import first_of
from omabox.system.deadlines import naming_the_factor, stretched

# The timeout for what may never end or come: a request, a parsed page's last images, a blocked popup, a mailto: link.
GRACE = stretched(2.0)
# Raises NotYet unless the state that an action set holds. It is called once the page has reacted.
ReadBack = Callable[[], Awaitable[None]]


def begin(page: Page) -> None:
    page.activity = Activity()


async def unless_interrupted(
    browser: Browser, page: Page, work: Awaitable[object], timeout: float | None = None
) -> object:
    """Return the result of `work`, or None if a dialog, a navigation, the tab's closing or the timeout comes first."""

    def is_interrupted() -> bool:
        # A dialog in a new tab blocks this one too, if they share a process.
        return page.target in page.activity.loading or page.closed or any(each.dialog for each in browser.new_pages)

    task = asyncio.ensure_future(work)
    try:
        await first_of(task, browser.until(is_interrupted, None), timeout=timeout)
        with contextlib.suppress(*INTERRUPTIONS):
            return task.result() if task.done() else None
    finally:
        task.cancel()
    return None


async def next_task(page: Page) -> None:
    await run_in(page, page.frames[page.target], "nextTask")


async def _loaded(browser: Browser, page: Page, timeout: float) -> None:
    def finished() -> bool:
        return page.target not in page.activity.loading or bool(page.dialog) or page.closed

    end = time.monotonic() + timeout
    while not finished():
        if not await browser.until(lambda: finished() or page.parsed, end - time.monotonic()):
            if browser.cdp.closed.done():
                return
            await stop_loading(page)
            hint = "any input was sent; see `omabox browser requests`, or raise --timeout"
            raise TimedOut(
                f"the page did not load in {timeout:g}s, and was stopped",
                hint=naming_the_factor(hint) if timeout == LOAD_DEADLINE else hint,
            )
        # If the page redirects, wait for the next one too.
        if not await browser.until(lambda: finished() or not page.parsed, min(GRACE, end - time.monotonic())):
            page.activity.loading.discard(page.target)


async def stop_loading(page: Page) -> None:
    """Stop a load, so that the tab answers again and a late reply of the server no longer changes the page."""
    await first_of(page.send("Page.stopLoading"), timeout=GRACE)


async def settle(browser: Browser, page: Page, timeout: float) -> None:
    activity, grace_end = page.activity, time.monotonic() + GRACE

    def pending() -> bool:
        downloading = any(download.state == "running" for download in browser.new_downloads)
        expected = activity.windows > len(browser.new_pages) + len(browser.new_downloads)
        return bool(activity.requested or activity.loading or activity.fetches or expected or downloading)

    def loading() -> bool:
        return page.target in activity.loading

    def halted() -> bool:
        return (
            any(each.dialog for each in (page, *browser.new_pages))
            or page.closed
            or (page.crash is not None and not loading())
            or browser.cdp.closed.done()
        )

    end = time.monotonic() + timeout
    while not halted():
        if loading():
            await _loaded(browser, page, timeout)
            grace_end = min(time.monotonic() + GRACE, end)
        await first_of(unless_interrupted(browser, page, next_task(page)), browser.until(halted, None), timeout=GRACE)
        waited = pending() and await browser.until(
            lambda: not pending() or loading() or halted(), grace_end - time.monotonic()
        )
        if not waited or time.monotonic() > end:
            break
    for opened in list(browser.new_pages):
        await browser.until(lambda opened=opened: opened.parsed or opened.dialog or opened.closed, GRACE)  # type: ignore[misc]


async def report(browser: Browser, page: Page) -> Outcome:
    if page.crash:
        raise page.crash_error()
    unreported, page.unreported = page.unreported, Unreported()
    opened, browser.new_pages = [each for each in browser.new_pages if each is not page], []
    downloads, browser.new_downloads = browser.new_downloads, []
    numbers = {each.number for each in opened}
    failure = page.activity.failure
    if failure and unreported.navigated and (not unreported.status or failure == page.load_error == LOGIN_ERROR):
        page.activity.failure = None
        raise load_failure(page.url, failure)
    new_tabs = [tab for tab in await browser.tabs() if tab.id in numbers] if opened else []
    # These are reported here as new tabs, so the first action in one must not report its load as a navigation.
    for each in opened:
        each.unreported.navigated = False
    return Outcome(
        tab=page.number,
        url=page.url,
        navigated=unreported.navigated,
        status=unreported.status if unreported.navigated else None,
        new_tabs=new_tabs,
        dialog=next((each.dialog for each in (page, *opened) if each.dialog), None),
        downloads=downloads,
        file_chooser=unreported.chooser,
        closed=page.closed,
    )


class LoadFailure(OmaboxError):
    """The tab shows Chromium's error page, perhaps with a prompt that leads on from it."""


def load_failure(url: str, cause: str) -> OmaboxError:
    hint = "check the address; in an isolated box, see `omabox log net`"
    return LoadFailure(f"{url[:500]} did not load: {cause}", hint=hint)
