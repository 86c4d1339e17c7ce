"""A running Chromium: its tabs and its downloads."""

import asyncio
import contextlib
import itertools
import os
import socket
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from msgspec import Raw

from omabox.actions.browser import LOAD_DEADLINE, Dialog, Download, Tab
from omabox.elements.browser.cdp import Connection, Params, Refusal
from omabox.elements.browser.page import EVENTS, Page, Place
from omabox.elements.browser.records import Reporter
from omabox.elements.tree import Refs
from omabox.errors import OmaboxError, describe_exit
from omabox.link.waiting import first_of
from omabox.system import box_paths

DOWNLOADS = Path(box_paths.HOME, "Downloads")
OWN_DOWNLOADS = {"behavior": "allowAndName", "downloadPath": str(DOWNLOADS)}
# A new page is paused until its events are enabled, so that not even its first dialog is missed.
ATTACH = {"autoAttach": True, "waitForDebuggerOnStart": True, "flatten": True}
PAGES = [{"type": "page"}]
PRINT_PREVIEW = "chrome://print/"


async def _wait_until_started(page: Page) -> None:
    """Wait for a new tab's process to answer. A tab that navigates sooner often crashes, or sends no load events."""
    await first_of(page.send("Page.getFrameTree"), timeout=LOAD_DEADLINE)


class Browser:
    def __init__(self, refs: Refs, tab_numbers: Iterator[int], report: Reporter) -> None:
        self.refs, self._tab_numbers, self._report = refs, tab_numbers, report
        self.cdp = Connection(self._on_event)
        # The current tab is last.
        self.pages: list[Page] = []
        self.downloads: dict[str, Download] = {}
        # The tabs and downloads that no action has reported yet.
        self.new_pages: list[Page] = []
        self.new_downloads: list[Download] = []
        # The target id of the print preview, and the tab that it is for.
        self.printing: tuple[str, Page] | None = None
        # The width and height at which pages are laid out, and whether as on a phone.
        self.viewport: tuple[int, int, bool] | None = None
        # The height of Chromium's own bars, as it was before there was a viewport.
        self.bars_height = 0.0
        self._by_session: dict[str, Page] = {}
        self._changed = asyncio.Event()

    async def attach(self, end: socket.socket) -> None:
        await self.cdp.open(end)
        # For `Target.targetCrashed`. Unlike Inspector's event, it gives the cause and comes only when a process died.
        # The print preview starts as a target of the type "other".
        self.cdp.send("", "Target.setDiscoverTargets", discover=True, filter=[*PAGES, {"type": "other"}])
        await self.cdp.call("", "Target.setAutoAttach", **ATTACH, filter=PAGES)
        await self.apply_settings()
        await self.until(lambda: bool(self.pages), None)
        await asyncio.gather(*map(_wait_until_started, self.pages))
        self.new_pages.clear()

    async def until(self, fact: Callable[[], object], timeout: float | None) -> bool:
        """Wait until `fact()` is true. Return False if the timeout passes or the browser closes first."""
        end = None if timeout is None else time.monotonic() + timeout
        while not fact():
            left = None if end is None else end - time.monotonic()
            if self.cdp.closed.done() or (left is not None and left <= 0):
                return False
            await first_of(self._changed.wait(), self.cdp.closed, timeout=left)
        return True

    def page(self, number: int | None) -> Page:
        if found := [page for page in self.pages if number in (None, page.number)]:
            return found[-1]
        problem = f"there is no tab {number}" if number else "there is no tab"
        raise OmaboxError(problem, hint="see `omabox browser tabs`")

    async def show(self, page: Page) -> None:
        if page is not self.pages[-1]:
            self.pages.sort(key=lambda other: other is page)
            await self.cdp.call("", "Target.activateTarget", targetId=page.target)

    async def page_titled(self, window_title: str) -> Page:
        """Return the last used page that fits a window's title. If none fits, return the current one."""
        titles = {tab.id: tab.title for tab in await self.tabs()}
        for page in reversed(self.pages):
            title = titles.get(page.number)
            if title and window_title.startswith(title):
                return page
        return self.page(None)

    async def new_page(self) -> Page:
        target = (await self.cdp.call("", "Target.createTarget", url="about:blank"))["targetId"]
        await self.until(lambda: self._page_of(target), None)
        if page := self._page_of(target):
            await _wait_until_started(page)
        self.new_pages = [each for each in self.new_pages if each.target != target]
        return self._page_of(target) or self.page(-1)

    def free_download_path(self, suggested: str) -> str:
        name = Path(suggested.replace("/", "_").lstrip(".") or "download")
        taken = {download.path for download in self.downloads.values() if download.state == "running"}
        paths = (str(DOWNLOADS / (f"{name.stem}-{n}{name.suffix}" if n > 1 else name)) for n in itertools.count(1))
        return next(path for path in paths if path not in taken and not os.path.lexists(path))

    def apply_settings(self) -> asyncio.Future[Raw]:
        for page in self.pages:
            self._emulate(page)
        return self.cdp.send("", "Browser.setDownloadBehavior", **OWN_DOWNLOADS, eventsEnabled=True)

    def _emulate(self, page: Page) -> None:
        # The page then behaves the same whether or not another window has the focus, or covers it.
        page.send("Emulation.setFocusEmulationEnabled", enabled=True)
        if self.viewport:
            self.apply_viewport(page)

    def apply_viewport(self, page: Page) -> asyncio.Future[Raw]:
        width, height, mobile = self.viewport or (0, 0, False)
        page.send("Emulation.setTouchEmulationEnabled", enabled=mobile)
        if not self.viewport:
            return page.send("Emulation.clearDeviceMetricsOverride")
        size = {"width": width, "height": height, "screenWidth": width, "screenHeight": height}
        return page.send("Emulation.setDeviceMetricsOverride", "", **size, deviceScaleFactor=0, mobile=mobile)

    def _page_of(self, target: str) -> Page | None:
        return next((page for page in self.pages if page.target == target), None)

    async def tabs(self) -> list[Tab]:
        infos = {info["targetId"]: info for info in (await self.cdp.call("", "Target.getTargets"))["targetInfos"]}
        return [
            Tab(page.number, page.url or info["url"], info["title"][:500], page is self.pages[-1])
            for page in sorted(self.pages, key=lambda page: page.number)
            if (info := infos.get(page.target))
        ]

    def _on_event(self, session: str, method: str, raw: Raw) -> None:
        browser_handler, page_handler = BROWSER_EVENTS.get(method), EVENTS.get(method)
        page = self._by_session.get(session)
        if not browser_handler and not (page and page_handler):
            return
        event = msgspec.json.decode(raw, type=Params)
        # An event with an unexpected shape must not end the connection.
        with contextlib.suppress(KeyError, TypeError):
            if browser_handler:
                browser_handler(self, session, event)
            elif page and page_handler:
                page_handler(page, session, event)
                if method == "Page.frameNavigated":
                    self._forget_refs(page)
        self._changed.set()
        self._changed = asyncio.Event()

    def _forget_refs(self, page: Page) -> None:
        self.refs.forget(lambda key: isinstance(key, Place) and key.page is page and not page.frame_of(key))

    def _attached(self, parent: str, event: Params) -> None:
        info, session = event["targetInfo"], event["sessionId"]
        page = self._by_session.get(parent)
        is_browsers_own = info["url"].startswith(("devtools:", PRINT_PREVIEW))
        if info["type"] == "page" and not info.get("subtype") and not is_browsers_own:
            page = Page(self.cdp, next(self._tab_numbers), info["targetId"], session, self._report)
            self.pages.append(page)
            self.new_pages.append(page)
            self._emulate(page)
        elif info["type"] != "iframe":
            page = None
        if page:
            self._by_session[session] = page
            self._listen(page, session)
        self.cdp.send(session, "Runtime.runIfWaitingForDebugger")

    def _listen(self, page: Page, session: str) -> None:
        def learn(result: Raw) -> None:
            page.learn_frames(session, msgspec.json.decode(result)["frameTree"])

        page.send("Page.enable", session, enableFileChooserOpenedEvent=True)
        self.cdp.ask_among_events(session, "Page.getFrameTree", learn)
        page.send("Network.enable", session, maxTotalBufferSize=0, maxResourceBufferSize=0, maxPostDataSize=0)
        for domain in ("Runtime", "Log"):
            page.send(f"{domain}.enable", session)
        page.send("Target.setAutoAttach", session, **ATTACH)

    def _detached(self, _: str, event: Params) -> None:
        session = event["sessionId"]
        self.cdp.abandon(session, Refusal("the page has gone", hint="see `omabox browser tabs`"))
        page = self._by_session.pop(session, None)
        if page and page.session == session:
            page.closed, page.dialog = True, None
            self.pages.remove(page)
            self._forget_refs(page)

    def _crashed(self, _: str, event: Params) -> None:
        status = -os.WTERMSIG(event["errorCode"]) or os.WEXITSTATUS(event["errorCode"])
        how = "did not start" if event["status"] == "failed to launch" else describe_exit(status)
        if page := self._page_of(event["targetId"]):
            page.note_crash(how)

    def _target_changed(self, _: str, event: Params) -> None:
        info = event["targetInfo"]
        is_preview = info["url"] == PRINT_PREVIEW and not self._page_of(info["targetId"])
        if is_preview and self.pages and not self.printing:
            self.printing = info["targetId"], self.pages[-1]
            self.pages[-1].block_on(Dialog("print", self.pages[-1].url[:500]))

    def _target_destroyed(self, _: str, event: Params) -> None:
        if self.printing and self.printing[0] == event["targetId"]:
            page, self.printing = self.printing[1], None
            if page.dialog and page.dialog.kind == "print":
                page.dialog = None

    def _download_began(self, _: str, event: Params) -> None:
        download = Download(event["url"][:500], self.free_download_path(event["suggestedFilename"]), "running")
        self.new_downloads.append(download)
        self.downloads[event["guid"]] = download
        for page in self.pages:
            page.activity.requested.discard(event["frameId"])

    def _download_progressed(self, _: str, event: Params) -> None:
        download = self.downloads[event["guid"]]
        if event["state"] != "inProgress" and download.state == "running":
            download.state = "failed"
            with contextlib.suppress(OSError):
                if event["state"] == "completed":
                    (DOWNLOADS / event["guid"]).rename(download.path)
                    download.state = "done"


BROWSER_EVENTS: dict[str, Callable[[Browser, str, Params], None]] = {
    "Target.attachedToTarget": Browser._attached,
    "Target.detachedFromTarget": Browser._detached,
    "Target.targetCrashed": Browser._crashed,
    "Target.targetInfoChanged": Browser._target_changed,
    "Target.targetDestroyed": Browser._target_destroyed,
    "Browser.downloadWillBegin": Browser._download_began,
    "Browser.downloadProgress": Browser._download_progressed,
}
