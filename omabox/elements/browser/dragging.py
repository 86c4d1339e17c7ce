"""Dragging one element onto another, whether the page follows the mouse or uses HTML's drag and drop."""

from typing import Literal

from omabox.elements.browser import input
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.following import GRACE, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import Page
from omabox.elements.retries import comes_true
from omabox.errors import OmaboxError

Side = Literal["before", "after"]

STEPS = 8
# How far from a target's edge a drop on its side is made, as a fraction of its size.
EDGE = 0.1
MAX_CORRECTIONS = 4


class _HeldPointer:
    def __init__(self, page: Page, start: Params) -> None:
        self._page, self.at = page, start

    async def send(self, kind: str) -> None:
        """Send an event of HTML's drag and drop, if the page has started one."""
        if data := self._page.activity.drag:
            event = self._page.send("Input.dispatchDragEvent", type=kind, x=self.at["x"], y=self.at["y"], data=data)
            await input.delivered(self._page, [event])
            # Unlike a mouse event, this is not paced by frames, and sortable lists ignore one that comes too soon.
            await input.next_frames(self._page)

    async def move(self, end: Params, steps: int = 1) -> None:
        start = self.at
        for step in range(1, steps + 1):
            self.at = {axis: start[axis] + (end[axis] - start[axis]) * step / steps for axis in "xy"}
            if self._page.activity.drag:
                await self.send("dragOver")
            else:
                await input.delivered(self._page, [input.mouse(self._page, "Moved", self.at, button="left", buttons=1)])


def _near_edge(spot: Params, side: Side, *, is_in_a_row: bool) -> Params:
    fraction = EDGE if side == "before" else 1 - EDGE
    if is_in_a_row:
        return {"x": spot["left"] + spot["width"] * fraction, "y": spot["y"]}
    return {"x": spot["x"], "y": spot["top"] + spot["height"] * fraction}


async def drag(source: Handle, destination: Handle, side: Side | None) -> None:
    page = source.page
    await destination.spot(enabled=False)
    start = await input.hover(source, enabled=True)
    await source.run("watchDrag", *([destination] if destination.frame is source.frame else []))
    # Otherwise an HTML drag would go to Hyprland, whose pointer is elsewhere.
    await page.call("Input.setInterceptDrags", enabled=True)
    pointer = _HeldPointer(page, start)
    try:
        await input.delivered(page, [input.mouse(page, "Pressed", start, clickCount=1, button="left", buttons=1)])
        await pointer.move({"x": start["x"] + 12, "y": start["y"]}, steps=2)
        end = await destination.spot(enabled=False)
        await pointer.send("dragEnter")
        if side:
            await _move_beside(pointer, source, destination, side)
        else:
            await pointer.move(end, STEPS)
            await pointer.move(end)
        await pointer.send("drop")
        page.activity.drag = None
    finally:
        if data := page.activity.drag:
            page.send("Input.dispatchDragEvent", type="dragCancel", x=0, y=0, data=data)
        released = input.mouse(page, "Released", pointer.at, button="left", clickCount=1)
        page.send("Input.setInterceptDrags", enabled=False)
    await input.delivered(page, [released])


async def _move_beside(pointer: _HeldPointer, source: Handle, destination: Handle, side: Side) -> None:
    """Move to one side of the destination. A list shifts under the pointer, so aim again until it has made room."""
    is_in_a_row = await source.run("isInARow")
    spot = await destination.spot(enabled=False)
    await pointer.move(_near_edge(spot, side, is_in_a_row=is_in_a_row), STEPS)
    await pointer.move(pointer.at)
    for _ in range(MAX_CORRECTIONS):
        if destination.frame is not source.frame or await source.run("isOnSide", side) is not False:
            return
        # Some lists go by the direction in which the pointer crosses an item.
        spot = await destination.spot(enabled=False)
        await pointer.move(spot)
        if not await source.run("isOnSide", side):
            await pointer.move(_near_edge(spot, side, is_in_a_row=is_in_a_row))


async def had_effect(browser: Browser, source: Handle, destination: Handle, side: Side | None) -> bool:
    """Return whether a drag changed anything. Raise if it was for one side of the destination, and missed."""
    result = {"moved": True, "missed": False}

    async def has_landed() -> bool:
        seen = await unless_interrupted(browser, source.page, source.run("dragResult", side))
        result.update(seen if isinstance(seen, dict) else {"moved": True, "missed": False})
        return not result["missed"]

    await comes_true(has_landed, GRACE / 2)
    if result["missed"]:
        problem = f"{source.what} was dropped, but is not just {side} {destination.what}"
        raise OmaboxError(problem, hint="see `omabox browser snapshot`")
    return result["moved"]
