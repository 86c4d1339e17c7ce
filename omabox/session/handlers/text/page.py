"""The text of the page that a window of the box's browser shows."""

import asyncio

from omabox.actions.windows import Window
from omabox.compositor.scene import Scene
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.shown_text import shown_text
from omabox.errors import OmaboxError, TimedOut

ANSWER_TIMEOUT = 5.0


async def page_text(browser: Browser, scene: Scene, window: Window) -> str:
    try:
        async with asyncio.timeout(ANSWER_TIMEOUT):
            page = browser.page(await _tab_in(browser, scene, window))
            return await shown_text(page)
    except TimeoutError:
        raise TimedOut("the page does not answer", hint="") from None


async def _tab_in(browser: Browser, scene: Scene, window: Window) -> int:
    """Return the number of the tab that the window shows. Only its title tells, since a person may switch tabs."""
    windows = [other for other in scene.windows if other.pid == window.pid]
    if len(browser.pages) == 1 and len(windows) == 1:
        return browser.pages[0].number
    # The title is the tab's, then the browser's name.
    title = window.title.rpartition(" - ")[0]
    tabs = [tab for tab in await browser.tabs() if tab.title == title]
    if len(windows) == 1 and len(tabs) > 1:
        tabs = [tab for tab in tabs if tab.current]
    if len(tabs) != 1:
        raise OmaboxError("its title does not tell which tab it shows", hint="")
    return tabs[0].id
