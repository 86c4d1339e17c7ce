"""Loading a page as it is now on its server, and waiting until it is drawn."""

import asyncio
import contextlib
import os
import time
from pathlib import Path
from urllib.parse import urlsplit

from omabox.actions.browser import BrowserDialog, BrowserOpen, BrowserReload
from omabox.elements.retries import comes_true
from omabox.session.handlers.browser import dialogs, tabs
from omabox.session.motion import Watch
from omabox.session.session import Session
from omabox.system import box_paths

LOOPBACK = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


async def load_afresh(session: Session, given: str, folder: str | None, timeout: float) -> None:
    file = os.path.join(folder or box_paths.HOME, given)
    url = Path(os.path.normpath(file)).as_uri() if os.path.isfile(file) else tabs.full_url(given)
    browser = await session.by_name.browser(session)
    await _wait_for_server(session, url, timeout)
    page = browser.page(None)
    if page.dialog:
        await dialogs.answer_dialog(session, BrowserDialog("dismiss", timeout=timeout))
    session.problems.outdate(f"tab {page.number}", "an earlier load")
    document = page.frames[page.target].loader
    # A script that has just been edited may be in the cache.
    page.send("Network.setCacheDisabled", cacheDisabled=True)
    try:
        outcome = await tabs.open_url(session, BrowserOpen(url, timeout=timeout))
        # To a fragment of the same page, the browser has only scrolled.
        if "#" in url and page.frames[page.target].loader == document and not outcome.dialog:
            outcome = await tabs.reload(session, BrowserReload(timeout=timeout))
        if outcome.dialog and outcome.dialog.kind == "beforeunload":
            await dialogs.answer_dialog(session, BrowserDialog("accept", timeout=timeout))
        scene = await session.compositor.scene()
        for window in scene.windows:
            if window.pid == session.by_name.browser_pid and window.visible:
                shown = window.region.overlap(scene.screen(window.screen).region)
                await (await Watch.begin(session.compositor, window.screen, shown)).still_or_moving()
    finally:
        page.send("Network.setCacheDisabled", cacheDisabled=False)


async def _wait_for_server(session: Session, url: str, timeout: float) -> None:
    """Wait for a local port to listen, while a job that may be its server is still young."""
    try:
        address = urlsplit(url)
        host, port = address.hostname, address.port
    except ValueError:
        return
    if host not in LOOPBACK or not port:
        return

    async def listens_or_never_will() -> bool:
        if not any(time.monotonic() - job.began < timeout and not job.daemon.log.has_ended for job in session.jobs):
            return True
        with contextlib.suppress(OSError):
            _, connection = await asyncio.open_connection(host, port)
            connection.close()
            return True
        return False

    await comes_true(listens_or_never_will, timeout)
