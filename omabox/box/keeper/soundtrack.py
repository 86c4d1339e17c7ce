"""The sound of a recording. It is collected by the clock of the picture, and added to the video at the end."""

import asyncio
import contextlib
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from omabox.actions.base import Failure, decode
from omabox.actions.hardware import AUDIBLE, BYTES_PER_FRAME, CHANNELS, SAMPLE_RATE, SOUND_HEADER, StreamSound
from omabox.box.keeper.video_timeline import Clip
from omabox.errors import OmaboxError, explained
from omabox.link.calls import begin
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind

# A piece that starts within this many frames of the previous one's end continues it. Its time is only an estimate.
JITTER = SAMPLE_RATE // 10
RAW_INPUT = ("-f", "s16le", "-ar", str(SAMPLE_RATE), "-ac", str(CHANNELS), "-i", "-")
COPIED_AT_ONCE = SAMPLE_RATE * BYTES_PER_FRAME


class Soundtrack:
    def __init__(
        self, video: Path, recording_time: Callable[[float], float | None], on_sound: Callable[[float], None]
    ) -> None:
        """Collect the sound for a video, and tell `on_sound` the recording's time whenever something is heard.

        `recording_time` gives that time for a moment of `time.monotonic`, or None if the moment is left out.
        """
        self._video, self._recording_time, self._on_sound = video, recording_time, on_sound
        # Silence is never written, so it takes no room.
        self._samples = tempfile.TemporaryFile(dir=video.parent)  # noqa: SIM115
        self._next_frame = -JITTER
        self._failure: str | None = None

    async def start(self, link: Link) -> None:
        channel = await begin(link, StreamSound())
        with contextlib.ExitStack() as on_failure:
            on_failure.enter_context(channel)
            kind, payload = await channel.receive()
            if kind != Kind.DATA:
                raise decode(payload, Failure).error()
            self._following = asyncio.ensure_future(self._follow(channel, time.monotonic()))
            on_failure.pop_all()

    async def _follow(self, channel: Channel, started: float) -> None:
        with channel:
            try:
                while True:
                    _, payload = await channel.receive()
                    [offset] = SOUND_HEADER.unpack_from(payload)
                    self._add(min(time.monotonic(), started + offset), payload[SOUND_HEADER.size :])
            except ChannelClosed:
                return
            except Exception as error:
                self._failure = explained(error).problem

    def _add(self, began: float, piece: bytes) -> None:
        seconds = self._recording_time(began)
        if seconds is None:
            return
        frame = round(seconds * SAMPLE_RATE)
        if abs(frame - self._next_frame) < JITTER:
            frame = self._next_frame
        os.pwrite(self._samples.fileno(), piece, frame * BYTES_PER_FRAME)
        self._next_frame = frame + len(piece) // BYTES_PER_FRAME
        samples = memoryview(piece).cast("h")
        if max(max(samples, default=0), -min(samples, default=0)) >= AUDIBLE:
            # A busy box sends pieces that are seconds long.
            for later in range(frame, self._next_frame, SAMPLE_RATE // 10):
                self._on_sound(later / SAMPLE_RATE)

    def stop(self) -> None:
        self._following.cancel()

    def _rearranged(self, clips: list[Clip]) -> IO[bytes]:
        """Return a new file with the samples of each clip at its place in the video, and close the old one."""
        edited = tempfile.TemporaryFile(dir=self._video.parent)  # noqa: SIM115
        with self._samples:
            for clip in clips:
                start, end, place = _offset(clip.start), _offset(clip.end), _offset(clip.place)
                for offset in range(start, end, COPIED_AT_ONCE):
                    piece = os.pread(self._samples.fileno(), min(COPIED_AT_ONCE, end - offset), offset)
                    if piece.count(0) < len(piece):
                        os.pwrite(edited.fileno(), piece, place + offset - start)
        return edited

    async def add_to_video(self, ffmpeg: str, seconds: float, clips: list[Clip]) -> None:
        """Replace the finished video, which is this long, by one with the sound. It stays as it is on a failure."""
        draft = self._video.with_suffix(".draft.mp4")
        inputs = ["-i", str(self._video), *RAW_INPUT]
        output = ["-c:v", "copy", "-c:a", "aac", "-movflags", "+faststart", str(draft)]
        samples = self._samples if len(clips) == 1 else await asyncio.to_thread(self._rearranged, clips)
        with samples:
            samples.truncate(max(_offset(seconds), BYTES_PER_FRAME))
            muxer = await asyncio.create_subprocess_exec(
                ffmpeg, "-loglevel", "error", *inputs, *output, stdin=samples, stdout=subprocess.DEVNULL
            )
        try:
            if await muxer.wait():
                hint = f"see `omabox log box`; the picture is in {self._video}"
                raise OmaboxError("ffmpeg could not add the sound to the video", hint=hint)
            draft.replace(self._video)
        finally:
            if muxer.returncode is None:
                muxer.kill()
            draft.unlink(missing_ok=True)
        if self._failure:
            raise OmaboxError(f"part of the sound is lost: {self._failure}", hint=f"the video is in {self._video}")


def _offset(seconds: float) -> int:
    return round(seconds * SAMPLE_RATE) * BYTES_PER_FRAME
