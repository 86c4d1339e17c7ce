"""What the window and the clipboard copy share: a detached start, and a connection to the user's compositor."""

import asyncio
import os
import socket
from collections.abc import Awaitable, Callable

from omabox.box import registry
from omabox.box.registry import Record
from omabox.compositor.wayland import Wayland
from omabox.errors import OmaboxError
from omabox.host.detach import Outcome, Starter
from omabox.host.window import WindowRequest
from omabox.link.channels import ChannelClosed
from omabox.system.deadlines import stretched

CONNECT_DEADLINE = stretched(15.0)
SEAT_VERSION = 5  # The first version that reports a wheel's notches.

Work = Callable[[WindowRequest, Record, Wayland, Callable[[Outcome], None]], Awaitable[None]]


def run(work: Work) -> None:
    starter = Starter(WindowRequest)

    async def main() -> None:
        record = registry.running(starter.request.box)
        os.dup2(os.open(record.log, os.O_WRONLY | os.O_APPEND), 2)
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(starter.request.display)
        wayland = Wayland(connection, "your compositor")
        await wayland.connect(CONNECT_DEADLINE, SEAT_VERSION)
        await work(starter.request, record, wayland, starter.report)

    try:
        asyncio.new_event_loop().run_until_complete(main())
    except ChannelClosed:
        starter.report_failure(OmaboxError("the box went down", hint="see `omabox ls`"))
    except Exception as error:
        starter.report_failure(error)
