"""The command sandbox's proxy: the same two halves as an isolated box has, joined in one process."""

import asyncio
import socket
from collections.abc import Callable
from functools import cache, partial

from omabox.link.calls import answer
from omabox.link.channels import Link
from omabox.net.egress import Egress
from omabox.net.proxy import Fence


def serve(listeners: dict[int, int], allow: list[str], deny: list[str], notify: Callable[[str], None]) -> None:
    """Serve these listening descriptors, keyed by port, until the process ends."""
    notify_once = cache(notify)

    async def main() -> None:
        egress = Egress(allow, deny, "omabox guard run --allow-domain")
        inner, outer = (end.detach() for end in socket.socketpair())
        serve_call = partial(answer, perform=egress.perform)
        outside = Link(outer, outer, serve_call, first_channel=1)
        fence = Fence(Link(inner, inner, serve_call), lambda error: notify_once(f"in the sandbox: {error}"))
        for port, descriptor in listeners.items():
            listener = socket.socket(fileno=descriptor)
            listener.setblocking(False)
            fence.serve(port, [listener])
        await outside.ended

    asyncio.run(main())
