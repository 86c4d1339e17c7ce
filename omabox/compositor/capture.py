"""Capturing up-to-date pictures of screens and windows, on any renderer."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from omabox.actions.windows import Window
from omabox.compositor.copier import Copier
from omabox.compositor.frame import Frame
from omabox.compositor.frame_buffers import PublishedFrames
from omabox.compositor.ipc import ANSWER_DEADLINE
from omabox.compositor.screens import Screen
from omabox.errors import OmaboxError, TimedOut
from omabox.system.deadlines import naming_the_factor

# A copy fails if its screen or window is resized meanwhile.
COPY_ATTEMPTS = 3
# A hidden window is asked to draw only once it has been captured, and needs a moment to do so.
HIDDEN_REDRAW_DELAY = 0.1
# Screencopy does not report damage that fell between two requests, so a wait polls this often.
DAMAGE_POLL_INTERVAL = 0.25
# From this version on, screencopy gives a rotated screen upright, and no longer as it lies in its buffer.
FIRST_TO_COPY_UPRIGHT = (0, 57)


class Capture:
    def __init__(self, frames_folder: Path, version: tuple[int, ...]) -> None:
        self._version = version
        self.published = PublishedFrames(frames_folder)
        self._outdated: set[str] = set()
        self._copier = Copier()

    async def screen(self, screen: Screen, *, await_due: bool = True) -> Frame:
        """Capture a screen. Without `await_due`, take the newest finished frame even if another is scheduled."""
        if not screen.powered:
            raise OmaboxError(
                f"screen {screen.index} is powered off",
                hint="turn it on with Hyprland's dpms dispatcher, through `omabox hyprctl dispatch DISPATCHER`",
            )
        if await_due:
            await self.published.caught_up()
        if screen.name not in self._outdated and (frame := await self.published.current(screen, await_due)):
            return frame
        self._outdated.discard(screen.name)
        frame = await _copied(partial(self._copier.screen, screen.name), f"screen {screen.index}")
        return frame if self._version >= FIRST_TO_COPY_UPRIGHT else replace(frame, transform=screen.transform)

    async def window(self, window: Window) -> Frame:
        """Capture the window alone, without its popups, even if it is hidden or covered."""
        copy = partial(self._copier.window, window.address)
        await self.published.caught_up()
        if not window.visible:
            await _copied(copy, f"window {window}")
            await asyncio.sleep(HIDDEN_REDRAW_DELAY)
        return await _copied(copy, f"window {window}")

    def expect_unseen_change(self, screens: list[Screen]) -> None:
        """Make the next capture use screencopy, which forces a redraw. Some settings take effect only with one."""
        self._outdated = {screen.name for screen in screens}

    def serial(self, screen: Screen) -> int | None:
        return self.published.serial(screen.name)

    async def redrawn(self, screen: Screen, serial: int | None, timeout: float | None) -> None:
        """Return when the screen may have changed since `serial` was read, or after `timeout`."""
        with contextlib.suppress(TimeoutError):
            if serial is not None:
                async with asyncio.timeout(timeout):
                    await self.published.newer_than(screen.name, serial)
                return
            limit = None if timeout is None else min(timeout, DAMAGE_POLL_INTERVAL)
            await self._copier.screen(screen.name, limit, once_changed=True)


async def _copied(copy: Callable[[float], Awaitable[Frame | None]], what: str) -> Frame:
    try:
        for _ in range(COPY_ATTEMPTS):
            if frame := await copy(ANSWER_DEADLINE):
                return frame
    except TimeoutError:
        raise TimedOut(f"Hyprland drew no frame of {what}", hint=naming_the_factor("see `omabox log`")) from None
    raise OmaboxError(
        f"Hyprland could not capture {what}, which may have gone", hint="use `omabox wait still`, then try again"
    )
