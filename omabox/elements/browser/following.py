"""Waiting for what an action has set going, and reporting it. An action that set nothing going waits for nothing."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable

from omabox.actions.browser import Outcome
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.handles import world_of
from omabox.elements.browser.page import INTERRUPTIONS, News, Page, Stirred
from omabox.errors import OmaboxError, TimedOut
from omabox.link.waiting import first_of

# For what may never end, or never come: a request, a parsed page's last pictures, a blocked window, a mailto: link.
GRACE = 2.0
# Lets the tasks that the input queued run first, such as a framework's render or a form's submission.
NEXT_TASK = "new Promise(done => setTimeout(done))"


def begin(page: Page) -> None:
    page.stirred = Stirred()


async def unless_it_leaves(browser: Browser, page: Page, work: Awaitable[object]) -> object:
    """The result, or None if a dialog, a navigation or the tab's closing got in its way."""
    task = asyncio.ensure_future(work)
    try:
        await first_of(task, browser.until(lambda: page.target in page.stirred.loading or page.closed, None))
        with contextlib.suppress(*INTERRUPTIONS):
            return task.result() if task.done() else None
    finally:
        task.cancel()
    return None


async def _next_task(page: Page) -> None:
    world = await world_of(page, page.frames[page.target])
    await page.call("Runtime.evaluate", expression=NEXT_TASK, contextId=world, awaitPromise=True)


async def _loaded(browser: Browser, page: Page, timeout: float) -> None:
    def over() -> bool:
        return page.target not in page.stirred.loading or bool(page.dialog) or page.closed

    end = time.monotonic() + timeout
    while not over():
        if not await browser.until(lambda: over() or page.parsed, end - time.monotonic()):
            if browser.cdp.closed.done():
                return
            await stop_loading(page)
            raise TimedOut(
                f"the page did not load in {timeout:g}s, and was stopped",
                hint="any input was sent; see `omabox browser requests`, or raise --timeout",
            )
        # If it goes on to another page, that is waited for too.
        if not await browser.until(lambda: over() or not page.parsed, min(GRACE, end - time.monotonic())):
            page.stirred.loading.discard(page.target)


async def stop_loading(page: Page) -> None:
    """Stop a load, so that the tab answers again and a late reply of the server no longer changes the page."""
    await first_of(page.send("Page.stopLoading"), timeout=GRACE)


async def settle(browser: Browser, page: Page, timeout: float) -> None:
    stirred, patience = page.stirred, time.monotonic() + GRACE

    def pending() -> bool:
        downloading = any(download.state == "running" for download in browser.new_downloads)
        expected = stirred.windows > len(browser.new_pages) + len(browser.new_downloads)
        return bool(stirred.requested or stirred.loading or stirred.fetches or expected or downloading)

    def loading() -> bool:
        return page.target in stirred.loading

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
            patience = min(time.monotonic() + GRACE, end)
        # A dialog in a new tab stops this one too, if they share a process.
        await first_of(unless_it_leaves(browser, page, _next_task(page)), browser.until(halted, None), timeout=GRACE)
        waited = pending() and await browser.until(
            lambda: not pending() or loading() or halted(), patience - time.monotonic()
        )
        if not waited or time.monotonic() > end:
            break
    for opened in list(browser.new_pages):
        await browser.until(lambda opened=opened: opened.parsed or opened.dialog or opened.closed, GRACE)  # type: ignore[misc]


async def report(browser: Browser, page: Page) -> Outcome:
    if page.crash:
        raise page.crash_error()
    news, page.news = page.news, News()
    opened, browser.new_pages = [each for each in browser.new_pages if each is not page], []
    downloads, browser.new_downloads = browser.new_downloads, []
    numbers = {each.number for each in opened}
    if (failure := page.stirred.failure) and news.navigated and not news.status:
        page.stirred.failure = None
        raise load_failure(page.url, failure)
    new_tabs = [tab for tab in await browser.tabs() if tab.id in numbers] if opened else []
    # Told here as a new tab, or the first action in it would claim its load.
    for each in opened:
        each.news.navigated = False
    return Outcome(
        tab=page.number,
        url=page.url,
        navigated=news.navigated,
        status=news.status if news.navigated else None,
        new_tabs=new_tabs,
        dialog=next((each.dialog for each in (page, *opened) if each.dialog), None),
        downloads=downloads,
        file_chooser=bool(news.chooser),
        closed=page.closed,
    )


def load_failure(url: str, cause: str) -> OmaboxError:
    hint = "check the address; in an isolated box, see `omabox log net`"
    return OmaboxError(f"{url[:500]} did not load: {cause}", hint=hint)
