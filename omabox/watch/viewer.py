"""One open page."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

import msgspec
from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from omabox.actions.base import Failure, decode, encode
from omabox.actions.people import Attend, Drive, PageKeyEvent, PointerEvent, Release, Status, Takeover
from omabox.api.links import LinkRequest
from omabox.api.streams import as_person, connect, data_of
from omabox.box import registry
from omabox.box.registry import Record
from omabox.errors import OmaboxError, Refused
from omabox.link.calls import outcome
from omabox.link.channels import Channel, ChannelClosed
from omabox.link.framing import Kind
from omabox.watch.frames import FrameSender


class PageMessage(Struct, tag=True, array_like=True):
    pass


class Show(PageMessage):
    screen: int


class Drawn(PageMessage):
    """The page is ready for another frame."""


class TakeOver(PageMessage):
    pass


class GiveBack(PageMessage):
    pass


PAGE_DECODER = msgspec.json.Decoder(Show | Drawn | TakeOver | GiveBack | PointerEvent | PageKeyEvent)


class Viewer:
    def __init__(self, page: ServerConnection, record: Record, request: LinkRequest) -> None:
        self._page, self._record, self._request = page, record, request
        self._link = connect(record)
        self._screen, self._hidden = 0, True
        self._frames = FrameSender(page, self._link)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._input_channel: Channel | None = None
        self._person_drives = False

    async def run(self) -> None:
        self._start("status", self._follow_status())
        try:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                async for message in self._page:
                    try:
                        await self._handle(PAGE_DECODER.decode(message))
                    except (msgspec.DecodeError, UnicodeError):
                        await self._send_to_page(note="that was too long, or malformed")
                    except OmaboxError as error:
                        await self._send_to_page(note=error.problem)
        finally:
            for task in self._tasks.values():
                task.cancel()
            self._link.end()

    def _start(self, job: str, work: Coroutine[Any, Any, None]) -> None:
        """Run `work` as the task for `job`, cancelling any earlier task for the same job."""

        async def reported() -> None:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                try:
                    await work
                except OmaboxError as error:
                    await self._send_to_page(note=error.problem)

        if earlier := self._tasks.get(job):
            earlier.cancel()
        self._tasks[job] = asyncio.create_task(reported())
        self._tasks[job].add_done_callback(lambda _: work.close())

    async def _send_to_page(self, **fields: object) -> None:
        await self._page.send(msgspec.json.encode(fields).decode())

    async def _handle(self, message: Any) -> None:
        if isinstance(message, Drawn):
            self._frames.note_drawn()
        elif isinstance(message, Show):
            self._screen = message.screen
            if self._input_channel:
                self._input_channel.close()
            self._start("frames", self._send_frames())
        elif not self._request.control:
            await self._send_to_page(note="this link only shows the box")
        elif isinstance(message, TakeOver | GiveBack):
            action = Takeover() if isinstance(message, TakeOver) else Release()
            with await as_person(self._link, action) as channel:
                self._person_drives = (await outcome(channel, action)).person_drives
        else:
            if not self._input_channel or self._input_channel.closed.done():
                self._input_channel = await as_person(self._link, Drive(self._screen))
                self._start("input", self._report_input_problems(self._input_channel, had_control=self._person_drives))
            with contextlib.suppress(ChannelClosed):
                await self._input_channel.send(Kind.DATA, encode(message))

    async def _report_input_problems(self, channel: Channel, *, had_control: bool) -> None:
        while (message := await channel.receive())[0] == Kind.NOTE:
            await self._send_to_page(note=message[1].decode(errors="replace"))
        if message[0] == Kind.FAILURE:
            error = decode(message[1], Failure).error()
            # Input is refused as soon as control goes back to the agent, which the page's status shows already.
            if not (had_control and isinstance(error, Refused)):
                raise error

    async def _follow_status(self) -> None:
        with await as_person(self._link, Attend(window=False)) as channel:
            async for payload in data_of(channel):
                status = decode(payload, Status)
                info = (registry.find(self._request.box) or self._record).info
                self._person_drives = status.person_drives
                hidden = self._request.for_agent and status.control == "person"
                await self._send_to_page(
                    status=status, box=info.name, screens=info.screens, may_drive=self._request.control, hidden=hidden
                )
                if hidden != self._hidden:
                    self._hidden = hidden
                    self._start("frames", self._send_frames())

    async def _send_frames(self) -> None:
        if not self._hidden:
            await self._frames.send(self._screen)
