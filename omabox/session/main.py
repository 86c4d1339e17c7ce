"""The server: process 1 of a box. Its stdin and stdout are the link, and the box ends when that does."""

import ctypes
import os

from omabox.session.confine import confine
from omabox.system import gc_tuning

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
KEPT_FOR_FRAMES = 32 * 1024 * 1024


def main() -> None:
    confine()
    gc_tuning.start()
    gc_tuning.without_tls()
    libc = ctypes.CDLL(None)
    # Otherwise each thread would keep its own malloc arena, with room for a frame or two.
    libc.mallopt(M_ARENA_MAX, 1)
    # Keep freed memory: faulting in a frame's pages again would double the time of a screenshot.
    libc.mallopt(M_TRIM_THRESHOLD, KEPT_FOR_FRAMES)
    libc.mallopt(M_MMAP_THRESHOLD, KEPT_FOR_FRAMES)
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
