"""Recording a screen. Only frames that differ are encoded, each with its own time, so a still screen costs nothing."""

import asyncio
import contextlib
import io
import shutil
import struct
import subprocess
import time
from collections.abc import Awaitable, Callable

from PIL import Image, ImageDraw

from omabox.actions.base import Failure, decode
from omabox.actions.people import Update, Watch
from omabox.actions.recording import Video
from omabox.box.live_picture import Picture
from omabox.errors import OmaboxError, explained
from omabox.link.calls import begin
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind
from omabox.system import folders

SHORTEST_FRAME = 1 / 15
LONGEST_VIDEO = 3600
VIDEOS_KEPT = 20
# IVF is the simplest container that gives each frame a time, here in milliseconds.
IVF_HEADER, IVF_FRAME = struct.Struct("<4sHH4sHHIIII"), struct.Struct("<IQ")
ENCODING = [
    *("-loglevel", "error", "-probesize", "32", "-f", "ivf", "-i", "-", "-fps_mode", "vfr", "-enc_time_base", "1:1000"),
    *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_range=tv,format=yuv420p"),
    *("-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-movflags", "+faststart"),
]
ARROW = [(0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12)]


class Recording:
    def __init__(self, box_name: str, paused: Callable[[], bool], with_agent: Callable[[], Awaitable[None]]) -> None:
        if not (ffmpeg := shutil.which("ffmpeg")):
            raise OmaboxError("ffmpeg is not installed", hint="install the package ffmpeg")
        (folder := folders.state() / "videos").mkdir(mode=0o700, exist_ok=True)
        for old in sorted(folder.iterdir())[: 1 - VIDEOS_KEPT]:
            old.unlink(missing_ok=True)
        self._path = (
            folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{time.time_ns() % 1000:03}-{box_name}.mp4"
        )
        self._command, self._paused, self._unpaused = [ffmpeg, *ENCODING, str(self._path)], paused, with_agent
        self._picture, self._frames, self._stamp = Picture(), 0, -1
        self._elapsed = 0.0
        self._since: float | None = None
        self._jpeg = b""
        # When and why the frames stopped coming, if they did.
        self._break: tuple[float, str] | None = None

    async def start(self, link: Link, screen: int) -> None:
        channel = await begin(link, watch := Watch(screen))
        with contextlib.ExitStack() as unless_started:
            unless_started.enter_context(channel)
            await self._next_picture(channel)
            # If the keeper dies, ffmpeg sees the end of its input and finishes the file.
            self._encoder = await asyncio.create_subprocess_exec(
                *self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
            )
            assert self._encoder.stdin
            self._pipe = self._encoder.stdin
            self._pipe.write(
                IVF_HEADER.pack(b"DKIF", 0, 32, b"MJPG", self._picture.width, self._picture.height, 1000, 1, 0, 0)
            )
            self.follow_control()
            await self._add_frame()
            self._following = asyncio.ensure_future(self._follow(link, watch, channel))
            unless_started.pop_all()

    def follow_control(self) -> None:
        """The clock stands still while a person has the box."""
        self._elapsed, self._since = self._now(), None if self._paused() else time.monotonic()

    def _now(self) -> float:
        return min(self._elapsed + (0 if self._since is None else time.monotonic() - self._since), LONGEST_VIDEO)

    async def _next_picture(self, channel: Channel) -> None:
        await channel.send(Kind.DATA)
        kind, payload = await channel.receive()
        if kind != Kind.DATA:
            raise decode(payload, Failure).error()
        await asyncio.to_thread(self._picture.apply, decode(payload, Update))

    async def _follow(self, link: Link, watch: Watch, channel: Channel) -> None:
        try:
            await self._add_frames(link, watch, channel)
            cause = f"a video is at most {LONGEST_VIDEO // 60} minutes long"
        except ChannelClosed:
            cause = "the box stopped sending frames"
        except Exception as error:
            cause = explained(error).problem
        self._break = self._now(), cause

    async def _add_frames(self, link: Link, watch: Watch, channel: Channel) -> None:
        with channel, contextlib.ExitStack() as stack:
            while self._now() < LONGEST_VIDEO:
                await asyncio.sleep(SHORTEST_FRAME - (self._now() - self._stamp / 1000))
                await self._next_picture(channel)
                if self._paused():
                    await self._unpaused()
                    # The picture in hand is the person's, so a fresh stream begins.
                    channel.close()
                    channel = stack.enter_context(await begin(link, watch))
                    await self._next_picture(channel)
                await self._add_frame()

    async def _add_frame(self) -> None:
        now, self._jpeg = self._now(), await asyncio.to_thread(_as_jpeg, self._picture)
        self._write(now)
        await self._pipe.drain()

    def _write(self, now: float) -> None:
        if self._jpeg:
            self._stamp, self._frames = max(round(now * 1000), self._stamp + 1) * bool(self._frames), self._frames + 1
            self._pipe.write(IVF_FRAME.pack(len(self._jpeg), self._stamp) + self._jpeg)

    async def stop(self) -> Video:
        self._following.cancel()
        # Again, so that the last picture is shown until the end.
        self._write(self._break[0] if self._break else self._now())
        self._pipe.close()
        if await self._encoder.wait():
            raise OmaboxError("ffmpeg could not make the video", hint="see `omabox log box`")
        if self._break:
            seconds, cause = self._break
            raise OmaboxError(
                f"the recording broke off after {seconds:.1f}s, and all that came later is lost: {cause}",
                hint=f"the first part is in {self._path}",
            )
        return Video(str(self._path), self._stamp / 1000, self._frames)


def _as_jpeg(picture: Picture) -> bytes:
    image = Image.frombytes("RGB", (picture.width, picture.height), picture.pixels, "raw", "BGRX", picture.stride)
    if pointer := picture.pointer:
        ImageDraw.Draw(image).polygon([(pointer[0] + x, pointer[1] + y) for x, y in ARROW], "black", "white")
    image.save(file := io.BytesIO(), "JPEG", quality=95)
    return file.getvalue()
