"""Answers the keeper's calls."""

from typing import TYPE_CHECKING, Any

from omabox.actions.base import Action, Caller
from omabox.actions.calls import answer
from omabox.actions.link import Channel, Link
from omabox.actions.plan import Start
from omabox.actions.wire import BrokenLink, Kind
from omabox.session.launch import launch
from omabox.session.processes import Processes

if TYPE_CHECKING:
    from omabox.session.session import Session


class Server:
    def __init__(self) -> None:
        self._session: Session | None = None

    async def serve(self, read_fd: int, write_fd: int) -> None:
        self._link = Link(read_fd, write_fd, lambda channel: answer(channel, self._perform))
        await self._link.ended

    async def _perform(self, action: Action[Any], caller: Caller, channel: Channel) -> object:
        if isinstance(action, Start):
            return await self._start(action, channel)
        if not self._session:
            raise BrokenLink("the box has not started")
        from omabox.session.handlers import HANDLERS

        while self._session.notices and not action.internal:
            await channel.send(Kind.NOTE, self._session.notices.pop(0).encode())
        return await HANDLERS[type(action)](self._session, action, channel)

    async def _start(self, plan: Start, channel: Channel) -> list[str]:
        processes = Processes()
        launched = await launch(plan, processes, channel)
        # The heavy imports happen while Hyprland starts.
        from omabox.session import handlers, startup  # noqa: F401

        self._session = await startup.bring_up(plan, launched, processes, self._link)
        notes, self._session.notices = self._session.notices, []
        return notes
