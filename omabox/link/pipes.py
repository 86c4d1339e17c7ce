"""Waiting on plain descriptors from asyncio."""

import asyncio
import contextlib
import fcntl
import os
import select
import sys
import termios

from omabox.link.waiting import first_of

CHUNK = 256 * 1024


async def readable(descriptor: int, *others: asyncio.Future[int]) -> None:
    """Return when `descriptor` can be read, or one of `others` is done."""
    loop = asyncio.get_running_loop()
    ready = loop.create_future()
    loop.add_reader(descriptor, lambda: None if ready.done() else ready.set_result(None))
    try:
        await first_of(ready, *others)
    finally:
        loop.remove_reader(descriptor)


async def read_to_end(descriptor: int) -> bytes:
    received = b""
    while True:
        await readable(descriptor)
        if not (piece := os.read(descriptor, CHUNK)):
            return received
        received += piece


async def write_all(descriptor: int, data: bytes) -> None:
    loop = asyncio.get_running_loop()
    rest = memoryview(data)
    while True:
        with contextlib.suppress(BlockingIOError):
            rest = rest[os.write(descriptor, rest) :]
        if not rest:
            return
        writable = asyncio.Event()
        loop.add_writer(descriptor, writable.set)
        try:
            await writable.wait()
        finally:
            loop.remove_writer(descriptor)


def read_waiting(descriptor: int) -> bytes:
    """Read what is in a pipe now, without waiting for more."""
    waiting = int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)
    return os.read(descriptor, waiting) if waiting else b""


def has_writers(descriptor: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, 0)
    return not poll.poll(0)
