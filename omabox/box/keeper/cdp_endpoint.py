"""The address that `browser cdp` gives. It is a WebSocket on loopback, and each client is one call to the server."""

import asyncio
import contextlib
import secrets
import time
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response

from omabox.actions.base import Action, Caller
from omabox.actions.browser_tools import LARGEST_CDP_MESSAGE, BrowserCdp, CdpAddress, CdpConnection
from omabox.box.keeper.control import ControlLock
from omabox.box.keeper.lifetime import IdleClock
from omabox.box.keeper.tracing import Tracer
from omabox.errors import OmaboxError
from omabox.link import relays
from omabox.link.calls import outcome
from omabox.link.channels import Channel, ChannelClosed, Link
from omabox.link.framing import Kind
from omabox.link.waiting import Interrupted, unless
from omabox.net import http_listener
from omabox.system.deadlines import stretched
from omabox.trace.format import Problem

MAX_CLIENTS = 32
# A WebSocket's closing frame has room for this many bytes.
LONGEST_REASON = 123
# Whoever asked for the address, a client is a program, and gives way to a person as an agent does.
CLIENT = Caller(role="agent")
CONNECTION = CdpConnection()


class CdpEndpoint:
    def __init__(self, link: Link, control: ControlLock, idle: IdleClock, tracer: Tracer) -> None:
        self._link, self._control, self._idle, self._tracer = link, control, idle, tracer
        self._server: Server | None = None
        self._port, self._token = 0, ""
        self._turned_off: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._switching = asyncio.Lock()

    async def perform(self, action: Action[CdpAddress]) -> CdpAddress:
        assert isinstance(action, BrowserCdp)
        async with self._switching:
            if action.off:
                self._turn_off()
                return CdpAddress(None)
            if self._server and action.port not in (None, self._port):
                problem = f"the address is already on port {self._port}"
                raise OmaboxError(problem, hint="end it first with `omabox browser cdp --off`")
            # This starts the browser, so that a failure is reported here and no client waits for it.
            (await relays.dial(self._link, CONNECTION)).close()
            if not self._server:
                await self._turn_on(action.port or 0)
            return CdpAddress(f"ws://{http_listener.LOOPBACK}:{self._port}/{self._token}")

    async def _turn_on(self, port: int) -> None:
        listener = http_listener.listen(http_listener.LOOPBACK, port)
        self._port, self._token = listener.getsockname()[1], secrets.token_hex(24)
        self._tracer.secrets.watch_for({self._token: "CDP_TOKEN"})
        self._turned_off = asyncio.get_running_loop().create_future()
        self._server = await serve(
            self._serve,
            sock=listener,
            process_request=self._check_request,
            max_size=LARGEST_CDP_MESSAGE,
            compression=None,
            # A client that is stopped at a breakpoint answers no pings.
            ping_interval=None,
            close_timeout=stretched(1.0),
            server_header=None,
        )

    def _turn_off(self) -> None:
        if self._server:
            self._server.close(close_connections=False)
            self._server = None
            self._turned_off.set_result(None)

    def _check_request(self, client: ServerConnection, request: Request) -> Response | None:
        """Return the response that refuses a request, or None to let it in."""
        if objection := http_listener.objection(",".join(request.headers.get_all("Host")), None, ()):
            return client.respond(HTTPStatus.FORBIDDEN, f"omabox: {objection}\n")
        if request.headers.get_all("Origin"):
            return client.respond(HTTPStatus.FORBIDDEN, "omabox: a web page may not use this address\n")
        if not http_listener.path_is_token(request.path, self._token):
            problem = "the token is wrong or missing; use the whole address from `omabox browser cdp`"
            return client.respond(HTTPStatus.UNAUTHORIZED, f"omabox: {problem}\n")
        try:
            self._control.check(CONNECTION, CLIENT)
        except OmaboxError as error:
            self._tracer.begin(
                "agent", CONNECTION.action_name, ms=0, error=Problem(type(error).__name__, error.problem)
            )
            return client.respond(HTTPStatus.LOCKED, f"omabox: {error}\n")
        if self._server and len(self._server.connections) >= MAX_CLIENTS:
            return client.respond(HTTPStatus.TOO_MANY_REQUESTS, f"omabox: {MAX_CLIENTS} clients are connected\n")
        return None

    async def _serve(self, client: ServerConnection) -> None:
        began = time.monotonic()
        unrepeatable = "a CDP client used the browser, and what it did is not kept"
        seq = self._tracer.begin("agent", CONNECTION.action_name, unrepeatable=unrepeatable)
        cause = await self._relay_while_allowed(client)
        # It is not the step's error, since a fork passes over a step that failed.
        result = {"cut_off": cause} if cause else {}
        self._tracer.writer.line({"seq": seq, "ms": round((time.monotonic() - began) * 1000, 1), "result": result})
        if cause:
            reason = f"omabox: {cause}".encode()[:LONGEST_REASON].decode(errors="ignore")
            await client.close(CloseCode.GOING_AWAY, reason)

    async def _relay_while_allowed(self, client: ServerConnection) -> str | None:
        """Return why the client was cut off, or None if it left."""
        try:
            # Control may have changed since the handshake.
            self._control.check(CONNECTION, CLIENT)
            await unless(self._turned_off, self._control.unless_halted(self._guarded(client), CONNECTION, CLIENT))
        except OmaboxError as error:
            return str(error)
        except Interrupted:
            return "the address was turned off"
        except ChannelClosed:
            return "the box has ended"
        return None

    async def _guarded(self, client: ServerConnection) -> None:
        await self._control.guarded(self._relay(client), CONNECTION, CLIENT)

    async def _relay(self, client: ServerConnection) -> None:
        async def pass_to_client(_: int, message: bytes) -> None:
            await client.send(message, text=True)

        with await relays.dial(self._link, CONNECTION) as channel, contextlib.suppress(ConnectionClosed):
            passing = asyncio.ensure_future(self._pass_to_box(client, channel))
            try:
                await outcome(channel, CONNECTION, relay=pass_to_client)
            finally:
                passing.cancel()

    async def _pass_to_box(self, client: ServerConnection, channel: Channel) -> None:
        with contextlib.suppress(ChannelClosed):
            with contextlib.suppress(ConnectionClosed):
                while True:
                    message = await client.recv(decode=False)
                    # A command counts as use of the box. A connection that only stays open does not.
                    with self._idle.busy():
                        await channel.send(Kind.DATA, message)
            await channel.send(Kind.END)
