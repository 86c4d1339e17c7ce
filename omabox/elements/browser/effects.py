"""Watching a tab during an action, to tell whether anything in it changed."""

import asyncio
from typing import Literal

from omabox.elements.browser.handles import Handle, run_in
from omabox.elements.browser.page import Frame, Page

Kind = Literal["pointer", "keys", "wheel"]
MAX_FRAMES = 10


async def watch(page: Page, kind: Kind, handle: Handle | None = None) -> None:
    """Start watching the target's frame, and those in the tab's own process. Any other might hang.

    For a click, the target's frame is watched from when the pointer is aimed.
    """
    own = handle.frame if handle else None
    others = [frame for frame in page.frames.values() if frame.session == page.session and frame is not own]
    others = others[:MAX_FRAMES]
    starts = [run_in(page, frame, "watchEffects", kind) for frame in others]
    if handle and kind != "pointer":
        starts.append(handle.run("watchEffects", kind, precedes_input=kind == "keys"))
    # A frame may go at any time.
    await asyncio.gather(*starts, return_exceptions=True)
    page.activity.watched = [*others, own] if own else others


async def saw_none(page: Page) -> bool:
    """Return whether the action was watched, and made no request and no change."""
    frames, page.activity.watched = page.activity.watched, []
    if not frames or page.dialog or page.closed:
        return False

    async def has_changed(frame: Frame) -> bool:
        return page.frames.get(frame.id) is not frame or bool(await run_in(page, frame, "hadEffect"))

    answers = await asyncio.gather(*map(has_changed, frames), return_exceptions=True)
    return all(answer is False for answer in answers) and not page.activity.has_requests
