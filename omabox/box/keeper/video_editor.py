"""Making a video's frames from what happens during a recording, with captions and cuts if they are asked for.

A caption belongs at the beginning of its step, but what was typed and whether it failed are known only at the end.
So the events wait in a queue until the step has ended. The frames in it are still compressed, as the box sent them.
"""

import asyncio
import time
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PIL import Image, ImageDraw

from omabox.actions.people import Update
from omabox.actions.recording import Scenery
from omabox.box.keeper.video_encoder import Encoder
from omabox.box.keeper.video_idle import is_real_change
from omabox.box.keeper.video_timeline import LONGEST_VIDEO, Timeline
from omabox.box.live_picture import Picture
from omabox.errors import OmaboxError
from omabox.link.waiting import first_of

if TYPE_CHECKING:
    from omabox.box.keeper.caption_strip import CaptionStrip
    from omabox.trace.captions import Caption

TOO_LONG = f"a video is at most {LONGEST_VIDEO // 60} minutes long"
ARROW = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]
# An idle stretch keeps this many seconds after what ended, and this many before what comes next.
KEPT_AFTER, KEPT_BEFORE = 0.7, 0.3
# Activity that is noted this soon after the last adds nothing, since neither could be cut.
ACTIVITY_INTERVAL = 0.2
# A step that takes longer is captioned with what is known of it. Most steps give up after ten seconds.
LONGEST_WAIT_FOR_STEP = 12.0
MOST_FRAMES_WAITING, MOST_BYTES_WAITING = 200, 32 * 1024 * 1024


@dataclass
class Frame:
    moment: float
    update: Update
    # Without it, every change counts as activity.
    scenery: Scenery | None = None

    @property
    def size(self) -> int:
        return sum(len(band.pixels) for band in self.update.bands)


@dataclass
class Activity:
    """Something that is not idle even if the picture is still: a sound, or the beginning or end of a step."""

    moment: float


@dataclass
class Cue:
    """The moment at which a caption appears. Until `is_final`, its words may yet change."""

    moment: float
    caption: "Caption"
    is_final: bool
    wait_until: float
    is_shown: bool = False


class Editor:
    def __init__(self, encoder: Encoder, strip: "CaptionStrip | None", *, cuts_idle: bool) -> None:
        self._encoder, self._strip, self._cuts_idle = encoder, strip, cuts_idle
        self.timeline = Timeline()
        self._queue: deque[Frame | Activity | Cue] = deque()
        self._frames_waiting = self._bytes_waiting = 0
        self._more_to_do, self._frame_done = asyncio.Event(), asyncio.Event()
        self._end: float | None = None
        self._last_noted = self._last_active = 0.0
        self._picture = Picture()
        # The screen as it is now, and as it was at its last real change.
        self._screen = self._last_changed_screen = Image.new("RGB", (0, 0))
        self._is_screen_written = False
        self._caption: Caption | None = None
        # The place in the video by which the caption can have been read.
        self._read_by = 0.0

    def add_frame(self, frame: Frame) -> None:
        self._frames_waiting += 1
        self._bytes_waiting += frame.size
        self._enqueue(frame)

    async def wait_for_room(self) -> None:
        while self._is_full():
            self._frame_done.clear()
            await self._frame_done.wait()

    def note_activity(self, moment: float) -> None:
        if self._cuts_idle and moment >= self._last_noted + ACTIVITY_INTERVAL:
            self._last_noted = moment
            self._enqueue(Activity(moment))

    def add_caption(self, moment: float, caption: "Caption", *, is_final: bool) -> Cue:
        cue = Cue(moment, caption, is_final, time.monotonic() + LONGEST_WAIT_FOR_STEP)
        self._enqueue(cue)
        return cue

    def finalize_caption(self, cue: Cue, moment: float, caption: "Caption") -> None:
        """Give a caption its last words. If it has been shown with others, show it again at this moment."""
        if not cue.is_shown:
            cue.caption, cue.is_final = caption, True
            self._more_to_do.set()
        elif caption != cue.caption:
            self.add_caption(moment, caption, is_final=True)

    def end_at(self, moment: float) -> None:
        """Take no more events, and let `run` return once those in the queue are done."""
        if self._end is None:
            self._enqueue(Activity(moment))
            self._end = moment

    def _enqueue(self, event: Frame | Activity | Cue) -> None:
        if self._end is None:
            self._queue.append(event)
            self._more_to_do.set()

    def _is_full(self) -> bool:
        most_frames = MOST_FRAMES_WAITING if self._strip else 1
        return self._frames_waiting >= most_frames or self._bytes_waiting >= MOST_BYTES_WAITING

    async def run(self) -> float:
        """Edit the events as they come, until the end. Return the video's length."""
        while self._queue or self._end is None:
            self._more_to_do.clear()
            if not self._queue:
                await self._more_to_do.wait()
            elif seconds := self._time_to_wait_for(self._queue[0]):
                await first_of(self._more_to_do.wait(), timeout=seconds)
            else:
                await self._edit(self._queue.popleft())
        self.timeline.hold(self._end, self._read_by)
        return self.timeline.place_of(self._end)

    def _time_to_wait_for(self, event: Frame | Activity | Cue) -> float:
        if not isinstance(event, Cue) or event.is_final or self._end is not None or self._is_full():
            return 0
        return max(event.wait_until - time.monotonic(), 0)

    async def _edit(self, event: Frame | Activity | Cue) -> None:
        is_active = await self._apply(event) if isinstance(event, Frame) else True
        if is_active:
            self._end_idle_stretch(event.moment)
        elif event.moment > self._last_active + KEPT_AFTER:
            # This may be cut. If not, the next frame has the change too.
            return
        if isinstance(event, Cue):
            self.timeline.hold(event.moment, self._read_by)
            self._caption, event.is_shown = event.caption, True
            self._read_by = self.timeline.place_of(event.moment) + event.caption.reading_time
        place = self.timeline.place_of(event.moment)
        if place > LONGEST_VIDEO:
            raise OmaboxError(TOO_LONG, hint="")
        if isinstance(event, Cue) or not self._is_screen_written:
            await self._write(place)

    async def _apply(self, frame: Frame) -> bool:
        """Bring the screen up to date, and return whether that is a real change."""
        self._screen = await asyncio.to_thread(_updated_screen, self._picture, frame.update)
        self._is_screen_written = False
        self._frames_waiting -= 1
        self._bytes_waiting -= frame.size
        self._frame_done.set()
        # It is not compared with the previous frame, so that a slow progress bar adds up to a change.
        before = self._last_changed_screen
        if frame.scenery and not await asyncio.to_thread(is_real_change, before, self._screen, frame.scenery):
            return False
        self._last_changed_screen = self._screen
        return True

    def _end_idle_stretch(self, moment: float) -> None:
        start, end = self._last_active + KEPT_AFTER, moment - KEPT_BEFORE
        if self._cuts_idle and start < end:
            self.timeline.cut(start, end)
        self._last_active = max(self._last_active, moment)

    async def _write(self, place: float) -> None:
        image = self._screen
        if self._strip:
            image = await asyncio.to_thread(self._strip.below, image, self._caption)
        await self._encoder.add(image, place)
        self._is_screen_written = True


def _updated_screen(picture: Picture, update: Update) -> Image.Image:
    picture.apply(update)
    image = Image.frombytes("RGB", (picture.width, picture.height), picture.pixels, "raw", "BGRX", picture.stride)
    if pointer := picture.pointer:
        ImageDraw.Draw(image).polygon([(pointer[0] + x, pointer[1] + y) for x, y in ARROW], "black", "white")
    return image
