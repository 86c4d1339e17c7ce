"""Clicking, moving, dragging and scrolling."""

import contextlib
import re
from dataclasses import dataclass

from omabox.actions.input import Click, Drag, InputResult, Move, Scroll
from omabox.actions.values import Region
from omabox.actions.windows import Layer, Window
from omabox.compositor.compositor import Compositor
from omabox.compositor.pointer import Point
from omabox.compositor.scene import Scene
from omabox.compositor.screens import Screen
from omabox.errors import OmaboxError
from omabox.session.handlers.registry import handler
from omabox.session.handlers.windows import bring_forward
from omabox.session.motion import observed
from omabox.session.session import Session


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
    surface = scene.find(selector)
    if isinstance(surface, Window) and (not surface.visible or scene.above(surface)):
        await bring_forward(compositor, surface)
        scene = await compositor.scene()
        surface = scene.find_window(surface.address)
    return Aim(scene, scene.screen(surface.screen), surface)


async def _modifiers(compositor: Compositor, mods: str) -> contextlib.AbstractContextManager[None]:
    if not mods:
        return contextlib.nullcontext()
    layout = await compositor.keyboard.layout()
    return compositor.keyboard.holding(layout, layout.modifiers(re.split("[+,]", mods)))


@handler
async def click(session: Session, action: Click) -> InputResult:
    compositor = session.compositor
    async with session.input_lock:
        held = await _modifiers(compositor, action.mods)
        aim = await aim_at(compositor, action.screen, action.window)
        point = aim.point(action.x, action.y)
        async with observed(compositor, action, aim.screen.index) as result:
            await compositor.pointer.hover(aim.scene.screens, point)
            with held:
                await compositor.pointer.click(action.button, 2 if action.double else 1)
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
        held = await _modifiers(compositor, action.mods)
        aim = await aim_at(compositor, action.screen, action.window)
        start, end = aim.point(action.x1, action.y1), aim.point(action.x2, action.y2, may_leave_window=True)
        async with observed(compositor, action, aim.screen.index) as result:
            await compositor.pointer.hover(aim.scene.screens, start)
            with held:
                await compositor.pointer.drag(aim.scene.screens, start, end, action.button)
    return result


@handler
async def scroll(session: Session, action: Scroll) -> InputResult:
    compositor = session.compositor
    async with session.input_lock:
        held = await _modifiers(compositor, action.mods)
        aim = await aim_at(compositor, action.screen, action.window)
        if action.at:
            point = aim.point(*action.at)
        elif aim.surface:
            point = aim.point(aim.surface.size[0] // 2, aim.surface.size[1] // 2)
        else:
            cursor = await compositor.ipc.query("cursorpos")
            point = cursor["x"], cursor["y"]
            if action.screen and not aim.screen.logical_region.holds(*point):
                point = aim.point(aim.screen.width // 2, aim.screen.height // 2)
        screen = next((s for s in aim.scene.screens if s.logical_region.holds(*point)), aim.screen)
        async with observed(compositor, action, screen.index) as result:
            await compositor.pointer.hover(aim.scene.screens, point)
            with held:
                await compositor.pointer.scroll(action.direction, action.notches)
    return result
