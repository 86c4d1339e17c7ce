"""Going to pages, and the browser's tabs and downloads."""

import asyncio
import contextlib
import re
from typing import Any

import msgspec

from omabox.actions.browser import (
    BrowserBack,
    BrowserClose,
    BrowserDownloads,
    BrowserForward,
    BrowserOpen,
    BrowserReload,
    BrowserSwitch,
    BrowserTabs,
    BrowserViewport,
    Download,
    Outcome,
    Tab,
)
from omabox.elements.browser import following, input
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import DialogOpen, Unreported
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.session.handlers.browser.dialogs import log_in
from omabox.session.handlers.browser.page_action import PageAction, acting_on_page
from omabox.session.handlers.browser.prompts import LoginAsked
from omabox.session.handlers.browser.screen_places import measure_bars
from omabox.session.handlers.registry import redacting_handler, treat_as_password
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

CLOSE_DEADLINE = stretched(10.0)


def full_url(given: str) -> str:
    if (url := given.strip()).startswith("/"):
        return f"file://{url}"
    if re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", url):
        return url
    local = re.match(r"(([\w-]+\.)*localhost|[\d.]+|\[.*\]|[\w-]+)(:\d+)?([/?#]|$)", url)
    return f"{'http' if local else 'https'}://{url}"


async def _navigate(page_action: PageAction, method: str, **params: Any) -> Outcome:
    page, timeout = page_action.page, page_action.action.timeout
    await page_action.prompts.make_way(page)
    if page.dialog:
        page.check_responsive()
    page.unreported = Unreported()
    reply: dict[str, Any] = {}
    try:
        with contextlib.suppress(DialogOpen):
            async with asyncio.timeout(timeout):
                reply = msgspec.json.decode(await page.await_reply(page.send(method, **params)))
    except TimeoutError:
        await following.stop_loading(page)
        raise TimedOut(
            f"the page did not answer in {timeout:g}s", hint="check its server, or raise --timeout"
        ) from None
    cause = reply.get("errorText")
    if reply.get("isDownload"):
        await page_action.browser.until(lambda: page_action.browser.new_downloads, following.GRACE)
    # An HTTP error status with an empty body is still a response, and not a failure to load.
    elif cause and cause != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
        if cause != "net::ERR_ABORTED":
            await page_action.browser.until(lambda: page.unreported.navigated, following.GRACE)
        with contextlib.suppress(OmaboxError):
            await following.settle(page_action.browser, page, following.GRACE)
            await following.report(page_action.browser, page)
        raise await page_action.prompts.explain(page, following.load_failure(params["url"], cause))
    else:
        await page_action.browser.until(
            lambda: page.unreported.navigated or page.activity.loading or page.dialog, following.GRACE
        )
    return await page_action.outcome(timeout)


@redacting_handler
async def open_url(session: Session, action: BrowserOpen) -> Outcome:
    if action.password is not None:
        treat_as_password(session, action)
    if action.new_tab and (browser := session.by_name.running_browser):
        action.tab = (await browser.new_page()).number
    async with acting_on_page(session, action) as page_action:
        # Otherwise the address bar of a new tab would keep the keyboard focus.
        page_action.page.send("Page.bringToFront")
        try:
            return await _navigate(page_action, "Page.navigate", url=full_url(action.url))
        except LoginAsked:
            if action.password is None:
                raise
            return await log_in(session, page_action, action.user, action.password)
        except Refusal:
            raise UsageError(
                f"{action.url[:200]!r} is not a URL", hint="write one such as https://example.org"
            ) from None


async def _through_history(session: Session, action: BrowserBack | BrowserForward, step: int) -> Outcome:
    async with acting_on_page(session, action) as page_action:
        history = await page_action.retry(lambda: page_action.page.call("Page.getNavigationHistory"))
        index, entries = history["currentIndex"] + step, history["entries"]
        if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
            raise OmaboxError(
                f"there is no {'later' if step > 0 else 'earlier'} page", hint="use `omabox browser open URL`"
            )
        return await _navigate(page_action, "Page.navigateToHistoryEntry", entryId=entries[index]["id"])


@redacting_handler
async def back(session: Session, action: BrowserBack) -> Outcome:
    return await _through_history(session, action, -1)


@redacting_handler
async def forward(session: Session, action: BrowserForward) -> Outcome:
    return await _through_history(session, action, 1)


@redacting_handler
async def reload(session: Session, action: BrowserReload) -> Outcome:
    async with acting_on_page(session, action) as page_action:
        # A page that is stuck in a script would never reload.
        if not page_action.page.dialog:
            page_action.page.send("Runtime.terminateExecution")
        return await _navigate(page_action, "Page.reload")


@redacting_handler
async def viewport(session: Session, action: BrowserViewport) -> Outcome:
    async with acting_on_page(session, action) as page_action:
        browser, page, sides = page_action.browser, page_action.page, action.sides()
        page.check_responsive()
        await page_action.within_time(measure_bars(browser, page))
        browser.viewport = (*sides, action.mobile) if sides else None
        replies = {each: browser.apply_viewport(each) for each in browser.pages}
        await page_action.retry(lambda: page.await_reply(replies[page]))
        await input.next_frames(page)
        return await page_action.outcome(action.timeout)


@redacting_handler
async def list_tabs(session: Session, action: BrowserTabs) -> list[Tab]:
    browser = session.by_name.running_browser
    return await browser.tabs() if browser else []


@redacting_handler
async def switch(session: Session, action: BrowserSwitch) -> list[Tab]:
    browser = session.by_name.open_browser()
    page = browser.page(action.tab)
    await browser.show(page)
    await browser.cdp.call("", "Target.activateTarget", targetId=page.target)
    return await browser.tabs()


@redacting_handler
async def close(session: Session, action: BrowserClose) -> list[Tab]:
    browser = session.by_name.open_browser()
    page = browser.page(action.tab)
    if len(browser.pages) == 1:
        # Close the browser cleanly, so that it writes out its profile for the next one.
        browser.cdp.send("", "Browser.close")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_DEADLINE):
                await session.daemons["browser"].child.wait()
        session.daemons["browser"].child.terminate()
        return []
    await browser.cdp.call("", "Target.closeTarget", targetId=page.target)
    if not await browser.until(lambda: page.closed, CLOSE_DEADLINE):
        raise TimedOut(f"tab {page.number} did not close", hint=naming_the_factor("look with `omabox shot`"))
    await browser.cdp.call("", "Target.activateTarget", targetId=browser.page(None).target)
    return await browser.tabs()


@redacting_handler
async def downloads(session: Session, action: BrowserDownloads) -> list[Download]:
    if not (browser := session.by_name.running_browser):
        return []
    found = browser.downloads.values()
    finished = await browser.until(lambda: all(each.state != "running" for each in found), action.timeout)
    if not finished and action.timeout:
        raise TimedOut(f"a download is still running after {action.timeout:g}s", hint="raise --timeout")
    return list(found)
