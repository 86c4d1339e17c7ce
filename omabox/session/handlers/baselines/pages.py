"""Where the elements of a page are on the screen."""

import math
from dataclasses import dataclass

from omabox.actions.values import Region
from omabox.actions.windows import Window
from omabox.elements.browser import documents, handles
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import Frame, Page, Place
from omabox.elements.retries import NotYet
from omabox.elements.tree import Node
from omabox.errors import OmaboxError
from omabox.session.session import Session


@dataclass(frozen=True)
class ShownPage:
    """The page that a window of the box's browser shows."""

    page: Page
    window: Window
    # The screen's pixels in one of the page's.
    zoom: float
    # The part of the screen that shows the page.
    viewport: Region

    @classmethod
    async def of(cls, session: Session, window: Window) -> "ShownPage":
        browser = session.by_name.open_browser()
        if browser.viewport:
            raise OmaboxError(
                "the page has a viewport of its own, so its elements have no known place on the screen",
                hint="give the box that size with `omabox up --size WxH`, and leave the viewport alone",
            )
        page = await browser.page_titled(window.title)
        height, zoom = await handles.run_in(page, page.frames[page.target], "viewportHeightAndZoom")
        # The page fills the window below the browser's own bars.
        left, _, right, bottom = window.region.corners
        return cls(page, window, zoom, Region.between(left, bottom - round(height * zoom), right, bottom))

    @classmethod
    async def showing(cls, session: Session, page: Page) -> "ShownPage":
        for window in (await session.compositor.scene()).windows:
            if window.pid == session.by_name.browser_pid and (shown := await cls.of(session, window)).page is page:
                return shown
        raise NotYet(f"tab {page.number} is not on show", hint="choose it with `omabox browser switch TAB`")

    async def whole_region_of(self, node: Node) -> Region | None:
        """Return the element's region of the screen, even where that is out of view. It is None if it is not drawn."""
        place = node.key
        if not isinstance(place, Place) or not (frame := self.page.frame_of(place)):
            return None
        try:
            found = await self.page.call("DOM.getContentQuads", frame.session, backendNodeId=place.part or place.node)
            x, y = await self._origin_of(frame)
        except Refusal:
            return None
        xs = [(x + each) * self.zoom for quad in found["quads"] for each in quad[0::2]]
        ys = [(y + each) * self.zoom for quad in found["quads"] for each in quad[1::2]]
        if not xs:
            return None
        region = Region.between(math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys)))
        return region.moved(self.viewport.x, self.viewport.y)

    async def region_of(self, node: Node) -> Region | None:
        """Return the part of the element's region that is in view."""
        whole = await self.whole_region_of(node)
        return whole.overlap(self.viewport) if whole else None

    async def _origin_of(self, frame: Frame) -> tuple[float, float]:
        """Return the point from which a frame measures. A frame in another process starts at its own corner."""
        x, y = 0.0, 0.0
        while frame.parent:
            parent, holder = await documents.owner_of(self.page, frame)
            if parent.session != frame.session:
                box = await self.page.call("DOM.getBoxModel", parent.session, backendNodeId=holder)
                x, y = x + box["model"]["content"][0], y + box["model"]["content"][1]
            frame = parent
        return x, y
