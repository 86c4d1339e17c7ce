"""A running keeper: it starts the session, passes calls on to the server, and ends the box."""

import asyncio
import contextlib
import signal
import socket
import sys
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from omabox.actions.base import Action, Caller, Done, Effect
from omabox.actions.desktop import AddScreen, RemoveScreen, ScreenInfo, SetScreen, StartXwayland
from omabox.actions.network import Allow
from omabox.actions.people import AwaitNoInput, ControlAction, Halt
from omabox.actions.plan import AwaitEnd, AwaitReady
from omabox.actions.recording import StartRecording, StopRecording
from omabox.actions.values import format_duration
from omabox.box import end_reasons, registry
from omabox.box.keeper import STOP_SIGNALS
from omabox.box.keeper.boot import Boot
from omabox.box.keeper.control import ControlLock
from omabox.box.keeper.lifetime import IdleClock, Owner
from omabox.box.keeper.recording import Recorder
from omabox.box.keeper.tracing import Tap, TracedCall, Tracer
from omabox.box.keeper_request import KeeperRequest
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError, UsageError
from omabox.link.calls import answer, begin, call, outcome
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind
from omabox.link.waiting import Interrupted, first_of, unless
from omabox.system import gc_tuning
from omabox.system.deadlines import stretched
from omabox.trace import store

if TYPE_CHECKING:
    from omabox.box.keeper.cdp_endpoint import CdpEndpoint
    from omabox.box.keeper.trace_evidence import Evidence

# The server gives up on a stuck action first, and can say more about it.
GRACE = stretched(5.0)
# For callers to hear why the box ended.
FAREWELL = stretched(1.0)

OnReady = Callable[[list[str]], None]


class Keeper:
    def __init__(self, request: KeeperRequest, record: Record, boot: Boot) -> None:
        self._loop = asyncio.get_running_loop()
        self._request, self._record, self._boot = request, record, boot
        self._clients: set[Link] = set()
        # Why it is going down as it should, in words that follow its name.
        self._ending: asyncio.Future[str] = self._loop.create_future()
        self._ready = asyncio.Event()
        # What callers are told once the box has ended and its record says so.
        self._farewell: asyncio.Future[OmaboxError] = self._loop.create_future()
        self._owner = Owner(self._agent_exited)
        self._idle = IdleClock(request.spec.idle, self._end_idle)
        self._control = ControlLock(record, self._idle, lambda: call(boot.link, AwaitNoInput()), self._end)
        self._recorder = Recorder(record.info, self._control, with_sound="audio" in request.spec.fake)
        self._tracer = Tracer(request, record)
        self._evidence: Evidence | None = None

    @classmethod
    def run(
        cls,
        request: KeeperRequest,
        record: Record,
        boot: Boot,
        listener: socket.socket,
        starter: socket.socket,
        on_ready: OnReady,
    ) -> None:
        """Keep the box until it has ended. Raise if it never came up."""

        async def main() -> None:
            await cls(request, record, boot)._keep(listener, starter, on_ready)

        asyncio.new_event_loop().run_until_complete(main())

    async def _keep(self, listener: socket.socket, starter: socket.socket, on_ready: OnReady) -> None:
        for number in STOP_SIGNALS:
            self._loop.add_signal_handler(number, self._end, "was taken down")
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        self._boot.connect()
        self._owner.adopt(self._request.owner_pid)
        self._loop.add_reader(listener, self._accept, listener)
        self._loop.add_reader(starter, self._starter_left, starter)
        session = asyncio.ensure_future(self._run_session(starter, on_ready))
        await first_of(session, self._ending)
        is_alive = not session.done()
        session.cancel()
        if self._evidence:
            await self._evidence.finish(is_alive=is_alive)
        self._boot.stop()
        cause = None if self._ending.done() else self._boot.cause(session.exception())
        self._tracer.system("died" if cause else "down", reason=cause.problem if cause else self._ending.result())
        await self._recorder.finish()
        error = self._conclude(cause)
        self._farewell.set_result(error)
        if callers := [client.ended for client in self._clients if client.channels]:
            await asyncio.wait(callers, timeout=FAREWELL)
        if not self._ready.is_set():
            raise cause or error

    async def _run_session(self, starter: socket.socket, on_ready: OnReady) -> None:
        info = self._record.info
        with self._idle.busy():
            rung, info.renderer_reason, notes = await self._boot.run()
            info.state, info.renderer = "up", rung.renderer
            self._record.spec["render"] = rung.renderer
            registry.update(self._record)
            self._tracer.system(
                "up", size=info.size, desktop=info.desktop, renderer=info.renderer, runtime=info.runtime
            )
            self._ready.set()
            if not self._request.throwaway:
                self._loop.remove_reader(starter)
            on_ready(notes)
        gc_tuning.settle()
        registry.sweep()
        store.sweep()
        await call(self._boot.link, AwaitEnd())

    def _conclude(self, cause: OmaboxError | None) -> OmaboxError:
        """Bring the record up to date, and return the error that callers should get."""
        name = self._record.info.name
        if cause and self._ready.is_set() and not self._request.throwaway:
            self._record.info.state = "dead"
            self._record.info.reason = f"{cause.problem}\n{cause.detail}".strip()
            with contextlib.suppress(OSError):
                print(self._record.info.reason, file=sys.stderr, flush=True)
                registry.update(self._record)
            return registry.absence(name, self._record)
        registry.remove(self._record)
        if cause:
            return BoxDied(f"box {name!r} died: {cause.problem}", hint=cause.hint, detail=cause.detail)
        return NoSuchBox(f"box {name!r} {self._ending.result()}", hint=f"start it again with `omabox up {name}`")

    def _end(self, reason: str) -> None:
        if not self._ending.done():
            self._ending.set_result(reason)

    def _agent_exited(self) -> None:
        async def end_once_released() -> None:
            # A person who is in the middle of something keeps the box.
            if self._record.info.control == "person":
                await self._control.with_agent()
            if not self._owner.is_alive:
                self._end("went down because its agent exited")

        self._leaving = asyncio.ensure_future(end_once_released())

    def _end_idle(self) -> None:
        reason = f"went down after {format_duration(self._request.spec.idle)} idle"
        with contextlib.suppress(OSError):
            end_reasons.write(self._record.info.name, f"it {reason}")
        self._end(reason)

    def _starter_left(self, starter: socket.socket) -> None:
        self._loop.remove_reader(starter)
        self._end("went down with the command that started it")

    def _accept(self, listener: socket.socket) -> None:
        descriptor = listener.accept()[0].detach()
        client = Link(descriptor, descriptor, self._answer)
        self._clients.add(client)
        client.ended.add_done_callback(lambda _: self._clients.discard(client))

    async def _answer(self, channel: Channel) -> None:
        await answer(channel, self._perform, grace=GRACE, answer_command=self._answer_command)

    async def _answer_command(self, channel: Channel, payload: bytes) -> None:
        from omabox.box.keeper import command_lines

        await command_lines.answer(channel, payload, self._record, self._perform, GRACE)

    @cached_property
    def _cdp_endpoint(self) -> "CdpEndpoint":
        from omabox.box.keeper.cdp_endpoint import CdpEndpoint

        return CdpEndpoint(self._boot.link, self._control, self._idle, self._tracer)

    def _loaded_evidence(self) -> "Evidence":
        if not self._evidence:
            from omabox.box.keeper.trace_evidence import Evidence

            tracer, pictures = self._tracer, not self._request.spec.no_trace_pictures
            self._evidence = Evidence(self._boot.link, self._control, tracer.writer, tracer.secrets, pictures=pictures)
        return self._evidence

    def _note_screens(self, screens: list[ScreenInfo]) -> None:
        info = self._record.info
        info.size, info.scale, info.screens = "{}x{}".format(*screens[0].size), screens[0].scale, len(screens)
        self._record.spec |= {"size": info.size, "scale": info.scale, "screens": info.screens}
        self._control.note_screens()

    async def _perform(self, action: Action[Any], caller: Caller, client: Channel) -> object:
        if action.effect is Effect.INTERNAL:
            raise UsageError(f"{action.action_name} is not for callers", hint="")
        only_watches = action.effect is Effect.WATCH
        self._owner.adopt(caller.owner_pid)
        with contextlib.nullcontext() if only_watches else self._idle.busy():
            if not self._ready.is_set():
                await first_of(self._ready.wait(), self._farewell)
            try:
                if isinstance(action, AwaitReady) and not self._boot.link.ended.done():
                    return Done()
                if only_watches and not isinstance(action, Halt):
                    return await self._if_allowed(action, caller, client, Tap())
                traced = TracedCall(self._tracer, action, self._control.actor(action, caller), self._loaded_evidence)
                return await traced.around(self._if_allowed(action, caller, client, traced))
            except (ChannelClosed, BoxDied):
                if not client.closed.done() and await first_of(self._farewell, timeout=GRACE):
                    raise self._farewell.result() from None
                raise

    async def _if_allowed(self, action: Action[Any], caller: Caller, client: Channel, tap: Tap) -> object:
        self._control.admit(action, caller)
        return await self._control.unless_halted(self._carry_out(action, caller, client, tap), action, caller)

    async def _carry_out(self, action: Action[Any], caller: Caller, client: Channel, tap: Tap) -> object:
        if isinstance(action, StartRecording):
            return await self._recorder.start(self._boot.link, action, self._tracer.writer)
        if isinstance(action, StopRecording):
            return await self._recorder.stop()
        # It is known by its name, so that a box that never uses it does not load its declaration.
        if action.action_name == "browser_cdp":
            return await self._cdp_endpoint.perform(action)
        if isinstance(action, ControlAction):
            return await self._until_the_end(self._control.perform(action, caller, client))
        if isinstance(action, Allow) and self._boot.gateway:
            self._record.spec["allow"] = await self._boot.gateway.allow(self._boot.link, action.targets)
            registry.update(self._record)
            return self._record.spec["allow"]
        result = await self._control.guarded(self._forward(action, client, tap), action, caller)
        if isinstance(action, AddScreen | SetScreen | RemoveScreen) and result:
            self._note_screens(result)
        if isinstance(action, StartXwayland):
            self._record.spec["xwayland"] = True
            registry.update(self._record)
        return result

    async def _until_the_end(self, work: Awaitable[object]) -> object:
        try:
            return await unless(self._boot.link.ended, work)
        except Interrupted:
            raise ChannelClosed from None

    async def _forward(self, action: Action[Any], client: Channel, tap: Tap) -> Any:
        async def pass_input() -> None:
            with contextlib.suppress(ChannelClosed, OmaboxError):
                while True:
                    tap.inward(*(message := await client.receive()))
                    await server.send(*message)

        async def pass_output(kind: int, payload: bytes) -> None:
            tap.outward(kind, payload)
            if kind not in (Kind.SECRET, Kind.BUTTON):
                await client.send(kind, payload)

        await tap.describe(lambda question: call(self._boot.link, question))
        with await begin(self._boot.link, action) as server:
            passing = asyncio.ensure_future(pass_input())
            try:
                return await outcome(server, action, relay=pass_output)
            finally:
                passing.cancel()
