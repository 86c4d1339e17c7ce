"""The ways through an isolated box's fence. Each connection is a call, and its bytes stream on that."""

from typing import Annotated, ClassVar

from msgspec import Meta

from omabox.actions.base import Action, Done

Port = Annotated[int, Meta(ge=1, le=65535)]

# In the box. Apps are unlikely to want it, and the kernel hands out no port so low.
PROXY_PORT = 31280
_PROXIES = dict.fromkeys(["http_proxy", "https_proxy"], f"http://127.0.0.1:{PROXY_PORT}")
_PROXIES["no_proxy"] = "localhost,127.0.0.1,::1"
PROXY_ENV = _PROXIES | {name.upper(): value for name, value in _PROXIES.items()} | {"NODE_USE_ENV_PROXY": "1"}


class Allow(Action[list[str]]):
    """Let an isolated box reach more ports of the host's loopback, or domains. Returns all that it may reach."""

    replays: ClassVar[bool] = True
    targets: list[str]


class Listen(Action[Done]):
    """Pass connections to these ports of the box's loopback on to the keeper."""

    internal: ClassVar[bool] = True

    ports: list[Port]


class Connect(Action[Done]):
    """Connect to a port on the other side: of its loopback, or of `host`. STARTED says that it worked."""

    internal: ClassVar[bool] = True

    port: Port
    host: Annotated[str, Meta(max_length=255)] | None = None

    def deadline(self) -> None:
        return None
