"""Finding where on a screen a page's mouse events land. They come by CDP, so Hyprland's pointer does not know."""

import asyncio
import contextlib

from omabox.actions.evidence import ButtonPlace
from omabox.actions.windows import Window
from omabox.compositor.scene import Scene
from omabox.elements.browser import handles
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.page import INTERRUPTIONS, Page
from omabox.session import button_events
from omabox.session.session import Session


class PageButtons:
    """Reports the button events of one action on a page."""

    def __init__(self, session: Session, browser: Browser) -> None:
        self._session, self._browser = session, browser
        # The page's width and height in CSS pixels, and the screen's pixels to each of those.
        self._view: list[float] = []
        self._scene: asyncio.Future[Scene] | None = None

    def note(self, spot: Params, down: bool) -> None:
        # The end of a drag is a bare point.
        self._view = spot.get("view", self._view)
        if self._view:
            button_events.note(lambda: self._locate(spot, down))

    async def _locate(self, spot: Params, down: bool) -> ButtonPlace | None:
        # The windows are read at the first press, since the click may close or move them.
        self._scene = self._scene or asyncio.ensure_future(self._session.compositor.scene())
        scene = await self._scene
        width, height, ratio = self._view
        windows = [each for each in scene.windows if each.pid == self._session.by_name.browser_pid and each.visible]
        if not windows:
            return None

        def misfit(window: Window) -> tuple[bool, bool]:
            return abs(window.size[0] - width * ratio) > 2 * ratio, not window.active

        window = min(windows, key=misfit)
        screen = scene.screen(window.screen)
        if self._browser.viewport:
            # Such a page starts below the browser's bars, and a phone's is shrunk to the viewport's width.
            top = self._browser.bars_height * screen.scale
            ratio = screen.scale * self._browser.viewport[0] / width
        else:
            # The page fills the window below the browser's bars.
            top = window.size[1] - height * ratio
        x, y = window.at[0] + spot["x"] * ratio, window.at[1] + top + spot["y"] * ratio
        return ButtonPlace(screen.index, round(x), round(y), down) if window.region.holds(x, y) else None


async def measure_bars(browser: Browser, page: Page) -> None:
    """Note the height of the browser's own bars, which a page cannot tell once it has a viewport of its own."""
    if browser.viewport:
        return
    with contextlib.suppress(*INTERRUPTIONS):
        world = await handles.world_of(page, page.frames[page.target])
        reply = await page.call("Runtime.evaluate", expression="outerHeight - innerHeight", contextId=world)
        browser.bars_height = reply["result"].get("value", 0)
