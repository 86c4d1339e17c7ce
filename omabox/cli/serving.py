"""watch, serve and mcp."""

import os
import secrets
from typing import Annotated

import typer

from omabox.actions.base import Role
from omabox.cli.attached import Attached
from omabox.cli.framework import Json, command
from omabox.cli.options import Name, ScreenOption
from omabox.cli.output import Report, show
from omabox.errors import UsageError
from omabox.host.caller import require_person
from omabox.net import http_listener

PORT = 7707
SHORTEST_TOKEN = 16

Listen = Annotated[str, typer.Option(metavar="[HOST:]PORT", help="Where to listen. Default: on loopback.")]
Hosts = Annotated[
    list[str] | None, typer.Option("--allow-host", metavar="NAME", help="Also answer to this name, as behind a proxy.")
]


@command()
def watch(
    box: Attached,
    screen: ScreenOption = 0,
    control: Annotated[bool, typer.Option("--control", help="A separate link, which can take over.")] = False,
    listen: Listen = "",
    hosts: Hosts = None,
) -> Report:
    """Print a link to a live page of the box. It ends with the box."""
    link = box.watch(screen=screen, control=control, listen=listen, hosts=hosts or [])
    return Report({"url": link, "control": control}, link)


def _token(variable: str) -> str:
    token = os.environ.get(variable, "").strip() or secrets.token_urlsafe(24)
    if len(token) < SHORTEST_TOKEN or not token.isascii():
        raise UsageError(f"${variable} is too short, or not ASCII", hint=f"use {SHORTEST_TOKEN} characters or more")
    return token


@command()
def serve(
    _: Name,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = PORT,
    listen: Listen = "",
    hosts: Hosts = None,
    person: Annotated[bool, typer.Option("--person", help="Also make a token that may take over and release.")] = False,
    as_json: Json = False,
) -> Report:
    """Serve REST and MCP over HTTP until interrupted. Prints the address and the token, which $OMABOX_TOKEN sets."""
    address, told = http_listener.parse_listen(listen, port), {"token": _token("OMABOX_TOKEN")}
    tokens: dict[str, Role] = {told["token"]: "agent"}
    if person or address[0] not in http_listener.LOOPBACK_NAMES:
        require_person("a person's token" if person else "serving beyond this machine")
    if person:
        told["person_token"] = _token("OMABOX_PERSON_TOKEN")
        tokens.setdefault(told["person_token"], "person")
    listener = http_listener.listen(*address)
    from omabox.serve import rest

    told = {"url": http_listener.url_of(listener, hosts or [])} | told
    show(Report(told, "\n".join(f"{name} {value}" for name, value in told.items())), as_json)
    rest.serve(listener, tokens, [address[0], *(hosts or [])])
    raise typer.Exit


@command()
def mcp(name: Name) -> Report:
    """Be an MCP server on stdin and stdout. Its box starts on first use, and ends with the client."""
    from omabox.serve.mcp import on_stdio

    on_stdio(name)
    raise typer.Exit
