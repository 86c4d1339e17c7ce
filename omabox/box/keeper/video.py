"""Recording a screen. Only frames that differ are encoded, each with its own time, so a still screen costs nothing."""

import asyncio
import contextlib
import shutil
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from omabox.actions.base import Failure, decode
from omabox.actions.people import Update, Watch
from omabox.actions.recording import DescribeScenery, Scenery, StartRecording, Video
from omabox.box.keeper.video_editor import TOO_LONG, Editor, Frame
from omabox.box.keeper.video_encoder import Encoder
from omabox.box.keeper.video_timeline import LONGEST_VIDEO
from omabox.errors import OmaboxError, explained
from omabox.link.calls import begin, call
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind
from omabox.system import folders
from omabox.trace.writer import Writer

if TYPE_CHECKING:
    from omabox.box.keeper.caption_strip import CaptionStrip
    from omabox.box.keeper.soundtrack import Soundtrack

SHORTEST_FRAME = 1 / 15
VIDEOS_KEPT = 20
# While frames come, the box is asked this often where its bars are.
SCENERY_INTERVAL = 2.0


class Recording:
    def __init__(self, box_name: str, paused: Callable[[], bool], with_agent: Callable[[], Awaitable[None]]) -> None:
        if not (ffmpeg := shutil.which("ffmpeg")):
            raise OmaboxError("ffmpeg is not installed", hint="install the package ffmpeg")
        folder = folders.state() / "videos"
        folder.mkdir(mode=0o700, exist_ok=True)
        for old in sorted(folder.iterdir())[: 1 - VIDEOS_KEPT]:
            old.unlink(missing_ok=True)
        started = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
        self._path = folder / f"{started}-{time.time_ns() % 1000:03}-{box_name}.mp4"
        self._ffmpeg, self._encoder = ffmpeg, Encoder(ffmpeg, self._path)
        self._is_paused, self._wait_until_resumed = paused, with_agent
        self._elapsed = 0.0
        self._running_since: float | None = None
        self._soundtrack: Soundtrack | None = None
        self._scenery: Scenery | None = None
        self._scenery_due = 0.0
        # It stops the frames, the sound and the steps.
        self._sources = contextlib.ExitStack()
        # When the recording ended, and why if that was not by `stop`.
        self._end: float | None = None
        self._interruption: str | None = None

    async def start(self, link: Link, options: StartRecording, trace: Writer, *, with_sound: bool) -> None:
        self._link, self._options = link, options
        strip = await _caption_strip() if options.captions else None
        self._editor = Editor(self._encoder, strip, cuts_idle=options.cut_idle)
        with contextlib.ExitStack() as sources:
            channel = sources.enter_context(await begin(link, Watch(options.screen)))
            first_frame = await self._next_frame(channel)
            if with_sound:
                from omabox.box.keeper import soundtrack

                self._soundtrack = soundtrack.Soundtrack(self._path, self._time_at, self._editor.note_activity)
                await self._soundtrack.start(link)
                sources.callback(self._soundtrack.stop)
            await self._encoder.start()
            self.follow_control()
            self._editor.add_frame(first_frame)
            self._editing = asyncio.ensure_future(self._edit())
            sources.callback(asyncio.ensure_future(self._follow(channel)).cancel)
            if options.captions or options.cut_idle:
                listener = self._step_listener()
                trace.listeners.append(listener)
                sources.callback(trace.listeners.remove, listener)
            self._sources = sources.pop_all()

    def _step_listener(self) -> Callable[[dict[str, Any]], None]:
        from omabox.box.keeper.video_steps import StepFollower

        follower = StepFollower(self._editor, self._now, self._is_paused, with_captions=self._options.captions)

        def on_line(line: dict[str, Any]) -> None:
            # A fault here must fail the video, and not the step.
            try:
                follower.on_line(line)
            except Exception as error:
                self._end_now(explained(error).problem)

        return on_line

    def follow_control(self) -> None:
        """Pause the recording's clock while a person has the box, and run it otherwise."""
        self._elapsed = self._now()
        self._running_since = None if self._is_paused() else time.monotonic()

    def _now(self) -> float:
        running_for = 0 if self._running_since is None else time.monotonic() - self._running_since
        return min(self._elapsed + running_for, LONGEST_VIDEO)

    def _time_at(self, moment: float) -> float | None:
        """Return the recording's time at a recent moment, or None if the clock has not been running since then."""
        if self._running_since is None or moment < self._running_since:
            return None
        seconds = self._elapsed + moment - self._running_since
        return seconds if seconds < LONGEST_VIDEO else None

    async def _next_frame(self, channel: Channel) -> Frame:
        if self._options.cut_idle and time.monotonic() >= self._scenery_due:
            self._scenery = await call(self._link, DescribeScenery(self._options.screen))
            self._scenery_due = time.monotonic() + SCENERY_INTERVAL
        await channel.send(Kind.DATA)
        kind, payload = await channel.receive()
        if kind != Kind.DATA:
            raise decode(payload, Failure).error()
        return Frame(self._now(), decode(payload, Update), self._scenery)

    async def _follow(self, channel: Channel) -> None:
        try:
            await self._add_frames(channel)
            self._end_now(TOO_LONG)
        except ChannelClosed:
            self._end_now("the box stopped sending frames")
        except Exception as error:
            self._end_now(explained(error).problem)

    async def _add_frames(self, channel: Channel) -> None:
        last_moment = 0.0
        with contextlib.ExitStack() as stack:
            while self._now() < LONGEST_VIDEO:
                await self._editor.wait_for_room()
                await asyncio.sleep(SHORTEST_FRAME - (self._now() - last_moment))
                frame = await self._next_frame(channel)
                while self._is_paused():
                    await self._wait_until_resumed()
                    # This picture shows what the person did, so drop it and start a new stream.
                    channel.close()
                    channel = stack.enter_context(await begin(self._link, Watch(self._options.screen)))
                    frame = await self._next_frame(channel)
                self._editor.add_frame(frame)
                last_moment = frame.moment

    async def _edit(self) -> None:
        """Edit until the recording has ended, and then finish the file."""
        try:
            seconds = await self._editor.run()
        except Exception as error:
            self._interruption = explained(error).problem
            self._end_now()
            seconds = self._encoder.seconds
        await self._encoder.finish(seconds)

    def _end_now(self, cause: str | None = None) -> None:
        if self._end is None:
            self._end = self._now()
            self._interruption = self._interruption or cause
            self._sources.close()
            self._editor.end_at(self._end)

    async def stop(self) -> Video:
        self._end_now()
        # The file is finished even if the caller gives up.
        await asyncio.shield(self._editing)
        seconds = self._encoder.seconds
        if self._soundtrack:
            await self._soundtrack.add_to_video(self._ffmpeg, seconds, self._editor.timeline.clips(self._now()))
        if self._interruption:
            raise OmaboxError(
                f"the recording broke off after {seconds:.1f}s, and all that came later is lost: {self._interruption}",
                hint=f"the first part is in {self._path}",
            )
        return Video(str(self._path), seconds, self._encoder.frames)


async def _caption_strip() -> "CaptionStrip":
    from omabox.box.keeper.caption_strip import CaptionStrip

    return await asyncio.to_thread(CaptionStrip)
