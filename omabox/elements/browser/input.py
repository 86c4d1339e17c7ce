"""Input to a page. It goes through Chromium's own input pipeline, so the page gets trusted events."""

import asyncio
import contextlib
from collections.abc import Iterable

from msgspec import Raw

from omabox.actions.input import Button
from omabox.elements.browser import effects, keys
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.following import unless_interrupted
from omabox.elements.browser.handles import Handle, run_in
from omabox.elements.browser.page import INTERRUPTIONS, Page
from omabox.elements.retries import NotYet
from omabox.errors import OmaboxError

BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
KEYS_AT_ONCE = 64


class ClickLost(OmaboxError):
    """The page got no event of a click."""


def mouse(page: Page, kind: str, spot: Params, **more: object) -> asyncio.Future[Raw]:
    if page.on_button and kind in ("Pressed", "Released"):
        page.on_button(spot, kind == "Pressed")
    return page.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=spot["x"], y=spot["y"], **more)  # type: ignore[arg-type]


async def delivered(page: Page, replies: Iterable[asyncio.Future[Raw]]) -> None:
    """Wait for the replies to input events. Input that opens a dialog or closes its page counts as delivered."""
    with contextlib.suppress(*INTERRUPTIONS):
        for reply in list(replies):
            await page.await_reply(reply)


async def hover(handle: Handle, *, enabled: bool = False) -> Params:
    spot = await handle.spot(enabled=enabled)
    await delivered(handle.page, [mouse(handle.page, "Moved", spot)])
    # Chromium learns where a frame is only once it has drawn it there.
    if handle.frame.parent and not await handle.run("hasPointer"):
        raise NotYet(f"the pointer does not reach {handle.what}", hint="look with `omabox shot`")
    return spot


async def click(browser: Browser, handle: Handle, button: Button = "left", count: int = 1, modifiers: int = 0) -> None:
    page = handle.page
    if handle.frame.parent:
        await hover(handle, enabled=True)
    await effects.watch(page, "pointer", handle)
    spot = await handle.spot(press=True)
    # Send the motion and the presses together: by itself, the motion would wait for the next frame.
    replies = [mouse(page, "Moved", spot, modifiers=modifiers)]
    for number in range(1, count + 1):
        common = {"button": button, "clickCount": number, "modifiers": modifiers}
        replies += [
            mouse(page, "Pressed", spot, buttons=BUTTON_BITS[button], **common),
            mouse(page, "Released", spot, **common),
        ]
    await delivered(page, replies)
    result = await unless_interrupted(browser, page, handle.run("clickVerdict"))
    if not isinstance(result, dict):
        return
    if result["hasChanged"]:
        page.activity.watched = []
    verdict = result["verdict"]
    hint = "look with `omabox shot`"
    if verdict == "missed":
        raise NotYet(f"{handle.what} moves away, or is covered, when the pointer comes", hint=hint)
    if verdict == "slipped":
        raise OmaboxError(
            f"{handle.what} was pressed, but moved or was replaced before the click was complete", hint=hint
        )
    if verdict == "lost":
        raise ClickLost(f"the click did not reach {handle.what}", hint=hint)


async def wheel(page: Page, spot: Params, across: float, down: float) -> None:
    await delivered(page, [mouse(page, "Moved", spot), mouse(page, "Wheel", spot, deltaX=across, deltaY=down)])
    # Chromium's compositor thread scrolls first, and the page gets the scroll event with a later frame.
    await next_frames(page)


async def next_frames(page: Page) -> None:
    with contextlib.suppress(*INTERRUPTIONS):
        await run_in(page, page.frames[page.target], "twoFrames")


async def send_keys(page: Page, events: list[Params]) -> None:
    for start in range(0, len(events), KEYS_AT_ONCE):
        page.check_responsive()
        await delivered(
            page, (page.send("Input.dispatchKeyEvent", **event) for event in events[start : start + KEYS_AT_ONCE])
        )


async def replace_selection(page: Page, text: str) -> None:
    """Insert a text at once. The key events around it are for pages that listen to those, and not to the input."""
    if not text:
        await send_keys(page, keys.for_combo("Delete"))
        return
    down, up = keys.around_insertion(text)
    replies = [
        page.send("Input.dispatchKeyEvent", **down),
        page.send("Input.insertText", text=text),
        page.send("Input.dispatchKeyEvent", **up),
    ]
    await delivered(page, replies)
