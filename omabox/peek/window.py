"""A box's one window on the user's desktop. It shows the box, and passes input on while a person may drive."""

import asyncio
import contextlib
import fcntl
import math
import os
from collections.abc import Callable

from omabox.actions.base import decode, encode
from omabox.actions.desktop import SetScreen
from omabox.actions.people import Attend, Drive, InputEvent, MotionEvent, Status, Watch
from omabox.actions.values import LARGEST_SIDE, SCALE_STEPS, SMALLEST_SIDE
from omabox.api import streams
from omabox.box.registry import Record
from omabox.compositor.wayland import Wayland
from omabox.errors import OmaboxError
from omabox.host.detach import Outcome
from omabox.host.window import WindowRequest
from omabox.link.calls import outcome
from omabox.link.channels import ChannelClosed, Link
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.peek import helper_process, placement
from omabox.peek.seat import Seat
from omabox.peek.surface import Surface


def fitted(size: tuple[int, int], scale: float, screen: int) -> SetScreen:
    """Return the screen setting for a window: the nearest size, no larger than the window, that the scale divides."""
    steps = min(max(round(scale * SCALE_STEPS), SCALE_STEPS // 2), SCALE_STEPS * 4)
    unit = steps // math.gcd(steps, SCALE_STEPS)
    pixels = (min(side * steps // SCALE_STEPS, LARGEST_SIDE) for side in size)
    smallest = math.ceil(SMALLEST_SIDE / unit) * unit
    width, height = (max(side // unit * unit, smallest) for side in pixels)
    return SetScreen(screen, f"{width}x{height}", steps / SCALE_STEPS, 0)


class Window:
    def __init__(self, request: WindowRequest, link: Link, wayland: Wayland) -> None:
        self._request, self._link, self._wayland = request, link, wayland
        app_id = placement.PEEK_CLASS if request.workspace else placement.DRIVE_CLASS
        self.surface = Surface(wayland, app_id, placement.title(request.box))
        self._seat = Seat(wayland, self.surface, self._on_capture)
        self._status = Status("agent", None, False, False)
        self._driving: asyncio.Future[None] | None = None
        self._events: list[InputEvent] = []
        self._have_events = asyncio.Event()
        self._has_super_keys = False
        self.has_status, self.drawn = asyncio.Event(), asyncio.Event()

    async def show_frames(self) -> None:
        await self._wayland.wait(self.surface.configured)
        async for picture in streams.pictures(self._link, Watch(self._request.screen)):
            wanted = self.surface.draw(picture, with_pointer=not self._status.person_drives)
            is_first = not self.drawn.is_set()
            self.drawn.set()
            await wanted.wait()
            if is_first:
                self._retitle()

    async def follow_status(self) -> None:
        with await streams.as_person(self._link, Attend()) as channel:
            async for payload in streams.data_of(channel):
                self._status = status = decode(payload, Status)
                if status.person_drives and (not self._driving or self._driving.done()):
                    self._driving = asyncio.ensure_future(self._drive())
                elif self._driving and not status.person_drives:
                    self._driving.cancel()
                self._seat.keys_to_box(status.keys_to_box)
                self._retitle()
                self.has_status.set()

    async def _drive(self) -> None:
        border_rule = asyncio.ensure_future(placement.keep_border_rule())
        try:
            with (
                contextlib.suppress(ChannelClosed),
                await streams.as_person(self._link, Drive(self._request.screen)) as channel,
            ):
                self._events.clear()
                self._seat.connect(self._queue)
                while await self._have_events.wait():
                    self._have_events.clear()
                    while self._events:
                        await channel.send(Kind.DATA, encode(self._events.pop(0)))
        finally:
            border_rule.cancel()
            self._seat.connect(None)

    def _queue(self, event: InputEvent) -> None:
        # A mouse may report a thousand times a second. Of motions that arrive together, the last will do.
        if isinstance(event, MotionEvent) and self._events and isinstance(self._events[-1], MotionEvent):
            self._events.pop()
        self._events.append(event)
        self._have_events.set()

    async def fit_screen(self) -> None:
        """Keep an interactive box's screen the size of the window. While that is dragged, the newest size wins."""
        await self.has_status.wait()
        last_sent = None
        while await self.surface.resized.wait():
            self.surface.resized.clear()
            wanted = fitted(self.surface.size, self.surface.scale, self._request.screen)
            if self._status.interactive and wanted != last_sent:
                with contextlib.suppress(OmaboxError), await streams.as_person(self._link, wanted) as channel:
                    last_sent = wanted
                    await outcome(channel, wanted)

    def _on_capture(self, captured: bool) -> None:
        self._has_super_keys = captured
        self._retitle()

    def _retitle(self) -> None:
        # `placement.focus` finds the window by its initial title, so keep that until the window has been drawn.
        if self.drawn.is_set():
            parts = [placement.title(self._request.box)]
            if self._status.control == "person":
                parts.append("you have control")
            if self._has_super_keys:
                parts.append(placement.CAPTURED)
            self.surface.toplevel.set_title(" · ".join(parts))
            self._wayland.flush()


async def _show(request: WindowRequest, record: Record, wayland: Wayland, report: Callable[[Outcome], None]) -> None:
    try:
        # A lock on the box's log keeps it to one window.
        fcntl.flock(os.open(record.log, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return report(Outcome(notes=placement.focus(request.box) if request.focus else ["its window is already open"]))
    notes = placement.open_next_on(request.workspace, focus=request.focus) if request.workspace else []
    window = Window(request, streams.connect(record), wayland)
    tasks = [
        asyncio.ensure_future(work) for work in (window.follow_status(), window.show_frames(), window.fit_screen())
    ]

    async def opened() -> None:
        await window.has_status.wait()
        await window.drawn.wait()
        await wayland.roundtrip()
        report(Outcome(notes=notes))

    opening = asyncio.ensure_future(opened())
    await first_of(*tasks, window.surface.closed.wait(), wayland.lost)
    opening.cancel()
    for task in tasks:
        if task.done():
            task.result()
    return None


def main() -> None:
    helper_process.run(_show)
