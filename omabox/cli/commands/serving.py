"""watch, serve and mcp."""

from collections.abc import Sequence
from typing import Annotated
from urllib.parse import urlsplit

import typer
from msgspec import Meta

from omabox.actions.fields import Option
from omabox.actions.meanings import ScreenOption
from omabox.actions.reports import Report
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.grammar.reach import WITHIN_A_BOX, Reach
from omabox.grammar.rendering import render
from omabox.host.printing import note
from omabox.host.time_limits import ending_as_by_ctrl_c
from omabox.net import http_listener, public_url
from omabox.serve.tokens import make_tokens

PORT = 7707
TAKES_ORDERS = Reach("takes orders that are not judged")

Listen = Annotated[str, Option("Where to listen. Default: on loopback.", metavar="[HOST:]PORT")]
Hosts = Annotated[Sequence[str], Option("Also answer to this name, as behind a proxy.", "--allow-host", metavar="NAME")]


@command("watch", WITHIN_A_BOX)
def watch(
    call: Invocation,
    screen: ScreenOption = 0,
    control: Annotated[bool, Option("A separate link, which can take over.")] = False,
    listen: Listen = "",
    hosts: Hosts = (),
    url: Annotated[str, Option("Print the link with this address, as of a proxy.", metavar="URL")] = "",
    qr: Annotated[bool, Option("Also print the link as a QR code.")] = False,
) -> Report:
    """Print a link to a live page of the box. It ends with the box."""
    if url:
        hosts = [*hosts, public_url.host_of(url)]
    link = call.box.watch(screen=screen, control=control, listen=listen, hosts=hosts)
    if url:
        local = urlsplit(link)
        link = public_url.filled_in(url, local.port or 80) + link.removeprefix(f"http://{local.netloc}")
    if not qr:
        return Report({"url": link, "control": control}, link)
    from omabox.text import qr_codes

    if urlsplit(link).hostname in http_listener.LOOPBACK_NAMES:
        note("this link is on loopback, which a phone cannot reach; see --listen and --url")
    code = qr_codes.for_terminal(link)
    return Report({"url": link, "control": control, "qr": code}, f"{code}\n{link}")


@command("serve", TAKES_ORDERS)
def serve(
    call: Invocation,
    port: Annotated[int, Meta(ge=0, le=65535), Option("The port; 0 takes a free one.")] = PORT,
    listen: Listen = "",
    hosts: Hosts = (),
    person: Annotated[bool, Option("Also make a token that may take over and release.")] = False,
) -> Report:
    """Serve REST and MCP over HTTP until interrupted. Prints the address and the token, which $OMABOX_TOKEN sets."""
    host, port = http_listener.parse_listen(listen, port)
    tokens = make_tokens(host, for_a_person=person)
    listener = http_listener.listen(host, port)
    from omabox.serve import rest

    facts = {"url": http_listener.url_of(listener, list(hosts)), "token": tokens.agent}
    if tokens.person:
        facts["person_token"] = tokens.person
    text = "\n".join(f"{name} {value}" for name, value in facts.items())
    render(Report(facts, text), as_json=call.as_json).deliver()
    with ending_as_by_ctrl_c():
        rest.serve(listener, tokens.roles(), [host, *hosts])
    raise typer.Exit


@command("mcp", TAKES_ORDERS)
def mcp(call: Invocation) -> Report:
    """Be an MCP server on stdin and stdout. Its box starts on first use, and ends with the client."""
    from omabox.serve.mcp import on_stdio

    on_stdio(call.box_name)
    raise typer.Exit
