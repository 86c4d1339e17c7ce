"""The window itself: a dark backdrop, the box's picture scaled by the compositor, and an arrow for its pointer."""

import asyncio
import mmap
import os
from typing import Any

from pywayland.protocol.fractional_scale_v1 import WpFractionalScaleManagerV1
from pywayland.protocol.viewporter import WpViewporter
from pywayland.protocol.wayland import WlCompositor, WlShm, WlSubcompositor
from pywayland.protocol.xdg_shell import XdgWmBase

from omabox.actions.values import SCALE_STEPS, Region
from omabox.box.live_picture import Picture
from omabox.compositor.wayland import Wayland
from omabox.system import syscalls

ARGB, XRGB = 0, 1
BACKDROP = bytes((0x12, 0x0D, 0x0C, 0xFF))
FIRST_SIZE = (1280, 720)
ARROW_OUTLINE = [(2, 2), (2, 66), (18, 52), (29, 77), (40, 72), (29, 48), (50, 48)]
ARROW_PIXELS, ARROW_SIZE = (56, 80), (14, 20)


class Buffer:
    def __init__(self, shm: Any, width: int, height: int, stride: int, pixel_format: int = XRGB) -> None:
        self.shape = width, height, stride
        self.busy = False
        with open(syscalls.memfd_create("omabox-window"), "rb") as file:
            os.ftruncate(file.fileno(), stride * height)
            self._memory = mmap.mmap(file.fileno(), stride * height)
            pool = shm.create_pool(file.fileno(), stride * height)
        self._proxy = pool.create_buffer(0, width, height, stride, pixel_format)
        self._proxy.dispatcher["release"] = lambda _: setattr(self, "busy", False)
        pool.destroy()

    def show(self, surface: Any, pixels: bytes | bytearray) -> None:
        self._memory[:] = pixels
        self.busy = True
        surface.attach(self._proxy, 0, 0)

    def destroy(self) -> None:
        self._proxy.destroy()
        self._memory.close()


class Layer:
    """A Wayland surface whose size on the screen is independent of its buffer's size."""

    def __init__(self, window: "Surface", parent: "Layer | None" = None) -> None:
        self.surface = window.compositor.create_surface()
        self.viewport = window.viewporter.get_viewport(self.surface)
        if parent:
            self.place = window.subcompositor.get_subsurface(self.surface, parent.surface)
            self.place.set_desync()
            # All input goes to the backdrop, in the window's own coordinates.
            empty_region = window.compositor.create_region()
            self.surface.set_input_region(empty_region)
            empty_region.destroy()


class Surface:
    def __init__(self, wayland: Wayland, app_id: str, title: str) -> None:
        self._wayland = wayland
        self.compositor, self.subcompositor = wayland.bind(WlCompositor, 4), wayland.bind(WlSubcompositor, 1)
        self.viewporter, self._shm = wayland.bind(WpViewporter, 1), wayland.bind(WlShm, 1)
        self.backdrop = Layer(self)
        self._picture, self._arrow = Layer(self, self.backdrop), Layer(self, self.backdrop)
        self._backdrop_buffer = Buffer(self._shm, 1, 1, 4)
        self._arrow_buffer = Buffer(self._shm, *ARROW_PIXELS, ARROW_PIXELS[0] * 4, ARGB)
        self._arrow_shown = False
        self._buffers: list[Buffer] = []
        self._picture_size, self._pointer = FIRST_SIZE, (0, 0)
        self.size, self.scale = FIRST_SIZE, 1.0
        self.resized = asyncio.Event()
        self.configured, self.closed = asyncio.Event(), asyncio.Event()

        self._shell = wayland.bind(XdgWmBase, 1)
        self._shell.dispatcher["ping"] = lambda shell, serial: shell.pong(serial)
        self._role = self._shell.get_xdg_surface(self.backdrop.surface)
        self._role.dispatcher["configure"] = self._configure
        self.toplevel = self._role.get_toplevel()
        self.toplevel.dispatcher["configure"] = self._on_size
        self.toplevel.dispatcher["close"] = lambda _: self.closed.set()
        self.toplevel.set_app_id(app_id)
        self.toplevel.set_title(title)
        if wayland.offers(WpFractionalScaleManagerV1):
            self._scales = wayland.bind(WpFractionalScaleManagerV1, 1)
            self._scale = self._scales.get_fractional_scale(self.backdrop.surface)
            self._scale.dispatcher["preferred_scale"] = self._on_scale
        self.backdrop.surface.commit()

    @property
    def frame(self) -> Region:
        """Return where the picture is in the window, in logical pixels."""
        (width, height), (shown_width, shown_height) = self.size, self._picture_size
        factor = min(width / shown_width, height / shown_height)
        # Enlarging it by under 5% would only blur it.
        if 1 <= factor * self.scale < 1.05:
            factor = 1 / self.scale
        shown_width, shown_height = max(round(shown_width * factor), 1), max(round(shown_height * factor), 1)
        # Align it to the monitor's physical pixels too, where the scale allows.
        step = next((step for step in range(1, 9) if (step * self.scale).is_integer()), 1)
        x, y = (width - shown_width) // 2, (height - shown_height) // 2
        return Region(x // step * step, y // step * step, shown_width, shown_height)

    def _on_size(self, _: object, width: int, height: int, states: bytes) -> None:
        self.size = width or self.size[0], height or self.size[1]

    def _on_scale(self, _: object, steps: int) -> None:
        self.scale = steps / SCALE_STEPS
        if self.configured.is_set():
            self._lay_out()
            self.resized.set()

    def _configure(self, role: Any, serial: int) -> None:
        role.ack_configure(serial)
        self._backdrop_buffer.show(self.backdrop.surface, BACKDROP)
        self.backdrop.surface.damage_buffer(0, 0, 1, 1)
        self._lay_out()
        self.configured.set()
        self.resized.set()

    def _lay_out(self) -> None:
        frame = self.frame
        self._role.set_window_geometry(0, 0, *self.size)
        self.backdrop.viewport.set_destination(*self.size)
        self._picture.viewport.set_destination(frame.width, frame.height)
        self._picture.place.set_position(frame.x, frame.y)
        x = self._pointer[0] * frame.width // self._picture_size[0]
        y = self._pointer[1] * frame.height // self._picture_size[1]
        self._arrow.place.set_position(frame.x + x, frame.y + y)
        for layer in (self._picture, self._arrow, self.backdrop):
            layer.surface.commit()

    def draw(self, picture: Picture, *, with_pointer: bool) -> asyncio.Event:
        """Draw a picture, and return an event that is set when the compositor wants another (never while hidden)."""
        surface, shape = self._picture.surface, (picture.width, picture.height, picture.stride)
        if picture.damage:
            self._free_buffer(shape).show(surface, picture.pixels)
            for top, rows in picture.damage:
                surface.damage_buffer(0, top, picture.width, rows)
        wanted = asyncio.Event()
        self._callback = surface.frame()
        self._callback.dispatcher["done"] = lambda *_: wanted.set()
        pointer = picture.pointer if with_pointer else None
        layout = (self._picture_size, self._pointer, self._arrow_shown)
        self._picture_size, self._pointer = shape[:2], pointer or self._pointer
        self._show_arrow(pointer is not None)
        if layout != (self._picture_size, self._pointer, self._arrow_shown):
            # Hyprland repaints neither where a subsurface was nor where it now is.
            surface.damage_buffer(0, 0, picture.width, picture.height)
            self.backdrop.surface.damage_buffer(0, 0, 1, 1)
            self._lay_out()
        else:
            surface.commit()
        self._wayland.flush()
        return wanted

    def _show_arrow(self, shown: bool) -> None:
        if shown == self._arrow_shown:
            return
        self._arrow_shown = shown
        if shown:
            self._arrow_buffer.show(self._arrow.surface, _arrow_pixels())
            self._arrow.viewport.set_destination(*ARROW_SIZE)
            self._arrow.surface.damage_buffer(0, 0, *ARROW_PIXELS)
        else:
            self._arrow.surface.attach(None, 0, 0)

    def _free_buffer(self, shape: tuple[int, int, int]) -> Buffer:
        for stale in [buffer for buffer in self._buffers if buffer.shape != shape and not buffer.busy]:
            self._buffers.remove(stale)
            stale.destroy()
        for buffer in self._buffers:
            if not buffer.busy:
                return buffer
        self._buffers.append(Buffer(self._shm, *shape))
        return self._buffers[-1]


def _arrow_pixels() -> bytes:
    from PIL import Image, ImageDraw

    arrow = Image.new("RGBA", ARROW_PIXELS)
    ImageDraw.Draw(arrow).polygon(ARROW_OUTLINE, fill="white", outline="black", width=5)
    return arrow.tobytes("raw", "BGRA")
