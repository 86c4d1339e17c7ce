"""Every route, as data. The server and its OpenAPI document both come from this."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, get_type_hints

import msgspec
from msgspec import Struct

import omabox
from omabox.actions.transfers import Transferred
from omabox.box.names import Name
from omabox.serve import boxes
from omabox.serve.operations import Operation, operations
from omabox.serve.up_requests import UpRequest

BINARY = {"schema": {"type": "string", "format": "binary"}}
STATUSES = {
    "UsageError": 400,
    "Unauthorized": 401,
    "Refused": 403,
    "NoSuchBox": 404,
    "NotFound": 404,
    "WrongMethod": 405,
    "TimedOut": 408,
    "BoxDied": 410,
    "TooLarge": 413,
    "PersonHasControl": 423,
    "InternalError": 500,
}
OTHER_FAILURE = 409


class ErrorDetails(Struct):
    kind: str
    problem: str
    hint: str
    detail: str
    exit_code: int


class ErrorBody(Struct):
    error: ErrorDetails


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    name: str
    summary: str
    # Each is a type, or a media type for raw bytes.
    request: Any
    result: Any
    # It is given the caller, and the request if there is one. The server itself handles a route with raw bytes.
    perform: Callable[..., Any] | None = None
    query: dict[str, Any] = field(default_factory=dict)


def _of_function(method: str, path: str, function: Callable[..., Any], request: Any = None) -> Route:
    summary = function.__doc__ or request.__doc__
    return Route(method, path, function.__name__, summary, request, get_type_hints(function)["return"], function)


def _on_its_box(operation: Operation, caller: boxes.RestCaller, request: object) -> object:
    return operation.perform(caller.box(), request)


@cache
def routes() -> list[Route]:
    box, octets, path = "/boxes/{name}", "application/octet-stream", {"path": str}
    return [
        _of_function("GET", "/boxes", boxes.list_boxes),
        _of_function("POST", "/boxes", boxes.up, UpRequest),
        _of_function("GET", box, boxes.describe),
        _of_function("DELETE", box, boxes.down),
        _of_function("GET", f"{box}/trace", boxes.trace),
        _of_function("GET", f"{box}/trace/pytest", boxes.trace_as_pytest),
        _of_function("POST", f"{box}/fork", boxes.fork, boxes.ForkRequest),
        _of_function("GET", "/saves", boxes.list_saves),
        _of_function("DELETE", "/saves/{name}", boxes.remove_save),
        Route("PUT", f"{box}/file", "upload", "Stream a file in.", octets, Transferred, query=path),
        Route("GET", f"{box}/file", "download", "Stream a file out.", None, octets, query=path),
        Route("GET", f"{box}/screen.png", "picture", "A screenshot of the first screen.", None, "image/png"),
        Route("GET", "/videos/{name}", "video", "A finished video, by its file's name.", None, "video/mp4"),
        *(
            Route("POST", f"{box}/{name}", name, each.summary, each.request, each.result, partial(_on_its_box, each))
            for name, each in operations().items()
        ),
    ]


def openapi() -> dict[str, Any]:
    kinds = [kind for route in routes() for kind in (route.request, route.result) if kind and not isinstance(kind, str)]
    kinds += [ErrorBody, Name]
    schemas, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(kinds, schemas, strict=True))

    def content(kind: Any) -> dict[str, Any]:
        if isinstance(kind, str):
            return {"content": {kind: BINARY}}
        return {"content": {"application/json": {"schema": schema_of[kind]}}}

    paths: dict[str, dict[str, Any]] = {}
    for route in routes():
        parameters = [
            {"name": name, "in": "query", "required": True, "schema": {"type": "string"}} for name in route.query
        ]
        if "{name}" in route.path:
            parameters.insert(0, {"name": "name", "in": "path", "required": True, "schema": schema_of[Name]})
        paths.setdefault(route.path, {})[route.method.lower()] = {
            "operationId": route.name,
            "summary": route.summary,
            "parameters": parameters,
            **({"requestBody": content(route.request)} if route.request else {}),
            "responses": {
                "200": {"description": "Done.", **content(route.result)},
                "4XX": {"description": "Failed or refused.", **content(ErrorBody)},
            },
        }
    return {
        "openapi": "3.1.0",
        "info": {"title": "omabox", "version": omabox.__version__},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }
