"""A running keeper: it starts the session, passes calls on to the server, and ends the box."""

import asyncio
import contextlib
import signal
import socket
import sys
from collections.abc import Callable
from typing import Any

from omabox.actions.base import Action, Caller, Done
from omabox.actions.calls import answer, begin, call, outcome
from omabox.actions.link import Channel, ChannelClosed, Link
from omabox.actions.plan import START_DEADLINE, AwaitEnd, AwaitReady, ReadShaders, Start
from omabox.actions.values import format_duration
from omabox.actions.waiting import first_of
from omabox.box import registry
from omabox.box.blueprint import Blueprint
from omabox.box.keeper import STOP_SIGNALS, shaders
from omabox.box.keeper.lifetime import IdleClock, Owner
from omabox.box.order import Order
from omabox.box.registry import Record
from omabox.errors import BoxDied, NoSuchBox, OmaboxError, TimedOut, UsageError
from omabox.runtimes.instance import Instance

# The server gives up on a stuck action first, and can say more about it.
GRACE = 5.0
# For callers to hear why the box ended.
FAREWELL = 1.0


class Keeper:
    def __init__(self, order: Order, record: Record, instance: Instance) -> None:
        self._loop = asyncio.get_running_loop()
        self._order, self._record, self._instance = order, record, instance
        self._link = Link(instance.read_fd, instance.write_fd, self._refuse, first_channel=1)
        self._clients: set[Link] = set()
        # Why it is going down as it should, in words that follow its name.
        self._ending: asyncio.Future[str] = self._loop.create_future()
        self._ready = asyncio.Event()
        # What callers are told once the box has ended and its record says so.
        self._farewell: asyncio.Future[OmaboxError] = self._loop.create_future()
        self._owner = Owner(lambda: self._end("went down because its agent exited"))
        self._idle = IdleClock(order.spec.idle, self._end_idle)

    @classmethod
    def run(
        cls,
        order: Order,
        record: Record,
        blueprint: Blueprint,
        instance: Instance,
        listener: socket.socket,
        starter: socket.socket,
        on_ready: Callable[[], None],
    ) -> None:
        """Returns when the box has ended. Raises if it never came up."""

        async def main() -> None:
            await cls(order, record, instance)._keep(blueprint, listener, starter, on_ready)

        asyncio.new_event_loop().run_until_complete(main())

    async def _keep(
        self,
        blueprint: Blueprint,
        listener: socket.socket,
        starter: socket.socket,
        on_ready: Callable[[], None],
    ) -> None:
        for number in STOP_SIGNALS:
            self._loop.add_signal_handler(number, self._end, "was taken down")
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        self._owner.adopt(self._order.owner_pid)
        self._loop.add_reader(listener, self._accept, listener)
        self._loop.add_reader(starter, self._starter_left, starter)
        session = asyncio.ensure_future(self._run_session(blueprint, starter, on_ready))
        await first_of(session, self._ending)
        session.cancel()
        self._link.end()
        stopped = self._instance.stop()
        cause = None if self._ending.done() else self._cause(session.exception(), stopped)
        error = self._conclude(cause)
        self._farewell.set_result(error)
        if self._clients:
            await asyncio.wait([client.ended for client in self._clients], timeout=FAREWELL)
        if not self._ready.is_set():
            raise cause or error

    async def _run_session(self, blueprint: Blueprint, starter: socket.socket, on_ready: Callable[[], None]) -> None:
        instance = self._instance
        key = f"{instance.shader_key}-{blueprint.desktop.name}"
        start = Start(
            blueprint.desktop,
            instance.hyprland,
            blueprint.screens,
            self._order.spec.layout,
            blueprint.env,
            shaders.load(key),
        )
        with self._idle.busy():
            try:
                async with asyncio.timeout(START_DEADLINE + GRACE):
                    await call(self._link, start)
                    # No caller's command has run yet, so these are Hyprland's own work.
                    if not start.shaders:
                        shaders.store(key, await call(self._link, ReadShaders()))
            except TimeoutError:
                raise TimedOut(f"the box did not start in {START_DEADLINE:g}s", hint="see `omabox doctor`") from None
            del start
            self._record.info.state = "up"
            registry.update(self._record)
            self._ready.set()
            if not self._order.throwaway:
                self._loop.remove_reader(starter)
            on_ready()
        self._loop.run_in_executor(None, registry.sweep)
        await call(self._link, AwaitEnd())

    def _cause(self, error: BaseException | None, stopped: str) -> OmaboxError:
        if isinstance(error, OmaboxError):
            return error
        if error and not isinstance(error, ChannelClosed):
            return OmaboxError(f"its keeper failed: {error}", hint="see `omabox doctor`")
        log = self._record.log.read_bytes()[-4096:].decode(errors="replace")
        detail = "\n".join(f"  {line}" for line in log.splitlines()[-12:])
        return OmaboxError(self._link.ended.result() or stopped, hint="see `omabox doctor`", detail=detail)

    def _conclude(self, cause: OmaboxError | None) -> OmaboxError:
        """Bring the record up to date. Returns what callers should hear."""
        name = self._record.info.name
        if cause and self._ready.is_set() and not self._order.throwaway:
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

    def _end_idle(self) -> None:
        reason = f"went down after {format_duration(self._order.spec.idle)} idle"
        with contextlib.suppress(OSError):
            registry.write_epitaph(self._record.info.name, f"it {reason}")
        self._end(reason)

    def _starter_left(self, starter: socket.socket) -> None:
        self._loop.remove_reader(starter)
        self._end("went down with the command that started it")

    def _accept(self, listener: socket.socket) -> None:
        descriptor = listener.accept()[0].detach()
        client = Link(descriptor, descriptor, lambda channel: answer(channel, self._perform, grace=GRACE))
        self._clients.add(client)
        client.ended.add_done_callback(lambda _: self._clients.discard(client))

    async def _refuse(self, channel: Channel) -> None:
        """The box has nothing to ask of the host."""

    async def _perform(self, action: Action[Any], caller: Caller, client: Channel) -> object:
        if action.internal:
            raise UsageError(f"{action.action_name} is not for callers", hint="use another action")
        self._owner.adopt(caller.owner_pid)
        with self._idle.busy():
            if not self._ready.is_set():
                await first_of(self._ready.wait(), self._farewell)
            try:
                if isinstance(action, AwaitReady) and not self._link.ended.done():
                    return Done()
                return await self._forward(action, client)
            except (ChannelClosed, BoxDied):
                if not client.closed.done() and await first_of(self._farewell, timeout=GRACE):
                    raise self._farewell.result() from None
                raise

    async def _forward(self, action: Action[Any], client: Channel) -> object:
        async def pass_input() -> None:
            with contextlib.suppress(ChannelClosed, OmaboxError):
                while True:
                    await server.send(*await client.receive())

        with await begin(self._link, action) as server:
            passing = asyncio.ensure_future(pass_input())
            try:
                return await outcome(server, action, relay=client)
            finally:
                passing.cancel()
