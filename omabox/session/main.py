"""The server: process 1 of a box. Its stdin and stdout are the link, and the box ends when that does."""

import ctypes
import os

from omabox import lean
from omabox.session.confine import confine

M_ARENA_MAX = -8


def main() -> None:
    confine()
    lean.start()
    lean.without_tls()
    # Or each thread would keep a heap of its own, with room for a frame or two.
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    read_fd, write_fd = os.dup(0), os.dup(1)
    # Nothing that we or a child print may reach the link.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    import asyncio

    from omabox.session.server import Server

    asyncio.new_event_loop().run_until_complete(Server().serve(read_fd, write_fd))
    # The kernel ends every other process of the box with this one.
    os._exit(0)


main()
