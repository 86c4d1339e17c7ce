"""Clicking, moving, dragging and scrolling."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

from omabox.actions.input import Click, Drag, FindPointer, HoldButton, InputResult, Move, PointerPlace, Scroll
from omabox.actions.values import Region
from omabox.actions.windows import Layer, Window
from omabox.compositor.compositor import Compositor
from omabox.compositor.pointer import BUTTON_CODES, HOVER_PAUSE, Point
from omabox.compositor.scene import Scene
from omabox.compositor.screens import Screen
from omabox.errors import OmaboxError
from omabox.session.handlers.registry import handler
from omabox.session.handlers.windows.windows import bring_forward
from omabox.session.motion import observed
from omabox.session.session import Session
from omabox.system.hyprland_replies import CURSOR_POSITION


@dataclass(frozen=True)
class Aim:
    """The screen or window that an action's coordinates are relative to."""

    scene: Scene
    screen: Screen
    surface: Window | Layer | None

    def point(self, x: int, y: int, *, may_leave_window: bool = False) -> Point:
        if surface := self.surface:
            if not may_leave_window and not Region(0, 0, *surface.size).holds(x, y):
                size = f"{surface.size[0]}x{surface.size[1]}"
                raise OmaboxError(f"{x},{y} is outside {surface}, which is {size}", hint="aim inside it")
            if isinstance(surface, Window) and not may_leave_window:
                self._check_uncovered(surface, x, y)
            x, y = x + surface.at[0], y + surface.at[1]
        if not self.screen.region.holds(x, y):
            raise OmaboxError(f"{x},{y} is outside {self.screen}", hint="use pixels of its full screenshot")
        return self.screen.logical_point(x, y)

    def _check_uncovered(self, window: Window, x: int, y: int) -> None:
        for other in self.scene.above(window):
            if other.region.holds(x + window.at[0], y + window.at[1]):
                raise OmaboxError(f"at {x},{y} window {window} is covered by {other}", hint="move or close that")


async def aim_at(compositor: Compositor, screen: int, selector: str | None) -> Aim:
    scene = await compositor.scene()
    if selector is None:
        return Aim(scene, scene.screen(screen), None)
    surface = scene.find_on(screen, selector)
    if isinstance(surface, Window) and (not surface.visible or scene.above(surface)):
        await bring_forward(compositor, surface)
        scene = await compositor.scene()
        surface = scene.find_window(surface.address)
    return Aim(scene, scene.screen(surface.screen), surface)


@contextlib.asynccontextmanager
async def _hovering(
    compositor: Compositor, action: Click | Drag | Scroll, aim: Aim, point: Point
) -> AsyncIterator[InputResult]:
    """Move the pointer to `point`, and hold the action's modifiers for the duration of the block."""
    layout = await compositor.keyboard.layout() if action.mods else None
    mods = layout.modifiers(re.split("[+,]", action.mods)) if layout else ()
    screen = next((each for each in aim.scene.screens if each.logical_region.holds(*point)), aim.screen)
    async with observed(compositor, action, screen.index) as result:
        await compositor.pointer.hover(aim.scene.screens, point)
        with compositor.keyboard.holding(layout, mods) if layout else contextlib.nullcontext():
            yield result


@handler
async def click(session: Session, action: Click) -> InputResult:
    compositor = session.compositor
    count = 2 if action.double else 1
    if action.triple:
        count = 3
    async with session.input_lock:
        aim = await aim_at(compositor, action.screen, action.window)
        async with _hovering(compositor, action, aim, aim.point(action.x, action.y)) as result:
            await compositor.pointer.click(action.button, count, action.hold)
    return result


@handler
async def move(session: Session, action: Move) -> InputResult:
    compositor = session.compositor
    async with session.input_lock:
        aim = await aim_at(compositor, action.screen, action.window)
        point = aim.point(action.x, action.y)
        async with observed(compositor, action, aim.screen.index) as result:
            await compositor.pointer.move(aim.scene.screens, point)
    return result


@handler
async def drag(session: Session, action: Drag) -> InputResult:
    compositor = session.compositor
    async with session.input_lock:
        aim = await aim_at(compositor, action.screen, action.window)
        path = [aim.point(action.x1, action.y1)]
        path += [aim.point(x, y, may_leave_window=True) for x, y in (*action.via, (action.x2, action.y2))]
        async with _hovering(compositor, action, aim, path[0]) as result:
            await compositor.pointer.drag(aim.scene.screens, path, action.button)
    return result


@handler
async def scroll(session: Session, action: Scroll) -> InputResult:
    compositor = session.compositor
    async with session.input_lock:
        aim = await aim_at(compositor, action.screen, action.window)
        if action.at:
            point = aim.point(*action.at)
        elif aim.surface:
            point = aim.point(aim.surface.size[0] // 2, aim.surface.size[1] // 2)
        else:
            point = await _cursor(compositor)
            if action.screen and not aim.screen.logical_region.holds(*point):
                point = aim.point(aim.screen.width // 2, aim.screen.height // 2)
        async with _hovering(compositor, action, aim, point) as result:
            await compositor.pointer.scroll(action.direction, action.notches)
    return result


async def _cursor(compositor: Compositor) -> Point:
    cursor = await compositor.ipc.query(CURSOR_POSITION)
    return cursor.x, cursor.y


@handler
async def hold_button(session: Session, action: HoldButton) -> InputResult:
    async with session.input_lock:
        await asyncio.sleep(HOVER_PAUSE)
        session.compositor.pointer.button(BUTTON_CODES[action.button], action.down)
        await session.compositor.wayland.roundtrip()
    return InputResult()


@handler
async def find_pointer(session: Session, action: FindPointer) -> PointerPlace:
    point, screens = await _cursor(session.compositor), (await session.compositor.scene()).screens
    screen = next((each for each in screens if each.logical_region.holds(*point)), screens[0])
    return PointerPlace(screen.index, *screen.pixels(*point, 0, 0).corners[:2])
