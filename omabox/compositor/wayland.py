"""A Wayland connection, driven by the event loop."""

import asyncio
import errno
import select
import socket
import time
from collections.abc import Callable
from typing import Any

from pywayland import ffi
from pywayland.client import Display
from pywayland.protocol.wayland import WlOutput, WlSeat
from pywayland.protocol_core import Interface

from omabox.compositor.ipc import ANSWER_DEADLINE, unreachable, unresponsive
from omabox.errors import OmaboxError
from omabox.system.deadlines import stretched

OUTPUT_VERSION = 4  # The first version in which an output sends its name.


def timestamp() -> int:
    return time.monotonic_ns() // 1_000_000 % 2**32


class Wayland:
    def __init__(self, connection: socket.socket, name: str = "this Hyprland") -> None:
        self._name = name
        self._loop = asyncio.get_running_loop()
        self._fd = connection.detach()
        self._display = Display(self._fd)
        self._display.connect()
        self.lost: asyncio.Future[None] = self._loop.create_future()
        # Called when an output changes, for which Hyprland's event socket has no event.
        self.on_output_change: Callable[[], None] = lambda: None
        self._globals: dict[str, int] = {}
        self._output_proxies: dict[int, Any] = {}
        self._output_names: dict[int, str] = {}
        self._registry: Any = self._display.get_registry()
        self._registry.dispatcher["global"] = self._add_global
        self._registry.dispatcher["global_remove"] = self._remove_global
        self._loop.add_reader(self._fd, self._read)

    async def connect(self, deadline: float, seat_version: int = 1) -> None:
        await self.roundtrip(deadline)
        self.seat = self.bind(WlSeat, seat_version)

    def offers(self, interface: type[Interface]) -> bool:
        return interface.name in self._globals

    def bind(self, interface: type[Interface], version: int | None = None) -> Any:
        if not self.offers(interface):
            raise OmaboxError(f"{self._name} lacks the protocol {interface.name}", hint="upgrade it")
        return self._registry.bind(self._globals[interface.name], interface, version or interface.version)

    async def output(self, name: str) -> Any:
        # A new output takes one round trip to be announced and another to tell its name.
        for _ in range(3):
            for number, known in self._output_names.items():
                if known == name:
                    return self._output_proxies[number]
            await self.roundtrip()
        raise OmaboxError(f"Hyprland has no output {name}", hint="see `omabox hyprctl monitors`")

    def flush(self) -> None:
        if self.lost.done():
            raise unreachable("it closed the Wayland socket")
        while self._display.flush() < 0 and ffi.errno == errno.EAGAIN:  # type: ignore[attr-defined]
            # Input goes in batches far smaller than the socket's buffer, so Hyprland has stopped.
            if not select.select([], [self._fd], [], stretched(1.0))[1]:
                raise unresponsive()

    async def roundtrip(self, deadline: float = ANSWER_DEADLINE) -> None:
        """Return once Hyprland has handled every request so far."""
        done = asyncio.Event()
        callback: Any = self._display.sync()
        callback.dispatcher["done"] = lambda *_: done.set()
        try:
            await self.wait(done, deadline)
        except TimeoutError:
            raise unresponsive() from None
        finally:
            callback._destroy()

    async def wait(self, event: asyncio.Event, deadline: float | None = ANSWER_DEADLINE) -> None:
        """Send what is queued and wait for a handler to set `event`. Raises TimeoutError."""
        self.flush()

        def wake(_: object) -> None:
            event.set()

        self.lost.add_done_callback(wake)
        try:
            async with asyncio.timeout(deadline):
                await event.wait()
        finally:
            self.lost.remove_done_callback(wake)
        self.flush()

    def give_up(self) -> None:
        """Treat the connection as lost, which ends every wait on it."""
        if not self.lost.done():
            self._loop.remove_reader(self._fd)
            self.lost.set_result(None)

    def close(self) -> None:
        """Free the connection and its objects. Closing it again does nothing."""
        if self._display.destroyed:
            return
        self.give_up()
        # `disconnect` would send each object's own destroy request, which not every one has.
        for child in list(self._display._children):
            child._destroy()  # type: ignore[union-attr]
        self._display.disconnect()

    def _read(self) -> None:
        try:
            self._display.read()
            self._display.dispatch(block=False)
            self._display.flush()
        except RuntimeError:
            self.give_up()

    def _add_global(self, registry: Any, number: int, interface: str, version: int) -> None:
        self._globals[interface] = number
        if interface == WlOutput.name and version >= OUTPUT_VERSION:
            output = self._output_proxies[number] = registry.bind(number, WlOutput, OUTPUT_VERSION)
            output.dispatcher["name"] = lambda _, name: self._output_names.update({number: name})
            output.dispatcher["done"] = lambda _: self.on_output_change()

    def _remove_global(self, registry: Any, number: int) -> None:
        self._output_names.pop(number, None)
        if output := self._output_proxies.pop(number, None):
            output.release()
