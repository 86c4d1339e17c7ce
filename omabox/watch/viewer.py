"""One connection from the live page. connection.js is its other end."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Coroutine
from typing import Any

import msgspec
from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from omabox.actions.base import Action, R, decode
from omabox.actions.meanings import ScreenIndex
from omabox.actions.people import Attend, PageKeyEvent, PointerEvent, Release, Status, Takeover, TypedEvent
from omabox.actions.transfers import TEXT, GetClipboard
from omabox.api.links import LinkRequest
from omabox.api.streams import as_person, connect, data_of
from omabox.box import registry
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError
from omabox.link.calls import outcome
from omabox.link.channels import ChannelClosed
from omabox.watch.driver import CUT_SHORT, Driver
from omabox.watch.frames import FrameSender

# These tell a page why it is to stop. On any other end of the connection, the page connects again.
BOX_IS_DOWN = '{"ended": "The box is down"}'
LINK_HAS_ENDED = '{"ended": "The agent has the box again, so this link has ended"}'
BEAT_INTERVAL = 1.0
# A page that is silent for this long loses its connection, with any input that is stuck in it. The page waits longer
# before it warns the person, so nothing that they typed before the warning can arrive after it.
LONGEST_SILENCE = 4.0
# In bytes. More would hold up the heartbeat on a slow link.
LARGEST_COPY = 100_000


class PageMessage(Struct, tag=True, array_like=True):
    pass


class Beat(PageMessage):
    """The page is still there. Its first starts the heartbeat in both directions."""


class Show(PageMessage):
    screen: ScreenIndex


class Drawn(PageMessage):
    """The page is ready for another frame."""


class TakeOver(PageMessage):
    pass


class GiveBack(PageMessage):
    pass


class CopyOut(PageMessage):
    """The person wants the text on the box's clipboard."""


PAGE_DECODER = msgspec.json.Decoder(Beat | Show | Drawn | TakeOver | GiveBack | CopyOut | PointerEvent | PageKeyEvent)


class Viewer:
    def __init__(self, page: ServerConnection, record: Record, request: LinkRequest) -> None:
        self._page, self._record, self._request = page, record, request
        self._link = connect(record)
        self._screen, self._hidden = 0, True
        self._frames = FrameSender(page, self._link)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._driver: Driver | None = None
        self._status: Status | None = None

    async def run(self) -> None:
        self._start("status", self._follow_status())
        try:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                async for message in self._messages():
                    try:
                        await self._handle(PAGE_DECODER.decode(message))
                    except (msgspec.DecodeError, UnicodeError):
                        await self._tell_page(note="that was too long, or malformed")
                    except OmaboxError as error:
                        await self._tell_page(note=error.problem)
            # Closing politely would wait for a page that may never answer.
            self._page.transport.abort()
            # What arrived in time still counts, even if the person closed the tab right after a paste or Release.
            if self._driver:
                await self._driver.finish()
            if releasing := self._tasks.get("release"):
                await releasing
        finally:
            for task in self._tasks.values():
                task.cancel()
            self._link.end()

    async def _messages(self) -> AsyncIterator[str | bytes]:
        """Yield the page's messages, until it misses its heartbeat."""
        while True:
            limit = LONGEST_SILENCE if "heartbeat" in self._tasks else None
            began = time.monotonic()
            try:
                async with asyncio.timeout(limit):
                    message = await self._page.recv()
            except TimeoutError:
                return
            # If this process was stopped, an old message may be ready before the timeout has fired.
            if limit and time.monotonic() - began > limit:
                return
            yield message

    def _start(self, job: str, work: Coroutine[Any, Any, None]) -> None:
        """Run `work` as the task for `job`, cancelling any earlier task for the same job."""

        async def reported() -> None:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                try:
                    await work
                except (NoSuchBox, BoxDied):
                    await self._page.send(BOX_IS_DOWN)
                except OmaboxError as error:
                    await self._tell_page(note=error.problem)

        if earlier := self._tasks.get(job):
            earlier.cancel()
        self._tasks[job] = asyncio.create_task(reported())
        self._tasks[job].add_done_callback(lambda _: work.close())

    async def _tell_page(self, **fields: object) -> None:
        with contextlib.suppress(ConnectionClosed):
            await self._page.send(msgspec.json.encode(fields).decode())

    async def _call(self, action: Action[R]) -> R:
        with await as_person(self._link, action) as channel:
            return await outcome(channel, action)

    async def _handle(self, message: Any) -> None:
        match message:
            case Beat():
                if "heartbeat" not in self._tasks:
                    self._start("heartbeat", self._beat())
            case Drawn():
                self._frames.note_drawn()
            case Show(screen):
                self._screen = screen
                self._start("frames", self._send_frames())
                if self._driver:
                    await self._driver.switch_to(screen)
            case _ if not self._request.control:
                await self._tell_page(note="this link only shows the box")
            case TakeOver():
                # A double click may ask twice before the page has heard the answer.
                if not self._status or self._status.control != "person":
                    self._status = await self._call(Takeover())
            case GiveBack():
                self._start("release", self._release())
            case CopyOut():
                self._start("copy", self._copy_out())
            case _ if self._status and self._status.person_drives:
                if not self._driver or self._driver.has_ended:
                    self._driver = await Driver.start(self._link, self._screen, self._tell_page)
                await self._driver.send(message)
            case TypedEvent():
                await self._tell_page(note=CUT_SHORT)

    async def _beat(self) -> None:
        """Tell the page that the box is within reach, for as long as that is so."""
        while not self._tasks["status"].done():
            await self._tell_page(beat=True)
            await asyncio.sleep(BEAT_INTERVAL)

    async def _release(self) -> None:
        """Give the box back, once the person's last paste has been typed."""
        if self._driver:
            await self._driver.finish()
        await self._call(Release())

    async def _copy_out(self) -> None:
        clipping = await self._call(GetClipboard())
        if clipping.type != TEXT or len(clipping.data) > LARGEST_COPY:
            await self._tell_page(note=f"the page copies only text, up to {LARGEST_COPY // 1000} kB; use `omabox clip`")
        else:
            await self._tell_page(clipboard=clipping.data.decode(errors="replace"))

    async def _follow_status(self) -> None:
        with await as_person(self._link, Attend(window=False)) as channel:
            async for payload in data_of(channel):
                self._status = status = decode(payload, Status)
                info = (registry.find(self._request.box) or self._record).info
                hidden = self._request.for_agent and status.control == "person"
                await self._tell_page(
                    status=status, box=info.name, screens=info.screens, may_drive=self._request.control, hidden=hidden
                )
                frames = self._tasks.get("frames")
                screen_is_back = frames and frames.done() and self._screen < info.screens
                if hidden != self._hidden or screen_is_back:
                    self._hidden = hidden
                    self._start("frames", self._send_frames())

    async def _send_frames(self) -> None:
        if self._hidden:
            return
        await self._tell_page(showing=self._screen)
        try:
            await self._frames.send(self._screen)
        except OmaboxError:
            await self._tell_page(showing=None)
            raise
