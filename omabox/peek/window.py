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
    """The nearest size, no larger than the window, that its scale divides."""
    steps = min(max(round(scale * SCALE_STEPS), SCALE_STEPS // 2), SCALE_STEPS * 4)
    unit = steps // math.gcd(steps, SCALE_STEPS)
    pixels = (min(side * steps // SCALE_STEPS, LARGEST_SIDE) for side in size)
    width, height = (max(side // unit, -(-SMALLEST_SIDE // unit)) * unit for side in pixels)
    return SetScreen(screen, f"{width}x{height}", steps / SCALE_STEPS, 0)


class Window:
    def __init__(self, errand: WindowRequest, link: Link, wayland: Wayland) -> None:
        self._errand, self._link, self._wayland = errand, link, wayland
        app_id = placement.PEEK_CLASS if errand.workspace else placement.DRIVE_CLASS
        self.surface = Surface(wayland, app_id, placement.title(errand.box))
        self._seat = Seat(wayland, self.surface, self._captured)
        self._status = Status("agent", None, False, False)
        self._driving: asyncio.Future[None] | None = None
        self._events: list[InputEvent] = []
        self._have_events = asyncio.Event()
        self._has_super_keys = False
        self.attending, self.drawn = asyncio.Event(), asyncio.Event()

    async def show_frames(self) -> None:
        await self._wayland.wait(self.surface.configured)
        async for picture in streams.pictures(self._link, Watch(self._errand.screen)):
            wanted = self.surface.draw(picture, with_pointer=not self._status.person_drives)
            self.drawn.set()
            await wanted.wait()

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
                self.attending.set()

    async def _drive(self) -> None:
        reddening = asyncio.ensure_future(placement.keep_reddening())
        try:
            with (
                contextlib.suppress(ChannelClosed),
                await streams.as_person(self._link, Drive(self._errand.screen)) as channel,
            ):
                self._events.clear()
                self._seat.connect(self._queue)
                while await self._have_events.wait():
                    self._have_events.clear()
                    while self._events:
                        await channel.send(Kind.DATA, encode(self._events.pop(0)))
        finally:
            reddening.cancel()
            self._seat.connect(None)

    def _queue(self, event: InputEvent) -> None:
        # A mouse may report a thousand times a second. Of motions that arrive together, the last will do.
        if isinstance(event, MotionEvent) and self._events and isinstance(self._events[-1], MotionEvent):
            self._events.pop()
        self._events.append(event)
        self._have_events.set()

    async def fit_screen(self) -> None:
        """Keep an interactive box's screen the size of the window. While that is dragged, the newest size wins."""
        await self.attending.wait()
        told = None
        while await self.surface.resized.wait():
            self.surface.resized.clear()
            wanted = fitted(self.surface.size, self.surface.scale, self._errand.screen)
            if self._status.interactive and wanted != told:
                with contextlib.suppress(OmaboxError), await streams.as_person(self._link, wanted) as channel:
                    await outcome(channel, told := wanted)

    def _captured(self, captured: bool) -> None:
        self._has_super_keys = captured
        self._retitle()

    def _retitle(self) -> None:
        # The first title is how the window is found again.
        if self.drawn.is_set():
            states = ["you have control"] * (self._status.control == "person") + [
                placement.CAPTURED
            ] * self._has_super_keys
            self.surface.toplevel.set_title(" · ".join([placement.title(self._errand.box), *states]))
            self._wayland.flush()


async def _show(errand: WindowRequest, record: Record, wayland: Wayland, report: Callable[[Outcome], None]) -> None:
    try:
        fcntl.flock(os.open(record.log, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return report(Outcome(notes=placement.focus(errand.box) if errand.focus else ["its window is already open"]))
    notes = placement.send_next_to(errand.workspace, focus=errand.focus) if errand.workspace else []
    window = Window(errand, streams.connect(record), wayland)
    tasks = [
        asyncio.ensure_future(work) for work in (window.follow_status(), window.show_frames(), window.fit_screen())
    ]

    async def opened() -> None:
        await window.attending.wait()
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
