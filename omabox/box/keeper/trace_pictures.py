"""Deciding when the trace gets a picture, and which steps it belongs to.

A picture is taken as a step begins. That is also the screen after the steps before it. When no step follows, two more
are taken a little later, and then nothing runs until the next step. Only a step that holds a secret waits for one.
"""

import asyncio
import contextlib
import time
from dataclasses import dataclass, field
from typing import Any

from omabox.actions.base import Action
from omabox.actions.evidence import TakeTracePicture
from omabox.actions.input import Click, Drag, Scroll
from omabox.errors import OmaboxError
from omabox.link.calls import call
from omabox.link.channels import ChannelClosed, Link
from omabox.trace.pictures import PictureWriter
from omabox.trace.writer import Writer

# Seconds from the end of a step to the next picture, and from that to one more, for an app that is slow to react.
SETTLE_DELAY, LATE_DELAY = 0.3, 1.7
# The steps of a burst share a picture for this long. Those that send no input, such as commands, may come by the
# hundred, and share it for at least this many times as long as it took.
SHORTEST_GAP, GAP_FACTOR = 0.1, 10
# The pointer pauses before these act, which leaves time for a picture.
HOVERING = (Click, Drag, Scroll)


@dataclass
class Request:
    """A picture that is wanted, and the steps that it is the screen before and after."""

    before: list[int] = field(default_factory=list)
    after: list[int] = field(default_factory=list)
    await_due: bool = False
    await_hover: bool = False
    done: asyncio.Event = field(default_factory=asyncio.Event)


class TracePictures:
    def __init__(self, link: Link, writer: Writer) -> None:
        self._link, self._writer, self._pictures = link, writer, PictureWriter(writer)
        # One picture is taken at a time. All that is asked for meanwhile shares the next.
        self._current: Request | None = None
        self._next: Request | None = None
        self._taking: asyncio.Task[None] | None = None
        self._later: asyncio.Task[None] | None = None
        self._taken_at = self._took = 0.0
        # The steps that have ended since the last picture.
        self._ended: list[int] = []
        # The last step that acted. The screen after it is the last that is seen before the next one acts.
        self._last_to_act: int | None = None
        # That step again, if the next one began before the screen had time to settle.
        self._unsettled: list[int] = []
        # Its kind, if it sent input.
        self._last_input: type[Action[Any]] | None = None
        # The last step that shared a picture.
        self._in_a_burst: int | None = None
        # What a step's line says of the newest picture.
        self._newest: int | None = None
        self._is_withheld = False

    def begin(self, seq: int, action: Action[Any]) -> None:
        """Take the picture before a step, or let it share a recent one."""
        self._unsettled = [each for each in self._ended if each == self._last_to_act]
        if self._may_share(action):
            self._in_a_burst = seq
            self.note_newest(seq)
        else:
            # A request that has to wait its turn could miss the pause.
            await_hover = isinstance(action, HOVERING) and not self._taking
            request = self._ask()
            request.before.append(seq)
            request.await_hover = await_hover
        if action.may_cause_something():
            self._last_to_act = None
            self._last_input = type(action) if action.is_input() else None

    def _may_share(self, action: Action[Any]) -> bool:
        """Return whether a step continues a burst of its like, which is faster than the screen can follow."""
        age = time.monotonic() - self._taken_at
        if not (action.is_input() or self._last_input):
            return age < max(SHORTEST_GAP, GAP_FACTOR * self._took)
        return type(action) is self._last_input and not isinstance(action, HOVERING) and age < SHORTEST_GAP

    def note_newest(self, seq: int) -> None:
        """Make the newest picture the one before a step."""
        if request := self._next or self._current:
            request.before.append(seq)
        else:
            self._write(seq, "before")

    def retake(self, seq: int) -> None:
        """Take the picture before a step again, as its input begins. The step before may have drawn more by now."""
        if seq == self._in_a_burst and time.monotonic() - self._taken_at < SHORTEST_GAP:
            return
        request = self._ask()
        request.before.append(seq)
        request.after += [each for each in self._unsettled if each not in request.after]

    def end(self, seq: int, action: Action[Any]) -> None:
        self._ended.append(seq)
        if action.may_cause_something():
            self._last_to_act = seq
        self._writer.expect_more(self)
        if self._later:
            self._later.cancel()
        self._later = asyncio.create_task(self._take_later())

    async def catch_up(self) -> None:
        """Wait until each step that has ended has its pictures."""
        if self._ended:
            self._ask().await_due = True
        await self.finish_taking()

    async def finish_taking(self) -> None:
        """Wait for the pictures that have been asked for."""
        if request := self._next or self._current:
            await request.done.wait()

    def take_at_failure(self, seq: int) -> None:
        """Take the picture after a step at once. No later one replaces it, since it goes with the tree."""
        request = self._ask()
        request.await_due = True
        if seq not in request.after:
            request.after.append(seq)
        if seq == self._last_to_act:
            self._last_to_act = None

    def stop(self) -> None:
        """Drop the pictures that are on their way, since they could show what a person does."""
        for task in filter(None, (self._taking, self._later)):
            task.cancel()
        for request in filter(None, (self._current, self._next)):
            request.done.set()
        self._taking = self._later = self._current = self._next = self._last_to_act = self._newest = None
        self._ended, self._unsettled, self._taken_at, self._is_withheld = [], [], 0, False
        self._pictures.start_afresh()
        self._writer.expect_no_more(self)

    async def _take_later(self) -> None:
        await asyncio.sleep(SETTLE_DELAY)
        await self.catch_up()
        self._writer.expect_no_more(self)
        await asyncio.sleep(LATE_DELAY)
        if self._last_to_act is not None:
            self._ask()

    def _ask(self) -> Request:
        request = self._next = self._next or Request()
        request.after += self._ended
        self._ended = []
        if self._last_to_act is not None and self._last_to_act not in request.after:
            request.after.append(self._last_to_act)
        self._taking = self._taking or asyncio.create_task(self._take_all())
        return request

    async def _take_all(self) -> None:
        while request := self._next:
            self._current, self._next = request, None
            self._taken_at = time.monotonic()
            await self._take(request)
            self._took = time.monotonic() - self._taken_at
            for seq in request.before:
                self._write(seq, "before")
            for seq in request.after:
                self._write(seq, "after")
            request.done.set()
        self._current = self._taking = None

    async def _take(self, request: Request) -> None:
        question = TakeTracePicture(self._pictures.needs_a_whole_one, request.await_due, request.await_hover)
        number, is_withheld = None, False
        # A picture that cannot be taken must not fail a step.
        with contextlib.suppress(OmaboxError, ChannelClosed):
            changes = await call(self._link, question)
            is_withheld = changes.is_withheld
            if not is_withheld:
                number = self._pictures.add(changes.screens, is_whole=question.whole)
        self._newest, self._is_withheld = number, is_withheld
        if number is None:
            self._pictures.start_afresh()

    def _write(self, seq: int, which: str) -> None:
        if self._newest is not None:
            self._writer.line({"seq": seq, which: self._newest})
        elif self._is_withheld:
            self._writer.line({"seq": seq, "pictures_withheld": True})
