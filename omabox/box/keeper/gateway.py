"""The keeper's side of a box's network: it decides what the box may reach, and listens on published ports."""

import asyncio
import contextlib
import ipaddress
import socket
from functools import partial
from pathlib import Path
from typing import Any

from omabox.actions import relay
from omabox.actions.base import Action, Caller, Done
from omabox.actions.calls import call
from omabox.actions.link import Channel, Link
from omabox.actions.network import Connect, Listen
from omabox.box import network
from omabox.box.spec import Spec
from omabox.errors import OmaboxError, Refused


class Gateway:
    def __init__(self, spec: Spec) -> None:
        """Takes the published ports, so that one in use fails before the box starts."""
        self._spec = spec
        self._acceptor = relay.Acceptor()
        self._published: list[tuple[list[socket.socket], int]] = []
        for pair in spec.publish:
            outer, inner = map(int, pair.split(":"))
            try:
                # On the host's network, a port is already its own.
                if spec.net == "isolated" or outer != inner:
                    self._published.append((relay.listen_on_loopback(outer), inner))
            except OSError as error:
                raise OmaboxError(f"cannot publish on port {outer}: {error.strerror}", hint="choose another") from None

    def open(self, link: Link) -> None:
        for listeners, port in self._published:
            self._acceptor.add(listeners, partial(_pass_in, link, port))

    async def allow(self, link: Link, targets: list[str]) -> list[str]:
        if self._spec.net != "isolated":
            raise OmaboxError("this box has the host's whole network", hint="start one with --net isolated")
        new = [target for target in network.parse_targets(targets) if target not in self._spec.allow]
        network.check_no_loop(new, self._spec.publish)
        await call(link, Listen(network.ports_of(new)))
        self._spec.allow += new
        return self._spec.allow

    async def perform(self, action: Action[Any], caller: Caller, channel: Channel) -> Done:
        """All that a box may ask of its host."""
        if not isinstance(action, Connect):
            raise Refused(f"a box may not ask for {action.action_name}", hint="there is no way to")
        addresses = await self._addresses(action.host and action.host.lower().removesuffix("."), action.port)
        try:
            connection = await relay.connect_to(addresses, action.port)
        except OSError as error:
            cause = "it timed out" if isinstance(error, TimeoutError) else "nothing answers there"
            raise OmaboxError(
                f"cannot reach {action.host or 'localhost'}:{action.port}: {cause}", hint="check that server"
            ) from None
        return await relay.serve_connection(connection, channel)

    async def _addresses(self, host: str | None, port: int) -> list[str]:
        allowed = self._spec.allow
        port_is_allowed = port in network.ports_of(allowed)
        if port_is_allowed and host in (None, "localhost", *relay.LOOPBACKS):
            return list(relay.LOOPBACKS)
        if not host or not network.allows(allowed, host, port):
            raise Refused(f"{host or 'localhost'}:{port} is not allowed", hint=f"use `omabox net allow {host or port}`")
        if f".{host}".endswith(".localhost"):
            return list(relay.LOOPBACKS)
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise OmaboxError(f"cannot find {host}", hint="check the name") from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if _in_hosts_file(host):
            return addresses
        # Whoever runs a domain could point it at this machine, or at a cloud's metadata service.
        safe = [address for address in addresses if not _is_local(address) or network.allows(allowed, address, port)]
        if not safe:
            raise Refused(
                f"{host} leads to {addresses[0]}, which is local", hint="allow that address too if you mean it"
            )
        return safe


async def _pass_in(link: Link, port: int, connection: socket.socket) -> None:
    await relay.carry(connection, await relay.dial(link, Connect(port)))


def _in_hosts_file(host: str) -> bool:
    with contextlib.suppress(OSError):
        lines = Path("/etc/hosts").read_text(errors="replace").lower().splitlines()
        return any(host in line.partition("#")[0].split()[1:] for line in lines)
    return False


def _is_local(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    if parsed.is_loopback or parsed.is_link_local or parsed.is_unspecified:
        return True
    # Only an address of this machine can be bound.
    with (
        contextlib.suppress(OSError),
        socket.socket(socket.AF_INET if parsed.version == 4 else socket.AF_INET6) as probe,
    ):
        probe.bind((str(parsed), 0))
        return True
    return False
