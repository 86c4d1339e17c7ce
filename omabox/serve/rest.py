"""The HTTP server, which carries out the routes."""

import codecs
import contextlib
import io
import json
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from functools import partial
from typing import Any, BinaryIO, cast

import anyio
import msgspec
import uvicorn
from anyio import from_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route as Endpoint
from starlette.types import ASGIApp, Receive, Scope, Send

from omabox.actions.base import Role
from omabox.api import transfers
from omabox.errors import OmaboxError, UsageError
from omabox.serve import mcp
from omabox.serve.admission import with_admission
from omabox.serve.boxes import RestCaller
from omabox.serve.responses import NotFound, TooLarge, WrongMethod, error_response, json_response
from omabox.serve.routes import Route, openapi, routes
from omabox.serve.threads import in_thread
from omabox.system import folders

LARGEST_DOCUMENT = 16 * 1024**2
LARGEST_UPLOAD = 16 * 1024**3
MOST_NOTES, LONGEST_NOTES = 8, 3500


async def _pieces(request: Request, limit: int) -> AsyncIterator[bytes]:
    too_large = TooLarge(
        f"the request is over the limit of {limit >> 20} MiB", hint="send less, or stream it as a file"
    )
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        async for piece in request.stream():
            limit -= len(piece)
            if limit < 0:
                raise too_large
            yield piece
    except ClientDisconnect:
        raise OmaboxError("the request was cut off", hint="send it again") from None


async def _while_connected(request: Request, work: Callable[[], object]) -> object:
    async def cancel_when_gone() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        group.cancel_scope.cancel()

    result: object = OmaboxError("the caller has left", hint="call again")
    async with anyio.create_task_group() as group:
        group.start_soon(cancel_when_gone)
        try:
            result = await in_thread(work)
        except OmaboxError as error:
            result = error
        group.cancel_scope.cancel()
    if isinstance(result, OmaboxError):
        raise result
    return result


async def _by_document(route: Route, request: Request, caller: RestCaller) -> Response:
    assert route.perform
    body = b"".join([piece async for piece in _pieces(request, LARGEST_DOCUMENT)])
    document = body.removeprefix(codecs.BOM_UTF8).strip() or b"{}"
    arguments = []
    if route.request:
        try:
            arguments.append(msgspec.json.decode(document, type=route.request))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UsageError(f"bad request for {route.name}: {error}", hint="see /openapi.json") from None
    return json_response(await _while_connected(request, partial(route.perform, caller, *arguments)))


def _path_in(request: Request) -> str:
    path = request.query_params.get("path")
    if not path:
        raise UsageError("no file is named", hint="add ?path=FILE")
    return path


class Upload(io.RawIOBase):
    """A request's body, for a thread to read."""

    def __init__(self, request: Request) -> None:
        self._pieces, self._rest = _pieces(request, LARGEST_UPLOAD), b""

    async def _next(self) -> bytes:
        return await anext(self._pieces, b"")

    def read(self, size: int = -1) -> bytes:
        self._rest = self._rest or from_thread.run(self._next)
        piece, self._rest = self._rest[:size], self._rest[size:]
        return piece


async def _upload(route: Route, request: Request, caller: RestCaller) -> Response:
    path = _path_in(request)
    return json_response(await in_thread(lambda: caller.box().put(cast(BinaryIO, Upload(request)), path)))


async def _download(route: Route, request: Request, caller: RestCaller) -> ASGIApp:
    path = _path_in(request)

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        started = False

        async def write(piece: bytes, *, more: bool = True) -> None:
            nonlocal started
            if not started:
                started = True
                headers = [(b"content-type", route.result.encode())]
                if caller.notes:
                    headers.append((b"omabox-notes", _notes_header(caller.notes).encode()))
                await send({"type": "http.response.start", "status": 200, "headers": headers})
            await send({"type": "http.response.body", "body": piece, "more_body": more})

        try:
            await _while_connected(
                request, lambda: transfers.read(caller.box(), path, lambda piece: from_thread.run(write, piece))
            )
            await write(b"", more=False)
        except OmaboxError as error:
            # Once begun, a response that is left without its end tells the client that it is not whole.
            if not started:
                await error_response(error)(scope, receive, send)

    return respond


async def _picture(route: Route, request: Request, caller: RestCaller) -> Response:
    return Response(await in_thread(lambda: caller.box().shot().data), media_type=route.result)


async def _video(route: Route, request: Request, caller: RestCaller) -> Response:
    found = [path for path in (folders.state() / "videos").glob("*.mp4") if path.name == caller.name]
    if not found:
        raise NotFound(f"there is no video {caller.name!r}", hint="use the name that stop_recording gave")
    return FileResponse(found[0], media_type=route.result)


Responder = Callable[[Route, Request, RestCaller], Awaitable[ASGIApp]]
RAW: dict[str, Responder] = {"upload": _upload, "download": _download, "picture": _picture, "video": _video}


def _notes_header(notes: list[str]) -> str:
    """Return the notes as JSON. They are cut until that fits in the headers that clients and proxies take."""
    length = LONGEST_NOTES
    while len(header := json.dumps([note[:length] for note in notes[:MOST_NOTES]])) > LONGEST_NOTES:
        length //= 2
    return header


async def _respond(by_method: dict[str, Route], request: Request) -> ASGIApp:
    route = by_method["GET" if request.method == "HEAD" else request.method]
    caller = RestCaller(request.scope["role"], request.path_params.get("name", ""))
    try:
        response = await (_by_document if route.perform else RAW[route.name])(route, request, caller)
    except OmaboxError as error:
        response = error_response(error)
    if caller.notes and isinstance(response, Response):
        response.headers["Omabox-Notes"] = _notes_header(caller.notes)
    return response


async def _not_a_route(request: Request, error: Any) -> Response:
    kind = WrongMethod if error.status_code == 405 else NotFound
    return error_response(
        kind(f"there is no route {request.method} {request.url.path[:200]}", hint="see /openapi.json"), error.headers
    )


def _application() -> Starlette:
    by_path: dict[str, dict[str, Route]] = {}
    for route in routes():
        by_path.setdefault(route.path, {})[route.method] = route
    handle_mcp, lifespan = mcp.over_http(LARGEST_DOCUMENT)
    endpoints = [
        Endpoint("/openapi.json", lambda _: json_response(openapi())),
        Endpoint("/mcp", handle_mcp),
        *(Endpoint(path, partial(_respond, each), methods=list(each)) for path, each in by_path.items()),
    ]
    application = Starlette(routes=endpoints, exception_handlers={HTTPException: _not_a_route}, lifespan=lifespan)
    application.router.redirect_slashes = False
    return application


def serve(listener: socket.socket, tokens: Mapping[str, Role], hosts: Collection[str]) -> None:
    application = with_admission(_application(), tokens, hosts)
    config = uvicorn.Config(application, log_level="error", ws="none", timeout_graceful_shutdown=1, server_header=False)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
