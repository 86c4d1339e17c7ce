"""The keeper's side of a box's network: its allow-list and its published ports."""

import socket
from functools import partial

from omabox.actions import relay
from omabox.actions.calls import call
from omabox.actions.link import Link
from omabox.actions.network import Connect, Listen
from omabox.box import network
from omabox.box.egress import Egress
from omabox.box.spec import Spec
from omabox.errors import OmaboxError


class Gateway:
    def __init__(self, spec: Spec) -> None:
        """Takes the published ports, so that one in use fails before the box starts."""
        self._spec = spec
        self.egress = Egress(spec.allow, spec.deny, "omabox net allow")
        self._acceptor = relay.Acceptor()
        self._published: list[tuple[list[socket.socket], int]] = []
        for pair in spec.publish:
            outer, inner = map(int, pair.split(":"))
            try:
                # On the host's network, a port is already its own.
                if spec.net != "host" or outer != inner:
                    self._published.append((relay.listen_on_loopback(outer), inner))
            except OSError as error:
                raise OmaboxError(f"cannot publish on port {outer}: {error.strerror}", hint="choose another") from None

    def open(self, link: Link) -> None:
        for listeners, port in self._published:
            self._acceptor.add(listeners, partial(_pass_in, link, port))

    async def allow(self, link: Link, targets: list[str]) -> list[str]:
        if self._spec.net != "isolated":
            raise OmaboxError("this box is not isolated", hint="start one with --net isolated")
        new = [target for target in network.parse_targets(targets) if target not in self._spec.allow]
        network.check_no_loop(new, self._spec.publish)
        await call(link, Listen(network.ports_of(new)))
        self._spec.allow += new
        return self._spec.allow


async def _pass_in(link: Link, port: int, connection: socket.socket) -> None:
    await relay.carry(connection, await relay.dial(link, Connect(port)))
