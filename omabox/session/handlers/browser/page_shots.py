"""Taking a picture of a page, or of one of its elements."""

import base64
import io

from PIL import Image

from omabox.actions.browser import (
    BrowserShot,
)
from omabox.actions.screen import Picture, View
from omabox.actions.values import Region
from omabox.errors import OmaboxError
from omabox.session.handlers.browser.page_action import acting_on_page
from omabox.session.handlers.registry import redacting_handler
from omabox.session.session import Session

MAX_SHOT_SIDE = 16384


@redacting_handler
async def shot(session: Session, action: BrowserShot) -> Picture:
    async with acting_on_page(session, action) as page_action:
        page = page_action.page
        await page_action.browser.show(page)

        async def attempt() -> bytes:
            spot = await (await page_action.find()).spot(enabled=False) if action.has_target() else None
            metrics = await page.call("Page.getLayoutMetrics")
            options = {}
            area, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
            if spot:
                area = {"x": spot["left"] + view["pageX"], "y": spot["top"] + view["pageY"]}
                area |= {"width": spot["width"], "height": spot["height"]}
            if area["height"] > MAX_SHOT_SIDE and (spot or action.full):
                session.notices.append(f"the picture is cut at {MAX_SHOT_SIDE} pixels of the page")
            if spot or action.full:
                sides = {side: min(area[side], MAX_SHOT_SIDE) for side in ("width", "height")}
                options = {"clip": area | sides | {"scale": 1}, "captureBeyondViewport": True}
            taken = await page.call("Page.captureScreenshot", format=action.format, optimizeForSpeed=True, **options)
            return base64.b64decode(taken["data"])

        try:
            image = await page_action.retry(attempt)
        except OmaboxError as error:
            if (action.target or "").lower().endswith((".png", ".jpg", ".jpeg")):
                error.reword(error.problem, "to name the picture's file, use -o FILE", "")
            raise
        Image.MAX_IMAGE_PIXELS = None  # Only its header is read.
        size = Image.open(io.BytesIO(image)).size
        return Picture(View(0, None, Region(0, 0, *size), *size), action.format, image)
