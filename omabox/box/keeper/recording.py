"""Starting and stopping a box's screen recording. There is at most one at a time."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from omabox.actions.base import Done
from omabox.actions.recording import StartRecording, Video
from omabox.box.keeper.control import ControlLock
from omabox.box.registry import BoxInfo
from omabox.errors import OmaboxError
from omabox.link.channels import Link
from omabox.system.deadlines import stretched
from omabox.trace.writer import Writer

if TYPE_CHECKING:
    from omabox.box.keeper.video import Recording

FINISH_TIMEOUT = stretched(20.0)


class Recorder:
    def __init__(self, info: BoxInfo, control: ControlLock, *, with_sound: bool) -> None:
        self._info, self._control, self._with_sound = info, control, with_sound
        self._recording: Recording | None = None
        self._lock = asyncio.Lock()
        control.listeners.append(self._follow_control)

    def _follow_control(self) -> None:
        if self._recording:
            self._recording.follow_control()

    async def start(self, link: Link, action: StartRecording, trace: Writer) -> Done:
        from omabox.box.keeper.video import Recording

        async with self._lock:
            if self._recording:
                raise OmaboxError("the box is being recorded already", hint="use `omabox record stop` first")
            if self._info.control == "person":
                raise OmaboxError(
                    "nothing is recorded while a person has the box", hint="wait with `omabox wait control`"
                )
            recording = Recording(self._info.name, lambda: self._info.control == "person", self._control.with_agent)
            await recording.start(link, action, trace, with_sound=self._with_sound)
            self._recording = recording
        return Done()

    async def stop(self) -> Video:
        recording, self._recording = self._recording, None
        if not recording:
            raise OmaboxError("the box is not being recorded", hint="use `omabox record start`")
        return await recording.stop()

    async def finish(self) -> None:
        """Stop any recording, so that its video is complete when the box goes down."""
        with contextlib.suppress(OmaboxError, TimeoutError):
            await asyncio.wait_for(self.stop(), FINISH_TIMEOUT)
