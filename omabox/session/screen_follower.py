"""Following one screen for a person who watches: its newest frame, and a wait for the next."""

import asyncio

from PIL import Image

from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import RAW_MODES, Frame, fourcc, xrgb_frame
from omabox.compositor.screens import Screen
from omabox.errors import BoxDied, OmaboxError
from omabox.link.waiting import first_of

Size = tuple[int, int]


def _to_xrgb(frame: Frame, within: Size | None) -> Frame:
    image = frame.image
    if within:
        image = image.copy()
        image.thumbnail(within, Image.Resampling.BOX)
    return xrgb_frame(image)


class ScreenFollower:
    def __init__(self, compositor: Compositor, screen: Screen, event: asyncio.Event, within: Size | None) -> None:
        self._compositor, self._screen, self._event = compositor, screen, event
        self._within = within
        self._moved = compositor.pointer.moved
        self._frame: Frame | None = None
        self._serial: int | None = None

    @classmethod
    async def begin(cls, compositor: Compositor, index: int, within: Size | None = None) -> "ScreenFollower":
        """Start to follow a screen, whose frames are shrunk to fit `within`."""
        event = compositor.ipc.next_event
        return cls(compositor, await compositor.screen(index), event, within)

    @property
    def pointer(self) -> tuple[int, int] | None:
        return self._compositor.pointer.place_on(self._screen)

    async def newest(self) -> Frame:
        """Return the newest finished frame as upright XRGB. Until another is drawn, it is the same object."""
        is_unchanged = self._serial and self._serial == self._compositor.capture.serial(self._screen)
        if self._frame and is_unchanged and not self._event.is_set():
            self._moved = self._compositor.pointer.moved
            return self._frame
        frame = await self._capture()
        if self._within or frame.transform or RAW_MODES.get(fourcc(frame.pixel_format)) != "BGRX":
            frame = await asyncio.to_thread(_to_xrgb, frame, self._within)
        self._frame = frame
        return frame

    async def wait_for_change(self, *, is_first_wait: bool, timeout: float | None = None) -> None:
        """Return when the screen or the pointer may have changed since `newest`, or after `timeout`."""
        # Screencopy can miss damage that comes just after a frame, so check once more before a long wait.
        limit = 1 if is_first_wait and not self._serial else None
        redrawn = self._compositor.capture.redrawn(self._screen, self._serial, limit)
        await first_of(self._moved.wait(), self._event.wait(), redrawn, timeout=timeout)

    async def _capture(self) -> Frame:
        compositor = self._compositor
        while True:
            # Hyprland answers only between frames, so it is asked only when something has happened.
            if self._event.is_set() or not self._screen.powered:
                self._event = compositor.ipc.next_event
                self._screen = await compositor.screen(self._screen.index)
            self._moved, self._serial = compositor.pointer.moved, compositor.capture.serial(self._screen)
            try:
                return await compositor.capture.screen(self._screen, await_due=False)
            except BoxDied:
                raise
            except OmaboxError:
                # The screen is off, or is being resized.
                await first_of(self._event.wait(), timeout=1)
