"""A box's one window on the user's desktop. It shows the box, and passes input on while a person may drive."""

import asyncio
import contextlib
import fcntl
import os
from collections.abc import Callable

from omabox.actions.base import decode, encode
from omabox.actions.link import ChannelClosed, Link
from omabox.actions.people import Attend, Drive, InputEvent, MotionEvent, SizeEvent, Status, Watch
from omabox.actions.values import LARGEST_SIDE
from omabox.actions.waiting import first_of
from omabox.actions.wire import Kind
from omabox.api import streams
from omabox.box.detach import Outcome
from omabox.box.host_window import Errand
from omabox.box.registry import Record
from omabox.compositor.wayland import Wayland
from omabox.peek import errands, placement
from omabox.peek.seat import Seat
from omabox.peek.surface import Surface


class Window:
    def __init__(self, errand: Errand, link: Link, wayland: Wayland) -> None:
        self._errand, self._link, self._wayland = errand, link, wayland
        app_id = placement.PEEK_CLASS if errand.workspace else placement.DRIVE_CLASS
        self.surface = Surface(wayland, app_id, placement.title(errand.box))
        self.surface.on_resize = self._tell_size
        self._seat = Seat(wayland, self.surface, self._captured)
        self._status = Status("agent", None, False, False)
        self._driving: asyncio.Future[None] | None = None
        self._events: list[InputEvent] = []
        self._have_events = asyncio.Event()
        self._has_super_keys = False
        self._size_told: SizeEvent | None = None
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
                self._events, self._size_told = [], None
                self._seat.connect(self._queue)
                self._tell_size()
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

    def _tell_size(self) -> None:
        width, height = (min(side, LARGEST_SIDE) for side in self.surface.size)
        size = SizeEvent(width, height, self.surface.scale)
        if self._status.interactive and self._driving and self.surface.configured.is_set() and size != self._size_told:
            self._size_told = size
            self._queue(size)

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


async def _show(errand: Errand, record: Record, wayland: Wayland, report: Callable[[Outcome], None]) -> None:
    try:
        fcntl.flock(os.open(record.log, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if errand.focus:
            placement.focus(errand.box)
        return report(Outcome(notes=[] if errand.focus else ["its window is already open"]))
    placed = not errand.workspace or placement.send_next_to(errand.workspace, focus=errand.focus)
    window = Window(errand, streams.connect(record), wayland)
    tasks = [asyncio.ensure_future(work) for work in (window.follow_status(), window.show_frames())]

    async def opened() -> None:
        await window.attending.wait()
        await window.drawn.wait()
        await wayland.roundtrip()
        report(
            Outcome(notes=[] if placed else ["only Hyprland can be told a workspace, so the window opens as any other"])
        )

    opening = asyncio.ensure_future(opened())
    await first_of(*tasks, window.surface.closed.wait(), wayland.lost)
    opening.cancel()
    for task in tasks:
        if task.done():
            task.result()
    return None


def main() -> None:
    errands.run(_show)
