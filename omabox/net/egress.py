"""The host's side of an isolated network: it decides what may be reached, and connects."""

import asyncio
import contextlib
import ipaddress
import socket
from pathlib import Path
from typing import Any

from omabox.actions.base import Action, Caller, Done
from omabox.actions.network import Connect
from omabox.errors import OmaboxError, Refused
from omabox.link import relays
from omabox.link.channels import Channel
from omabox.net import allow_list


class Egress:
    def __init__(self, allowed: list[str], denied: list[str], allow_command: str) -> None:
        """`allowed` may grow later. Hints suggest `allow_command`, followed by the target that was refused."""
        self._allowed, self._denied, self._allow_command = allowed, denied, allow_command

    async def perform(self, action: Action[Any], caller: Caller, channel: Channel) -> Done:
        """Carry out a Connect, which is the only action that a box or a sandbox may ask of the host."""
        if not isinstance(action, Connect):
            raise Refused(f"a box may not ask for {action.action_name}", hint="")
        addresses = await self._addresses(action.host and action.host.lower().removesuffix("."), action.port)
        try:
            connection = await relays.connect_to(addresses, action.port)
        except OSError as error:
            cause = "it timed out" if isinstance(error, TimeoutError) else "nothing answers there"
            raise OmaboxError(
                f"cannot reach {action.host or 'localhost'}:{action.port}: {cause}",
                hint="check that the server is running",
            ) from None
        return await relays.serve_connection(connection, channel)

    async def _addresses(self, host: str | None, port: int) -> list[str]:
        allowed = self._allowed
        port_is_allowed = port in allow_list.ports_of(allowed)
        if port_is_allowed and host in (None, "localhost", *relays.LOOPBACKS):
            return list(relays.LOOPBACKS)
        if host and allow_list.allows(self._denied, host, port):
            raise Refused(f"{host}:{port} is denied", hint="see deniedDomains in sandbox.json")
        if not host or not allow_list.allows(allowed, host, port):
            raise Refused(
                f"{host or 'localhost'}:{port} is not allowed", hint=f"use `{self._allow_command} {host or port}`"
            )
        if f".{host}".endswith(".localhost"):
            return list(relays.LOOPBACKS)
        try:
            found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise OmaboxError(f"cannot find {host}", hint="check the name") from None
        addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        if _in_hosts_file(host):
            return addresses
        # Whoever runs a domain could point it at this machine, or at a cloud's metadata service.
        safe = [address for address in addresses if not _is_local(address) or allow_list.allows(allowed, address, port)]
        if not safe:
            raise Refused(
                f"{host} leads to {addresses[0]}, which is local", hint="allow that address too if you mean it"
            )
        return safe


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
