"""The box's virtual pointer. Points are logical, in Hyprland's layout of all screens."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Iterator

from omabox.actions.input import Direction, PointerButton
from omabox.compositor.protocols import Remote, VirtualPointerManager
from omabox.compositor.screens import Screen
from omabox.compositor.wayland import Wayland, timestamp

Point = tuple[float, float]

BUTTON_CODES = {"left": 0x110, "right": 0x111, "middle": 0x112, "back": 0x113, "forward": 0x114}
VERTICAL, HORIZONTAL = 0, 1
AXES = {"up": (VERTICAL, -1), "down": (VERTICAL, 1), "left": (HORIZONTAL, -1), "right": (HORIZONTAL, 1)}
WHEEL, CONTINUOUS = 0, 2
NOTCH_DISTANCE = 15.0
# Steps per logical pixel. One step is added to each point, so that rounding never moves it to the previous pixel.
PRECISION = 1024

# QML ignores a press that arrives together with the motion.
HOVER_PAUSE = 0.04
# GTK starts a drag only on motion that comes this long after the press.
DRAG_PAUSE = 0.1
DRAG_STEPS = 12
DRAG_STEP_PAUSE = 0.016
# An app that polls its input must also see that a held button or key came up, before the next press.
RELEASE_PAUSE = 0.1
# Before this version, Hyprland sends the frame event that apps wait for only after a relative motion.
FIRST_TO_END_A_WARP = (0, 56)


class Pointer:
    def __init__(self, wayland: Wayland, version: tuple[int, ...]) -> None:
        self._wayland, self._version = wayland, version
        self._device: Remote = wayland.bind(VirtualPointerManager).send("create_virtual_pointer", wayland.seat)
        self._point: Point | None = None
        self._screens: list[Screen] = []
        self._down: set[int] = set()
        # It is called with the screens, the pointer's place, and whether a button went down or up there.
        self.on_button: Callable[[list[Screen], Point, bool], None] | None = None
        # Set, and replaced, at each move.
        self.moved = asyncio.Event()
        # The same at the start of each pause before a press.
        self.hovering = asyncio.Event()

    async def move(self, screens: list[Screen], point: Point) -> None:
        # Hyprland tells apps nothing if the pointer stays in its logical pixel, even when a new window
        # is now under it. Coming from the next pixel also wakes a new device.
        x, y = point
        inward = 1 if any(screen.logical_region.holds(x + 1, y) for screen in screens) else -1
        self.warp(screens, (x + inward, y))
        self.warp(screens, point)
        await self._wayland.roundtrip()

    async def hover(self, screens: list[Screen], point: Point) -> None:
        await self.move(screens, point)
        self.hovering.set()
        self.hovering = asyncio.Event()
        await asyncio.sleep(HOVER_PAUSE)

    async def click(self, button: PointerButton, count: int, hold: float = 0) -> None:
        """Click `count` times. The button stays down for `hold` seconds, and is released if this is cancelled."""
        for _ in range(count):
            with self._pressing(button):
                await self._wayland.roundtrip()
                if hold:
                    await asyncio.sleep(hold)
            if hold:
                await asyncio.sleep(min(hold, RELEASE_PAUSE))
        await self._wayland.roundtrip()

    async def drag(self, screens: list[Screen], path: list[Point], button: PointerButton) -> None:
        steps = max(DRAG_STEPS // (len(path) - 1), 1)
        with self._pressing(button):
            await self._wayland.roundtrip()
            await asyncio.sleep(DRAG_PAUSE)
            for (start, end), step in itertools.product(itertools.pairwise(path), range(1, steps + 1)):
                x, y = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
                self.warp(screens, (x, y))
                await self._wayland.roundtrip()
                await asyncio.sleep(DRAG_STEP_PAUSE)
            # A target that the drag has just entered needs more motion, and time to accept the drop.
            for _ in range(2):
                await self.move(screens, path[-1])
                await asyncio.sleep(DRAG_PAUSE)
        await self._wayland.roundtrip()

    async def scroll(self, direction: Direction, notches: int) -> None:
        axis, sign = AXES[direction]
        for _ in range(notches):
            self.axis(axis, sign * NOTCH_DISTANCE, sign)
            await self._wayland.roundtrip()

    @contextlib.contextmanager
    def _pressing(self, button: PointerButton) -> Iterator[None]:
        self.button(BUTTON_CODES[button], True)
        try:
            yield
        finally:
            self.button(BUTTON_CODES[button], False)
            self._wayland.flush()

    def button(self, code: int, down: bool) -> None:
        if down != (code in self._down):
            self._down ^= {code}
            self._device.send("button", timestamp(), code, down)
            self._device.send("frame")
            if self.on_button and self._point:
                self.on_button(self._screens, self._point, down)

    def release_buttons(self) -> None:
        for code in list(self._down):
            self.button(code, False)

    def axis(self, axis: int, distance: float, notches: int) -> None:
        if notches:
            self._device.send("axis_discrete", timestamp(), axis, distance, notches)
        else:
            self._device.send("axis", timestamp(), axis, distance)
        self._device.send("axis_source", WHEEL if notches else CONTINUOUS)
        self._device.send("frame")

    def place_on(self, screen: Screen) -> tuple[int, int] | None:
        if not self._point or not screen.logical_region.holds(*self._point):
            return None
        return screen.pixels(*self._point, 0, 0).corners[:2]

    def warp(self, screens: list[Screen], point: Point) -> None:
        self._screens, self._point = screens, point
        self.moved.set()
        self.moved = asyncio.Event()
        # An absolute position is a fraction of the box around all screens.
        lefts, tops, rights, bottoms = zip(*(screen.logical_region.corners for screen in screens), strict=True)
        left, top = min(lefts), min(tops)
        x, y = (max(round(offset * PRECISION), 0) + 1 for offset in (point[0] - left, point[1] - top))
        extents = (max(rights) - left) * PRECISION, (max(bottoms) - top) * PRECISION
        self._device.send("motion_absolute", timestamp(), x, y, *extents)
        if self._version < FIRST_TO_END_A_WARP:
            self._device.send("motion", timestamp(), 0.0, 0.0)
        self._device.send("frame")
