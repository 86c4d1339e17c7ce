"""One open page. Frames pass through as the box compressed them, and the page unpacks them."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any

import msgspec
from msgspec import Struct
from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from omabox.actions.base import Failure, decode, encode
from omabox.actions.people import Attend, Drive, PageKeyEvent, PointerEvent, Release, Status, Takeover, Update, Watch
from omabox.api.links import LinkRequest
from omabox.api.streams import as_person, connect, data_of
from omabox.box import registry
from omabox.box.registry import Record
from omabox.errors import OmaboxError
from omabox.link.calls import outcome
from omabox.link.channels import Channel, ChannelClosed
from omabox.link.framing import Kind


class Order(Struct, tag=True, array_like=True):
    pass


class Show(Order):
    screen: int


class Drawn(Order):
    """The page is ready for another frame."""


class TakeOver(Order):
    pass


class GiveBack(Order):
    pass


FROM_A_PAGE = msgspec.json.Decoder(Show | Drawn | TakeOver | GiveBack | PointerEvent | PageKeyEvent)


class Viewer:
    def __init__(self, page: ServerConnection, record: Record, order: LinkRequest) -> None:
        self._page, self._record, self._order = page, record, order
        self._link = connect(record)
        self._screen, self._hidden = 0, True
        self._drawn = asyncio.Event()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._hands: Channel | None = None

    async def run(self) -> None:
        self._start("status", self._follow_status())
        try:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                async for message in self._page:
                    try:
                        await self._obey(FROM_A_PAGE.decode(message))
                    except (msgspec.DecodeError, UnicodeError):
                        await self._tell(note="that was too long, or malformed")
                    except OmaboxError as error:
                        await self._tell(note=error.problem)
        finally:
            for task in self._tasks.values():
                task.cancel()
            self._link.end()

    def _start(self, job: str, work: Coroutine[Any, Any, None]) -> None:
        """In place of whatever did that job."""

        async def reported() -> None:
            with contextlib.suppress(ConnectionClosed, ChannelClosed):
                try:
                    await work
                except OmaboxError as error:
                    await self._tell(note=error.problem)

        if earlier := self._tasks.get(job):
            earlier.cancel()
        self._tasks[job] = asyncio.create_task(reported())
        self._tasks[job].add_done_callback(lambda _: work.close())

    async def _tell(self, **news: object) -> None:
        await self._page.send(msgspec.json.encode(news).decode())

    async def _obey(self, order: Any) -> None:
        if isinstance(order, Drawn):
            self._drawn.set()
        elif isinstance(order, Show):
            self._screen = order.screen
            if self._hands:
                self._hands.close()
            self._start("frames", self._send_frames())
        elif not self._order.control:
            await self._tell(note="this link only shows the box")
        elif isinstance(order, TakeOver | GiveBack):
            action = Takeover() if isinstance(order, TakeOver) else Release()
            with await as_person(self._link, action) as channel:
                await outcome(channel, action)
        else:
            if not self._hands or self._hands.closed.done():
                self._hands = await as_person(self._link, Drive(self._screen))
                self._start("hands", self._hear_of_input(self._hands))
            with contextlib.suppress(ChannelClosed):
                await self._hands.send(Kind.DATA, encode(order))

    async def _hear_of_input(self, hands: Channel) -> None:
        while (message := await hands.receive())[0] == Kind.NOTE:
            await self._tell(note=message[1].decode(errors="replace"))
        if message[0] == Kind.FAILURE and "cut short" not in (failure := decode(message[1], Failure)).problem:
            raise failure.error()

    async def _follow_status(self) -> None:
        with await as_person(self._link, Attend(window=False)) as channel:
            async for payload in data_of(channel):
                status, info = decode(payload, Status), (registry.find(self._order.box) or self._record).info
                hidden = self._order.for_agent and status.control == "person"
                await self._tell(
                    status=status, box=info.name, screens=info.screens, may_drive=self._order.control, hidden=hidden
                )
                if hidden != self._hidden:
                    self._hidden = hidden
                    self._start("frames", self._send_frames())

    async def _send_frames(self) -> None:
        if self._hidden:
            return
        with await as_person(self._link, Watch(self._screen)) as channel:
            await channel.send(Kind.DATA)
            async for payload in data_of(channel):
                update = decode(payload, Update)
                bands = [(band.top, len(band.pixels)) for band in update.bands]
                head = msgspec.json.encode(msgspec.structs.asdict(update) | {"bands": bands})
                self._drawn.clear()
                await self._page.send(b"".join([head, b"\n", *(band.pixels for band in update.bands)]))
                await self._drawn.wait()
                await channel.send(Kind.DATA)
