"""The server behind one link to the live page, and the process for `omabox watch`."""

import asyncio
import fcntl
import os
import secrets
import socket
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from omabox.api.links import LinkRequest
from omabox.api.streams import connect
from omabox.box import registry
from omabox.box.registry import Record
from omabox.host.detach import Outcome, Starter
from omabox.net import http_listener
from omabox.system.deadlines import stretched
from omabox.watch.assets import page_and_policy
from omabox.watch.viewer import BOX_IS_DOWN, LINK_HAS_ENDED, Viewer

MAX_VIEWERS = 32
LARGEST_MESSAGE = 128 * 1024


def _response(status: HTTPStatus, body: str, kind: str = "text/plain", policy: str = "") -> Response:
    headers = {
        "Content-Type": f"{kind}; charset=utf-8",
        "Content-Length": str(len(body.encode())),
        "Content-Security-Policy": f"default-src 'none'; frame-ancestors 'none'; {policy}",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-store",
        "Connection": "close",
    }
    return Response(status.value, status.phrase, Headers(headers), body.encode())


class LivePage:
    """Serves the page to requests whose path is the token."""

    def __init__(self, record: Record, link_request: LinkRequest) -> None:
        self._record, self._link_request = record, link_request
        self.token = secrets.token_urlsafe(24)
        self._viewers: set[ServerConnection] = set()
        self._keeper_link = connect(record)

    async def start(self, listener: socket.socket) -> None:
        self._server = await serve(
            self._receive,
            sock=listener,
            process_request=self._check_request,
            compression=None,
            max_size=LARGEST_MESSAGE,
            close_timeout=stretched(1.0),
            server_header=None,
        )

    async def serve_until_box_ends(self) -> None:
        async with self._server:
            await self._keeper_link.ended
            broadcast(self._viewers, BOX_IS_DOWN)

    async def close(self) -> None:
        """End a hand-over's link and its pages, and free its port."""
        now = registry.latest(self._record)
        is_up = now and now.info.state == "up"
        broadcast(self._viewers, LINK_HAS_ENDED if is_up else BOX_IS_DOWN)
        self._server.close()
        await self._server.wait_closed()

    def _check_request(self, _: ServerConnection, request: Request) -> Response | None:
        host, origin = (",".join(request.headers.get_all(name)) for name in ("Host", "Origin"))
        allowed = [self._link_request.address[0], *self._link_request.hosts]
        if objection := http_listener.objection(host, origin or None, allowed):
            return _response(HTTPStatus.FORBIDDEN, f"omabox: {objection}; see --allow-host\n")
        if not http_listener.path_is_token(request.path, self.token):
            return _response(HTTPStatus.NOT_FOUND, "omabox: no such link; ask for one with `omabox watch`\n")
        if not request.headers.get_all("Upgrade"):
            html, policy = page_and_policy()
            return _response(HTTPStatus.OK, html, "text/html", policy)
        full = len(self._viewers) >= MAX_VIEWERS
        return _response(HTTPStatus.TOO_MANY_REQUESTS, "omabox: too many are watching\n") if full else None

    async def _receive(self, page: ServerConnection) -> None:
        self._viewers.add(page)
        try:
            await Viewer(page, self._record, self._link_request).run()
        finally:
            self._viewers.remove(page)


async def _serve(starter: Starter[LinkRequest]) -> None:
    link_request = starter.request
    record = registry.running(link_request.box)
    os.dup2(os.open(record.log, os.O_WRONLY | os.O_APPEND), 2)
    page, listener = LivePage(record, link_request), http_listener.listen(*link_request.address)
    await page.start(listener)
    link = f"{http_listener.url_of(listener, link_request.hosts)}/{page.token}"
    draft = link_request.file().with_suffix(f".{os.getpid()}")
    file = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600)
    fcntl.flock(file, fcntl.LOCK_EX)
    os.write(file, link.encode())
    draft.replace(link_request.file())
    starter.report(Outcome(link))
    await page.serve_until_box_ends()


def main() -> None:
    starter = Starter(LinkRequest)
    try:
        asyncio.new_event_loop().run_until_complete(_serve(starter))
    except Exception as error:
        starter.report_failure(error)
