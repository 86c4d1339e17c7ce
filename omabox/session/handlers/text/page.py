"""The text of the page that a window of the box's browser shows."""

import asyncio

from omabox.actions.text import Source, WindowText
from omabox.actions.windows import Window
from omabox.compositor.scene import Scene
from omabox.elements.browser import reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.page import Page
from omabox.elements.browser.shown_text import shown_text
from omabox.elements.targets import FIELDS
from omabox.elements.tree import walk
from omabox.errors import OmaboxError, TimedOut
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

ANSWER_TIMEOUT = stretched(5.0)


async def page_text(browser: Browser, scene: Scene, window: Window) -> str:
    try:
        async with asyncio.timeout(ANSWER_TIMEOUT):
            page = browser.page(await tab_in(browser, scene, window))
            return await shown_text(page)
    except TimeoutError:
        raise TimedOut("the page does not answer", hint=naming_the_factor()) from None


async def current_tab_text(session: Session) -> WindowText | None:
    browser = session.by_name.running_browser
    return await tab_text(browser.page(None)) if browser else None


async def tab_text(page: Page) -> WindowText:
    """Return what a tab shows, with the values of its fields, or else its dialog's message."""
    tab = WindowText(f"tab {page.number}", "browser", "", Source.PAGE, page.dialog.message if page.dialog else "")
    try:
        async with asyncio.timeout(ANSWER_TIMEOUT):
            if not page.dialog:
                text, roots = await asyncio.gather(shown_text(page), reading.read(page))
                values = [node.value for node in walk(roots) if node.role in FIELDS and node.value and not node.unseen]
                tab.title, tab.text = roots[0].name, "\n".join([text, *values])
    except TimeoutError:
        tab.problem = naming_the_factor("the page does not answer")
    except OmaboxError as error:
        tab.problem = error.problem
    return tab


async def tab_in(browser: Browser, scene: Scene, window: Window) -> int:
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
