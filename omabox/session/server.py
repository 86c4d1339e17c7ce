"""Answers the keeper's calls."""

import asyncio
import contextlib
import time
from typing import TYPE_CHECKING, Any

from omabox.actions.base import Action, Caller, Done, Effect
from omabox.actions.fields import Meaning, names_with
from omabox.actions.meanings import AWAITS_EFFECT, EXPECTED_TEXT
from omabox.actions.plan import Renew, Start
from omabox.errors import OmaboxError
from omabox.link.calls import answer
from omabox.link.channels import Channel, Link
from omabox.link.framing import BrokenLink, Kind
from omabox.session.launch import launch
from omabox.session.processes import Processes
from omabox.system import gc_tuning

if TYPE_CHECKING:
    from omabox.session.session import Session


# The answer to Start goes out first.
WARMING = 0.01


async def _tell_notices(session: "Session", channel: Channel, *, with_crashes: bool = True) -> None:
    for crash in session.problems.take_untold() if with_crashes else ():
        await channel.send(Kind.NOTE, session.by_name.redactor.masked(str(crash)).encode())
    if killing := session.processes.kills.news():
        session.notices.append(killing)
    while session.notices:
        await channel.send(Kind.NOTE, session.notices.pop(0).encode())


async def _tell_what_followed(session: "Session", action: Action[Any], channel: Channel) -> None:
    if _given(action, AWAITS_EFFECT):
        from omabox.session.problems.searching import mention_new_errors

        mention_new_errors(session)
    if session.watched_plugins and (action.effect is Effect.READ or action.is_input()):
        session.notices += session.watched_plugins.stale_notices()
    await _tell_notices(session, channel)


def _given(action: Action[Any], meaning: Meaning) -> list[Any]:
    """Return the values of the action's fields of this meaning that are set."""
    return [getattr(action, name) for name in names_with(type(action), meaning) if getattr(action, name)]


def _reporting_buttons(
    session: "Session", action: Action[Any], channel: Channel
) -> contextlib.AbstractAsyncContextManager[None]:
    if not (session.camera and action.is_input()):
        return contextlib.nullcontext()
    from omabox.session import button_events

    return button_events.reported(session.compositor.pointer, channel)


async def _carry_out(session: "Session", action: Action[Any], channel: Channel) -> object:
    from omabox.session.handlers import handler_for

    handle = handler_for(type(action))
    if action.effect in (Effect.INTERNAL, Effect.WATCH):
        return await handle(session, action, channel)
    for expected in _given(action, EXPECTED_TEXT):
        from omabox.session.handlers.text.expecting import followed_by_text

        handle = followed_by_text(handle, expected)
    await _tell_notices(session, channel, with_crashes=not action.reports_crashes)
    if session.hardware and action.may_cause_something():
        session.acted_at = time.monotonic()
    try:
        async with _reporting_buttons(session, action, channel):
            result = await handle(session, action, channel)
    except OmaboxError:
        # A notice may well be the reason.
        await _tell_what_followed(session, action, channel)
        raise
    finally:
        if action.is_input():
            session.by_name.refs.read_since_input.clear()
    await _tell_what_followed(session, action, channel)
    return result


def _warm_up() -> None:
    """Most callers begin with a screenshot, and take longer than this to ask."""
    from omabox.actions.screen import Shot
    from omabox.session.handlers import handler_for

    handler_for(Shot)
    gc_tuning.settle()


class Server:
    def __init__(self) -> None:
        self._session: Session | None = None
        self._lease: asyncio.TimerHandle | None = None

    async def serve(self, read_fd: int, write_fd: int) -> None:
        self._link = Link(read_fd, write_fd, lambda channel: answer(channel, self._perform))
        await self._link.ended

    async def _perform(self, action: Action[Any], caller: Caller, channel: Channel) -> object:
        if isinstance(action, Start):
            return await self._start(action, channel)
        if isinstance(action, Renew):
            if self._lease:
                self._lease.cancel()
            self._lease = asyncio.get_running_loop().call_later(action.seconds, self._link.end)
            return Done()
        if not self._session:
            raise BrokenLink("the box has not started")
        if not action.needs_full_frame_rate():
            return await _carry_out(self._session, action, channel)
        with self._session.compositor.resting.interrupted():
            return await _carry_out(self._session, action, channel)

    async def _start(self, plan: Start, channel: Channel) -> list[str]:
        processes = Processes()
        launched = await launch(plan, processes, channel)
        # The heavy imports happen while Hyprland starts.
        from omabox.session import startup

        bringing_up = startup.bring_up(plan, launched, processes, self._link)
        # A wait on a dead bus would never end.
        bus = launched.vital.get("dbus") or launched.vital["systemd"]
        self._session = await bus.reach(bringing_up, "the box was up")
        self._session.compositor.resting.rest_when_due()
        notes, self._session.notices = self._session.notices, []
        asyncio.get_running_loop().call_later(WARMING, _warm_up)
        return notes
