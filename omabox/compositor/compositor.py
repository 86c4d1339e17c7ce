"""A running Hyprland, with the server's connections and devices."""

import socket
from dataclasses import dataclass
from pathlib import Path

from omabox.actions.plan import START_DEADLINE
from omabox.compositor.capture import Capture
from omabox.compositor.input_method import InputMethod
from omabox.compositor.ipc import Ipc
from omabox.compositor.keyboard import Keyboard
from omabox.compositor.pointer import Pointer
from omabox.compositor.scene import Scene, read_scene
from omabox.compositor.screens import Screen, list_screens, pick_screen
from omabox.compositor.wayland import Wayland


@dataclass(frozen=True)
class Compositor:
    wayland: Wayland
    ipc: Ipc
    capture: Capture
    keyboard: Keyboard
    pointer: Pointer
    input_method: InputMethod

    @classmethod
    async def attach(cls, connection: socket.socket, instances: Path, frames: Path) -> "Compositor":
        wayland = Wayland(connection)
        # Hyprland answers once its event loop runs, by when its other sockets exist.
        await wayland.connect(START_DEADLINE)
        ipc = Ipc(next(instances.glob("*/.socket.sock")).parent)
        await ipc.listen()
        capture = Capture(wayland, frames)
        return cls(wayland, ipc, capture, Keyboard(wayland, ipc), Pointer(wayland), InputMethod(wayland))

    async def screen(self, index: int) -> Screen:
        return pick_screen(await list_screens(self.ipc), index)

    async def scene(self) -> Scene:
        return await read_scene(self.ipc)
