"""Who has the box: the agent, or a person. See "Who may do what" in docs/people.md."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Literal, TypeVar

from omabox.actions.base import Action, Caller, Control, Effect, encode
from omabox.actions.people import (
    Attend,
    CancelHandover,
    ControlAction,
    Drive,
    Halt,
    Handover,
    KeysToBox,
    Release,
    Status,
    Takeover,
    WaitControl,
)
from omabox.box import agent_hold, registry
from omabox.box.keeper.lifetime import IdleClock
from omabox.box.registry import Record
from omabox.errors import OmaboxError, PersonHasControl, Refused, TimedOut, person_only, stopped
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import Interrupted, first_of, unless

T = TypeVar("T")

# A halt lasts this long, to catch a script that is between two of its actions.
HALT_LENGTH = 0.5


class ControlLock:
    def __init__(
        self,
        record: Record,
        idle: IdleClock,
        input_stopped: Callable[[], Awaitable[object]],
        end: Callable[[str], None],
    ) -> None:
        self._record, self._info = record, record.info
        self._idle, self._input_stopped, self._end = idle, input_stopped, end
        self._hold_marker = agent_hold.marker()
        self._changed = asyncio.Event()
        self.listeners: list[Callable[[], object]] = []
        self._not_idle = contextlib.ExitStack()
        self._windows = self._cancellations = self._halts_under_way = 0
        self._halted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # Until an agent has shown itself, a caller with no mark of one may be the agent.
        self._agent_is_marked = record.session is not None

    @property
    def status(self) -> Status:
        info = self._info
        return Status(info.control, info.request, info.mode == "interactive", info.keys_to_box)

    def _is_agent(self, caller: Caller) -> bool:
        return caller.role == "agent" or (caller.role == "unmarked" and not self._agent_is_marked)

    def actor(self, action: Action[Any], caller: Caller) -> Literal["agent", "person"]:
        if caller.role == "unmarked" and action.effect is Effect.PERSON:
            return "person"
        return "agent" if self._is_agent(caller) else "person"

    def admit(self, action: Action[Any], caller: Caller) -> None:
        if caller.role == "agent" and action.effect is not Effect.WATCH:
            self._agent_is_marked = True
        self.check(action, caller)

    def check(self, action: Action[Any], caller: Caller) -> None:
        """Raise if the caller may not do this now."""
        if action.effect is Effect.PERSON and caller.role == "agent":
            raise person_only(action.action_name)
        if agent_hold.applies_to(action, caller):
            agent_hold.check(self._hold_marker)
        if refusal := self._refusal(action, caller):
            raise refusal

    def _refusal(self, action: Action[Any], caller: Caller) -> OmaboxError | None:
        control = self._info.control
        if isinstance(action, Drive):
            return None if self.status.person_drives else Refused("the agent has the box", hint="use `omabox takeover`")
        if isinstance(action, ControlAction) or control == "agent" or not self._is_agent(caller):
            return None
        if control == "person":
            return PersonHasControl("a person has control of the box", hint="wait with `omabox wait control`")
        if action.is_input():
            hint = "wait with `omabox wait control`, or use `omabox handover --cancel`"
            return PersonHasControl("the box is waiting for a person", hint=hint)
        return None

    async def unless_halted(self, work: Coroutine[Any, Any, T], action: Action[Any], caller: Caller) -> T:
        if caller.role == "person" or action.effect is Effect.WATCH:
            return await work
        if self._halts_under_way:
            work.close()
            raise stopped()
        try:
            return await unless(self._halted, work)
        except Interrupted:
            raise stopped() from None

    async def _halt(self) -> None:
        self._halted.set_result(None)
        self._halted = asyncio.get_running_loop().create_future()
        self._halts_under_way += 1
        try:
            await asyncio.sleep(HALT_LENGTH)
        finally:
            self._halts_under_way -= 1

    async def guarded(self, work: Awaitable[T], action: Action[Any], caller: Caller) -> T:
        """Do the work, but cut input off as soon as it would be refused."""
        if not action.is_input() and not isinstance(action, Drive):
            return await work
        task = asyncio.ensure_future(work)
        try:
            while not task.done():
                await first_of(task, self._changed.wait())
                if not task.done() and (refusal := self._refusal(action, caller)):
                    raise type(refusal)(f"{refusal.problem}, so the input was cut short", hint=refusal.hint)
            return task.result()
        finally:
            task.cancel()

    async def with_agent(self) -> None:
        """Wait until the agent has the box."""
        while self._info.control != "agent":
            await self._changed.wait()

    async def perform(self, action: ControlAction, caller: Caller, channel: Channel) -> Status:
        control = self._info.control
        match action:
            case Handover(reason, timeout):
                self._agent_is_marked = caller.role == "agent"
                self._set("person" if control == "person" else "requested", reason)
                await channel.send(Kind.STARTED)
                cancellations = self._cancellations
                await self._wait(timeout)
                if cancellations != self._cancellations:
                    raise OmaboxError("the request was withdrawn before a person came", hint="ask again if need be")
            case WaitControl(timeout):
                await self._wait(timeout)
            case CancelHandover() if control == "person":
                raise PersonHasControl("a person has already taken over", hint="wait with `omabox wait control`")
            case CancelHandover() | Release():
                if control == "agent":
                    raise OmaboxError("the agent has the box already", hint="see `omabox ls`")
                if isinstance(action, CancelHandover):
                    self._cancellations += 1
                self._set("agent", None)
            case Takeover():
                self._set("person", self._info.request)
                await self._input_stopped()
            case Halt():
                await self._halt()
            case KeysToBox(on) if on is not None:
                self._info.keys_to_box = on
                self._publish()
            case Attend(window):
                await self._attend(channel, window=window)
        return self.status

    async def _wait(self, timeout: float | None) -> None:
        if self._info.control != "agent" and not await first_of(self.with_agent(), timeout=timeout):
            state = "a person still has the box" if self._info.control == "person" else "nobody has come"
            raise TimedOut(f"{state} after {timeout:g}s", hint="the request stands; wait on with `omabox wait control`")

    async def _attend(self, channel: Channel, *, window: bool) -> None:
        self._windows += 1
        try:
            self._publish()
            while True:
                changed = self._changed
                await channel.send(Kind.DATA, encode(self.status))
                await changed.wait()
        finally:
            self._windows -= 1
            self._publish()
            if window and self._info.mode == "interactive":
                self._end("went down with its window")

    def _set(self, control: Control, request: str | None) -> None:
        if control == "agent":
            self._not_idle.close()
        elif self._info.control == "agent":
            self._not_idle.enter_context(self._idle.busy())
        self._info.control, self._info.request = control, request
        for listener in self.listeners:
            listener()
        self._publish()

    def note_screens(self) -> None:
        """Save the record and send the status again, so that each live page sees that the screens have changed."""
        self._publish()

    def _publish(self) -> None:
        self._info.peeking = self._windows > 0
        registry.update(self._record)
        self._changed.set()
        self._changed = asyncio.Event()
