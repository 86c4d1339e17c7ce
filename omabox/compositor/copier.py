"""Asking Hyprland to copy a screen or a window, over a Wayland connection that is used for nothing else.

Hyprland disconnects a client that asks for a screen or a window that has just gone, which no client can rule out.
This connection is then made anew, and the box's keyboard and pointer are not affected.
"""

import asyncio
import contextlib
import os
import socket
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from pywayland.protocol.wayland import WlShm

from omabox.compositor.frame import Frame
from omabox.compositor.ipc import unreachable
from omabox.compositor.protocols import Remote, ScreencopyManager, ToplevelManager
from omabox.compositor.wayland import Wayland
from omabox.errors import BoxDied
from omabox.system import box_paths, syscalls

WITHOUT_CURSOR = 0
IGNORE_DAMAGE = 1


class Order(NamedTuple):
    """The request that starts a copy, with the arguments that follow its buffer."""

    request: str
    options: tuple[int, ...] = ()


class Connection:
    def __init__(self, wayland: Wayland) -> None:
        self.wayland = wayland
        self.shm = wayland.bind(WlShm, 1)
        self.screencopy: Remote = wayland.bind(ScreencopyManager)
        self.toplevels: Remote = wayland.bind(ToplevelManager)
        self.copies_under_way = 0

    @classmethod
    async def open(cls) -> "Connection":
        with socket.socket(socket.AF_UNIX) as end:
            try:
                end.connect(f"{box_paths.RUNTIME_DIR}/{box_paths.WAYLAND_DISPLAY}")
            except OSError as error:
                raise unreachable(error.strerror) from None
            wayland = Wayland(end)
        try:
            await wayland.roundtrip()
        except BaseException:
            wayland.close()
            raise
        return cls(wayland)

    def close_if_lost(self) -> None:
        if self.wayland.lost.done() and not self.copies_under_way:
            self.wayland.close()


class Copier:
    """Each method returns None if the copy failed, and raises TimeoutError if Hyprland drew nothing in time."""

    def __init__(self) -> None:
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()

    async def screen(self, name: str, timeout: float | None, *, once_changed: bool = False) -> Frame | None:
        async def begin(connection: Connection) -> Remote:
            output = await connection.wayland.output(name)
            request: Remote = connection.screencopy.send("capture_output", WITHOUT_CURSOR, output)
            return request

        return await self._copy(begin, Order("copy_with_damage" if once_changed else "copy"), timeout)

    async def window(self, address: str, timeout: float) -> Frame | None:
        async def begin(connection: Connection) -> Remote:
            request: Remote = connection.toplevels.send("capture_toplevel", WITHOUT_CURSOR, int(address, 16) % 2**32)
            return request

        return await self._copy(begin, Order("copy", (IGNORE_DAMAGE,)), timeout)

    async def _connected(self) -> Connection:
        async with self._connecting:
            if self._connection and self._connection.wayland.lost.done():
                self._connection.close_if_lost()
                self._connection = None
            if not self._connection:
                self._connection = await Connection.open()
            return self._connection

    async def _copy(
        self, begin: Callable[[Connection], Awaitable[Remote]], order: Order, timeout: float | None
    ) -> Frame | None:
        connection = await self._connected()
        connection.copies_under_way += 1
        try:
            return await _fill(connection, await begin(connection), order, timeout)
        except BoxDied:
            # If Hyprland itself has gone, the next attempt cannot connect.
            return None
        finally:
            connection.copies_under_way -= 1
            connection.close_if_lost()


async def _fill(connection: Connection, request: Remote, order: Order, timeout: float | None) -> Frame | None:
    seen: dict[str, tuple[int, ...]] = {}
    ended = asyncio.Event()

    def note(name: str) -> Callable[..., None]:
        def handler(_: object, *values: int) -> None:
            seen[name] = values
            if name != "buffer":
                ended.set()

        return handler

    for name in ("buffer", "ready", "failed"):
        request.dispatcher[name] = note(name)
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(request.destroy)
        await connection.wayland.roundtrip()
        if not seen:
            # For a window that has closed, Hyprland makes no object, and would take our next request as an error.
            connection.wayland.give_up()
        if "failed" in seen or not seen:
            return None
        pixel_format, width, height, stride = seen["buffer"]
        memory = syscalls.memfd_create("omabox-capture")
        cleanup.callback(os.close, memory)
        os.ftruncate(memory, stride * height)
        pool = connection.shm.create_pool(memory, stride * height)
        buffer = pool.create_buffer(0, width, height, stride, pixel_format)
        pool.destroy()
        cleanup.callback(buffer.destroy)
        request.send(order.request, buffer, *order.options)
        await connection.wayland.wait(ended, timeout)
        if "failed" in seen:
            return None
        return Frame(os.pread(memory, stride * height, 0), width, height, stride, pixel_format)
