"""Turning pictures, each with its own time, into an MP4 file through ffmpeg."""

import asyncio
import io
import struct
import subprocess
from pathlib import Path

from PIL import Image

from omabox.errors import OmaboxError

# IVF is the simplest container that gives each frame a time, here in milliseconds.
IVF_HEADER, IVF_FRAME = struct.Struct("<4sHH4sHHIIII"), struct.Struct("<IQ")
FFMPEG_OPTIONS = [
    *("-loglevel", "error", "-probesize", "32", "-f", "ivf", "-i", "-", "-fps_mode", "vfr", "-enc_time_base", "1:1000"),
    *("-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_range=tv,format=yuv420p"),
    *("-c:v", "libx264", "-preset", "veryfast", "-bf", "0", "-movflags", "+faststart"),
]


class Encoder:
    def __init__(self, ffmpeg: str, path: Path) -> None:
        self._command = [ffmpeg, *FFMPEG_OPTIONS, str(path)]
        self.frames, self._timestamp_ms = 0, -1
        self._jpeg = b""

    @property
    def seconds(self) -> float:
        return self._timestamp_ms / 1000

    async def start(self) -> None:
        # If the keeper dies, ffmpeg sees the end of its input and finishes the file.
        self._process = await asyncio.create_subprocess_exec(
            *self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        assert self._process.stdin
        self._pipe = self._process.stdin

    async def add(self, image: Image.Image, seconds: float) -> None:
        self._jpeg = await asyncio.to_thread(_as_jpeg, image)
        if not self.frames:
            self._pipe.write(IVF_HEADER.pack(b"DKIF", 0, 32, b"MJPG", *image.size, 1000, 1, 0, 0))
        self._write(seconds)
        await self._pipe.drain()

    def _write(self, seconds: float) -> None:
        self._timestamp_ms = max(round(seconds * 1000), self._timestamp_ms + 1) if self.frames else 0
        self.frames += 1
        self._pipe.write(IVF_FRAME.pack(len(self._jpeg), self._timestamp_ms) + self._jpeg)

    async def finish(self, seconds: float) -> None:
        # Repeat the last frame, so that it is shown until the end.
        if self._jpeg:
            self._write(seconds)
        self._pipe.close()
        if await self._process.wait():
            raise OmaboxError("ffmpeg could not make the video", hint="see `omabox log box`")


def _as_jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=95)
    return file.getvalue()
