"""The server: process 1 of a box. Its stdin and stdout are the link, and the box ends when that does."""

import asyncio
import ctypes
import os

from omabox.session.confine import confine
from omabox.session.server import Server

M_ARENA_MAX = -8


def main() -> None:
    confine()
    # Or each thread would keep a heap of its own, with room for a frame or two.
    ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    read_fd, write_fd = os.dup(0), os.dup(1)
    # Nothing that we or a child print may reach the link.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    asyncio.new_event_loop().run_until_complete(Server().serve(read_fd, write_fd))
    # The kernel ends every other process of the box with this one.
    os._exit(0)


main()
