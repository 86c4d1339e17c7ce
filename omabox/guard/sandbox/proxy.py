"""The command sandbox's way out: the same two halves as an isolated box has, joined in one process."""

import asyncio
import socket
from collections.abc import Callable
from functools import cache, partial

from omabox.actions.calls import answer
from omabox.actions.link import Link
from omabox.box.bounds import NetworkRules
from omabox.box.egress import Egress
from omabox.fence import Fence


def serve(listeners: dict[int, int], rules: NetworkRules, notify: Callable[[str], None]) -> None:
    """Serves these descriptors, by port, until the process ends."""
    once = cache(notify)

    async def main() -> None:
        egress = Egress(rules.allow, rules.deny, "guard run --allow-domain")
        inner, outer = (end.detach() for end in socket.socketpair())
        serve_call = partial(answer, perform=egress.perform)
        outside = Link(outer, outer, serve_call, first_channel=1)
        fence = Fence(Link(inner, inner, serve_call), lambda error: once(f"in the sandbox: {error}"))
        for port, descriptor in listeners.items():
            (listener := socket.socket(fileno=descriptor)).setblocking(False)
            fence.serve(port, [listener])
        await outside.ended

    asyncio.run(main())
