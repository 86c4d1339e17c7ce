"""Going to pages, answering their dialogs, and the browser's tabs and downloads."""

import asyncio
import contextlib
import re
from typing import Any

import msgspec

from omabox.actions.browser import (
    BrowserBack,
    BrowserClose,
    BrowserDialog,
    BrowserDownloads,
    BrowserForward,
    BrowserOpen,
    BrowserReload,
    BrowserSwitch,
    BrowserTabs,
    Download,
    Outcome,
    Tab,
)
from omabox.elements.browser import following
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import DialogOpen, News
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.session.handlers.browser.page_action import PageAction, visiting
from omabox.session.handlers.registry import redacting_handler
from omabox.session.session import Session

CLOSE_DEADLINE = 10.0


def full_url(given: str) -> str:
    if (url := given.strip()).startswith("/"):
        return f"file://{url}"
    if re.match(r"[a-zA-Z][\w+.-]*:(?!\d+(/|$))", url):
        return url
    local = re.match(r"(([\w-]+\.)*localhost|[\d.]+|\[.*\]|[\w-]+)(:\d+)?([/?#]|$)", url)
    return f"{'http' if local else 'https'}://{url}"


async def _go(visit: PageAction, method: str, **params: Any) -> Outcome:
    page, timeout = visit.page, visit.action.timeout
    if page.dialog:
        page.check_answers()
    page.news = News()
    reply: dict[str, Any] = {}
    try:
        with contextlib.suppress(DialogOpen):
            async with asyncio.timeout(timeout):
                reply = msgspec.json.decode(await page.answer_to(page.send(method, **params)))
    except TimeoutError:
        await following.stop_loading(page)
        raise TimedOut(
            f"the page did not answer in {timeout:g}s", hint="check its server, or raise --timeout"
        ) from None
    if reply.get("isDownload"):
        await visit.browser.until(lambda: visit.browser.new_downloads, following.GRACE)
    # With an error status and no page of its own, a server has still answered.
    elif (cause := reply.get("errorText")) and cause != "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
        with contextlib.suppress(OmaboxError):
            await visit.outcome(following.GRACE)
        raise following.load_failure(params["url"], cause)
    else:
        await visit.browser.until(lambda: page.news.navigated or page.stirred.loading or page.dialog, following.GRACE)
    return await visit.outcome(timeout)


@redacting_handler
async def open_url(session: Session, action: BrowserOpen) -> Outcome:
    if action.new_tab and (browser := session.by_name.running_browser):
        action.tab = (await browser.new_page()).number
    async with visiting(session, action) as visit:
        # Or the address bar of a new tab would keep the keyboard.
        visit.page.send("Page.bringToFront")
        try:
            return await _go(visit, "Page.navigate", url=full_url(action.url))
        except Refusal:
            raise UsageError(
                f"{action.url[:200]!r} is not a URL", hint="write one such as https://example.org"
            ) from None


async def _through_history(session: Session, action: BrowserBack | BrowserForward, step: int) -> Outcome:
    async with visiting(session, action) as visit:
        history = await visit.patiently(lambda: visit.page.call("Page.getNavigationHistory"))
        index, entries = history["currentIndex"] + step, history["entries"]
        if not 0 <= index < len(entries) or (index == 0 and entries[0]["url"] == "about:blank"):
            raise OmaboxError(
                f"there is no {'later' if step > 0 else 'earlier'} page", hint="use `omabox browser open`"
            )
        return await _go(visit, "Page.navigateToHistoryEntry", entryId=entries[index]["id"])


@redacting_handler
async def back(session: Session, action: BrowserBack) -> Outcome:
    return await _through_history(session, action, -1)


@redacting_handler
async def forward(session: Session, action: BrowserForward) -> Outcome:
    return await _through_history(session, action, 1)


@redacting_handler
async def reload(session: Session, action: BrowserReload) -> Outcome:
    async with visiting(session, action) as visit:
        # A page that is stuck in a script would never let go.
        if not visit.page.dialog:
            visit.page.send("Runtime.terminateExecution")
        return await _go(visit, "Page.reload")


@redacting_handler
async def answer_dialog(session: Session, action: BrowserDialog) -> Outcome:
    waiting = [
        page for page in session.by_name.open_browser().pages if page.dialog and action.tab in (None, page.number)
    ]
    if not waiting:
        raise OmaboxError(
            "no dialog is open", hint="take a snapshot; a page's own pop-up is clicked like anything else"
        )
    action.tab = waiting[-1].number
    async with visiting(session, action) as visit:
        page, dialog = visit.page, visit.page.dialog
        text = {} if action.text is None else {"promptText": action.text}
        await page.send("Page.handleJavaScriptDialog", accept=action.answer == "accept", **text)
        await visit.browser.until(lambda: page.dialog is not dialog, following.GRACE)
        if dialog and dialog.kind == "beforeunload" and action.answer == "accept":
            await visit.browser.until(
                lambda: page.stirred.loading or page.news.navigated or page.closed, following.GRACE
            )
        return await visit.outcome(action.timeout)


@redacting_handler
async def list_tabs(session: Session, action: BrowserTabs) -> list[Tab]:
    return await browser.tabs() if (browser := session.by_name.running_browser) else []


@redacting_handler
async def switch(session: Session, action: BrowserSwitch) -> list[Tab]:
    page = (browser := session.by_name.open_browser()).page(action.tab)
    await browser.show(page)
    await browser.cdp.call("", "Target.activateTarget", targetId=page.target)
    return await browser.tabs()


@redacting_handler
async def close(session: Session, action: BrowserClose) -> list[Tab]:
    page = (browser := session.by_name.open_browser()).page(action.tab)
    if len(browser.pages) == 1:
        # So that it writes its profile out, and the next one can have that.
        browser.cdp.send("", "Browser.close")
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_DEADLINE):
                await session.daemons["browser"].child.wait()
        session.daemons["browser"].child.terminate()
        return []
    await browser.cdp.call("", "Target.closeTarget", targetId=page.target)
    if not await browser.until(lambda: page.closed, CLOSE_DEADLINE):
        raise TimedOut(f"tab {page.number} did not close", hint="look with `omabox shot`")
    await browser.cdp.call("", "Target.activateTarget", targetId=browser.page(None).target)
    return await browser.tabs()


@redacting_handler
async def downloads(session: Session, action: BrowserDownloads) -> list[Download]:
    if not (browser := session.by_name.running_browser):
        return []
    found = browser.downloads.values()
    if (
        not await browser.until(lambda: all(each.state != "running" for each in found), action.timeout)
        and action.timeout
    ):
        raise TimedOut(f"a download is still running after {action.timeout:g}s", hint="raise --timeout")
    return list(found)
