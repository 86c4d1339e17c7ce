"""Capturing up-to-date pictures of screens and windows, on any renderer."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pywayland.protocol.wayland import WlShm

from omabox.actions.windows import Window
from omabox.compositor.frame import Frame
from omabox.compositor.frame_buffers import PublishedFrames
from omabox.compositor.ipc import ANSWER_DEADLINE
from omabox.compositor.protocols import Remote, ScreencopyManager, ToplevelManager
from omabox.compositor.screens import Screen
from omabox.compositor.wayland import Wayland
from omabox.errors import OmaboxError, TimedOut
from omabox.system import syscalls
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
    def __init__(self, wayland: Wayland, frames_folder: Path, version: tuple[int, ...]) -> None:
        self._wayland, self._version = wayland, version
        self.published = PublishedFrames(frames_folder)
        self._outdated: set[str] = set()
        self._shm = wayland.bind(WlShm, 1)
        self._screencopy: Remote = wayland.bind(ScreencopyManager)
        self._toplevels: Remote = wayland.bind(ToplevelManager)

    async def screen(self, screen: Screen, *, await_due: bool = True) -> Frame:
        """Capture a screen. Without `await_due`, take the newest finished frame even if another is scheduled."""
        if not screen.powered:
            raise OmaboxError(
                f"screen {screen.index} is powered off",
                hint="turn it on with Hyprland's dpms dispatcher, through `omabox hyprctl dispatch DISPATCHER`",
            )
        if screen.name not in self._outdated and (frame := await self.published.current(screen, await_due)):
            return frame
        self._outdated.discard(screen.name)
        output = await self._wayland.output(screen.name)
        is_upright = not screen.transform or self._version >= FIRST_TO_COPY_UPRIGHT
        return await self._copy(
            lambda: self._screencopy.send("capture_output", 0, output),
            f"screen {screen.index}",
            0 if is_upright else screen.transform,
        )

    async def window(self, window: Window) -> Frame:
        """Capture the window alone, without its popups, even if it is hidden or covered."""
        handle = int(window.address, 16) % 2**32

        def begin() -> Any:
            return self._toplevels.send("capture_toplevel", 0, handle)

        ignore_damage = 1
        if not window.visible:
            await self._copy(begin, f"window {window}", 0, ignore_damage)
            await asyncio.sleep(HIDDEN_REDRAW_DELAY)
        return await self._copy(begin, f"window {window}", 0, ignore_damage)

    def expect_unseen_change(self, screens: list[Screen]) -> None:
        """Make the next capture use screencopy, which forces a redraw. Some settings take effect only with one."""
        self._outdated = {screen.name for screen in screens}

    def serial(self, screen: Screen) -> int | None:
        return self.published.serial(screen)

    async def redrawn(self, screen: Screen, serial: int | None, timeout: float | None) -> None:
        """Return when the screen may have changed since `serial` was read, or after `timeout`."""
        with contextlib.suppress(TimeoutError):
            if serial is not None:
                async with asyncio.timeout(timeout):
                    await self.published.newer_than(screen, serial)
                return
            output = await self._wayland.output(screen.name)
            request = self._screencopy.send("capture_output", 0, output)
            await self._fill(
                request, None if timeout is None else min(timeout, DAMAGE_POLL_INTERVAL), 0, "copy_with_damage"
            )

    async def _copy(self, begin: Callable[[], Remote], what: str, transform: int, *options: int) -> Frame:
        try:
            for _ in range(COPY_ATTEMPTS):
                if frame := await self._fill(begin(), ANSWER_DEADLINE, transform, "copy", *options):
                    return frame
        except TimeoutError:
            raise TimedOut(f"Hyprland drew no frame of {what}", hint=naming_the_factor("see `omabox log`")) from None
        raise OmaboxError(f"Hyprland could not capture {what}", hint="use `omabox wait still`, then try again")

    async def _fill(
        self, request: Remote, timeout: float | None, transform: int, how: str, *options: int
    ) -> Frame | None:
        seen: dict[str, tuple[int, ...]] = {}
        step = asyncio.Event()

        def note(name: str) -> Callable[..., None]:
            def handler(_: object, *values: int) -> None:
                seen[name] = values
                if name != "buffer":
                    step.set()

            return handler

        for name in ("buffer", "buffer_done", "ready", "failed"):
            request.dispatcher[name] = note(name)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(request.destroy)
            await self._wayland.wait(step, timeout)
            if "failed" in seen:
                return None
            pixel_format, width, height, stride = seen["buffer"]
            memory = syscalls.memfd_create("omabox-capture")
            cleanup.callback(os.close, memory)
            os.ftruncate(memory, stride * height)
            pool = self._shm.create_pool(memory, stride * height)
            buffer = pool.create_buffer(0, width, height, stride, pixel_format)
            pool.destroy()
            cleanup.callback(buffer.destroy)
            step.clear()
            request.send(how, buffer, *options)
            await self._wayland.wait(step, timeout)
            if "failed" in seen:
                return None
            return Frame(os.pread(memory, stride * height, 0), width, height, stride, pixel_format, transform)
