"""The keeper's side of a box's network: its allow-list and its published ports."""

import socket
from functools import partial

from omabox.actions.network import Connect, Listen
from omabox.errors import OmaboxError
from omabox.link import relays
from omabox.link.calls import call
from omabox.link.channels import Link
from omabox.net import allow_list
from omabox.net.egress import Egress


class Gateway:
    def __init__(self, net: str, allow: list[str], deny: list[str], publish: list[str]) -> None:
        """Bind the published ports, so that one in use fails before the box starts. `allow` grows in place."""
        self._net, self._allowed, self._publish = net, allow, publish
        self.egress = Egress(allow, deny, "omabox net allow")
        self._acceptor = relays.Acceptor()
        self._published: list[tuple[list[socket.socket], int]] = []
        for pair in publish:
            outer, inner = map(int, pair.split(":"))
            try:
                # On the host's network, a box's port is already the host's port of that number.
                if net != "host" or outer != inner:
                    self._published.append((relays.listen_on_loopback(outer), inner))
            except OSError as error:
                raise OmaboxError(
                    f"cannot publish on port {outer}: {error.strerror}", hint="choose another port"
                ) from None

    def open(self, link: Link) -> None:
        for listeners, port in self._published:
            self._acceptor.add(listeners, partial(_forward_to_box, link, port))

    async def allow(self, link: Link, targets: list[str]) -> list[str]:
        if self._net != "isolated":
            raise OmaboxError("this box is not isolated", hint="start one with --net isolated")
        new = [target for target in allow_list.parse_targets(targets) if target not in self._allowed]
        allow_list.check_no_loop(new, self._publish)
        await call(link, Listen(allow_list.ports_of(new)))
        self._allowed += new
        return self._allowed


async def _forward_to_box(link: Link, port: int, connection: socket.socket) -> None:
    await relays.carry(connection, await relays.dial(link, Connect(port)))
