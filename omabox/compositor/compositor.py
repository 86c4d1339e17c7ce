"""A running Hyprland, with the server's connections and devices."""

import socket
from dataclasses import dataclass, field
from pathlib import Path

from omabox.actions.plan import START_DEADLINE
from omabox.compositor.capture import Capture
from omabox.compositor.clipboard import Clipboard
from omabox.compositor.config import Config
from omabox.compositor.dialects import Dialect
from omabox.compositor.input_method import InputMethod
from omabox.compositor.ipc import Ipc
from omabox.compositor.keyboard import Keyboard
from omabox.compositor.pointer import Pointer
from omabox.compositor.resting import Resting
from omabox.compositor.scene import Scene, read_scene
from omabox.compositor.screens import Screen, list_screens, pick_screen
from omabox.compositor.wayland import Wayland
from omabox.compositor.window_fitter import WindowFitter
from omabox.compositor.workspaces import WorkspaceNumbers
from omabox.system.hyprland_replies import VERSION


@dataclass(frozen=True)
class Compositor:
    config: Config
    version: tuple[int, ...]
    wayland: Wayland
    ipc: Ipc
    capture: Capture
    resting: Resting
    keyboard: Keyboard
    pointer: Pointer
    input_method: InputMethod
    clipboard: Clipboard
    # The folder in which omabox's library publishes what it sees in Hyprland.
    published: Path
    fitter: WindowFitter
    workspace_numbers: WorkspaceNumbers = field(default_factory=WorkspaceNumbers)
    # The addresses of the windows that never came to rest after they opened, such as one with a spinner.
    restless_windows: set[str] = field(default_factory=set)

    @classmethod
    async def attach(cls, connection: socket.socket, instances: Path, frames: Path, config: Config) -> "Compositor":
        wayland = Wayland(connection)
        # Hyprland answers once its event loop runs, by when its other sockets exist.
        await wayland.connect(START_DEADLINE)
        ipc = Ipc(next(instances.glob("*/.socket.sock")).parent)
        await ipc.listen()
        version = (await ipc.query(VERSION)).numbers
        capture = Capture(frames, version)
        wayland.on_output_change = ipc.wake
        return cls(
            config,
            version,
            wayland,
            ipc,
            capture,
            Resting(frames, capture.published),
            Keyboard(wayland, ipc),
            Pointer(wayland, version),
            InputMethod(wayland),
            Clipboard(wayland),
            frames,
            WindowFitter(ipc, config.dialect),
        )

    @property
    def dialect(self) -> Dialect:
        return self.config.dialect

    async def apply(self, config_line: str) -> None:
        if config_line:
            await self.ipc.command(self.dialect.live(config_line))

    async def await_screens(self, without: str | None = None) -> list[Screen]:
        """Wait until the screens match the config. Hyprland answers `ok` well before they do."""
        planned = self.config.placed()

        async def as_planned() -> list[Screen] | None:
            screens = {screen.name: screen for screen in await list_screens(self.ipc)}
            done = all(name in screens and screens[name].plan == plan for name, plan in planned.items())
            return list(screens.values()) if done and without not in screens else None

        return await self.ipc.until(as_planned)

    async def screen(self, index: int) -> Screen:
        return pick_screen(await list_screens(self.ipc), index)

    async def scene(self) -> Scene:
        return await self.fitter.once_fitted(lambda: read_scene(self.ipc, self.workspace_numbers))
