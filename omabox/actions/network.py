"""Connections into and out of an isolated box. Each connection is a call, and its bytes stream on that."""

from typing import Annotated

from msgspec import Meta

from omabox.actions.base import Action, Done, Effect, Names
from omabox.actions.fields import Argument
from omabox.actions.reports import Report

Port = Annotated[int, Meta(ge=1, le=65535)]

# The proxy's port in the box. Apps are unlikely to want it, and the kernel hands out no port so low.
PROXY_PORT = 31280
_PROXIES = dict.fromkeys(["http_proxy", "https_proxy"], f"http://127.0.0.1:{PROXY_PORT}")
_PROXIES["no_proxy"] = "localhost,127.0.0.1,::1"
PROXY_ENV = _PROXIES | {name.upper(): value for name, value in _PROXIES.items()} | {"NODE_USE_ENV_PROXY": "1"}


class Allow(Action[list[str]]):
    """Let an isolated box reach more."""

    names = Names(cli="net allow", python="allow", mcp="box allow")
    effect = Effect.CHANGE

    targets: Annotated[list[str], Argument("Ports of the host's loopback, or domains.", "PORT|DOMAIN")]

    def report(self, result: list[str]) -> Report:
        return Report({"allow": result})


class Listen(Action[Done]):
    """Pass connections to these ports of the box's loopback on to the keeper."""

    effect = Effect.INTERNAL

    ports: list[Port]


class Connect(Action[Done]):
    """Connect to a port on the other side: of its loopback, or of `host`. STARTED says that it worked."""

    effect = Effect.INTERNAL

    port: Port
    host: Annotated[str, Meta(max_length=255)] | None = None

    def deadline(self) -> None:
        return None
