"""The server process behind one link from `omabox watch`. The link's token is the path of every request."""

import asyncio
import fcntl
import os
import secrets
from http import HTTPStatus

from websockets.asyncio.server import ServerConnection, broadcast, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from omabox.actions.base import Failure
from omabox.api.links import LinkRequest
from omabox.api.streams import connect
from omabox.box import registry
from omabox.errors import explained
from omabox.host.detach import Outcome, Starter
from omabox.net import http_listener
from omabox.watch.assets import page_and_policy
from omabox.watch.viewer import ENDED, Viewer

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


async def _serve(starter: Starter[LinkRequest]) -> None:
    link_request, token = starter.request, secrets.token_urlsafe(24)
    viewers: set[ServerConnection] = set()
    record = registry.running(link_request.box)
    os.dup2(os.open(record.log, os.O_WRONLY | os.O_APPEND), 2)
    keeper_link, listener = connect(record), http_listener.listen(*link_request.address)

    def check_request(_: ServerConnection, request: Request) -> Response | None:
        host, origin = (",".join(request.headers.get_all(name)) for name in ("Host", "Origin"))
        if objection := http_listener.objection(host, origin or None, [link_request.address[0], *link_request.hosts]):
            return _response(HTTPStatus.FORBIDDEN, f"omabox: {objection}; see --allow-host\n")
        given_token = request.path.partition("?")[0].strip("/")
        if not secrets.compare_digest(given_token.encode(errors="replace"), token.encode()):
            return _response(HTTPStatus.NOT_FOUND, "omabox: no such link; ask for one with `omabox watch`\n")
        if not request.headers.get_all("Upgrade"):
            html, policy = page_and_policy()
            return _response(HTTPStatus.OK, html, "text/html", policy)
        full = len(viewers) >= MAX_VIEWERS
        return _response(HTTPStatus.TOO_MANY_REQUESTS, "omabox: too many are watching\n") if full else None

    async def receive(page: ServerConnection) -> None:
        viewers.add(page)
        try:
            await Viewer(page, record, link_request).run()
        finally:
            viewers.remove(page)

    options = {"compression": None, "max_size": LARGEST_MESSAGE, "close_timeout": 1, "server_header": None}
    async with serve(receive, sock=listener, process_request=check_request, **options):  # type: ignore[arg-type]
        link = f"{http_listener.url_of(listener, link_request.hosts)}/{token}"
        draft = link_request.file().with_suffix(f".{os.getpid()}")
        file = os.open(draft, os.O_WRONLY | os.O_CREAT, 0o600)
        fcntl.flock(file, fcntl.LOCK_EX)
        os.write(file, link.encode())
        draft.replace(link_request.file())
        starter.report(Outcome(link))
        await keeper_link.ended
        broadcast(viewers, ENDED)


def main() -> None:
    starter = Starter(LinkRequest)
    try:
        asyncio.new_event_loop().run_until_complete(_serve(starter))
    except Exception as error:
        starter.report(Outcome(failure=Failure.of(explained(error))))
