"""Listing, arranging and waiting for windows and layers."""

import asyncio

from omabox.actions.base import Done
from omabox.actions.windows import (
    CloseWindow,
    FocusWindow,
    Layer,
    Layers,
    MoveWindow,
    ResizeWindow,
    WaitLayer,
    WaitWindow,
    Window,
    Windows,
)
from omabox.compositor.compositor import Compositor
from omabox.compositor.patterns import PatternTooSlow
from omabox.compositor.scene import Scene
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.registry import handler
from omabox.session.session import Session


@handler
async def list_windows(session: Session, action: Windows) -> list[Window]:
    return (await session.compositor.scene()).windows


@handler
async def list_layers(session: Session, action: Layers) -> list[Layer]:
    return (await session.compositor.scene()).layers


async def _dispatch(compositor: Compositor, window: Window, verb: str, x: int = 0, y: int = 0) -> Window:
    """Run a window dispatcher, and return the window as it is afterwards."""
    await compositor.ipc.command(compositor.dialect.window(verb, window.address, x, y))
    return (await compositor.scene()).find_window(window.address)


async def bring_forward(compositor: Compositor, window: Window) -> Window:
    window = await _dispatch(compositor, window, "focus")
    if window.floating:
        window = await _dispatch(compositor, window, "raise")
    if not window.active:
        raise OmaboxError(
            f"window {window} did not take the focus",
            hint="a menu or a modal dialog may hold it; see `omabox shot`",
        )
    return window


@handler
async def focus_window(session: Session, action: FocusWindow) -> Window:
    window = (await session.compositor.scene()).find_window(action.window)
    return await bring_forward(session.compositor, window)


@handler
async def close_window(session: Session, action: CloseWindow) -> Done:
    compositor = session.compositor
    before = await compositor.scene()
    window = before.find_window(action.window)
    await compositor.ipc.command(compositor.dialect.window("close", window.address))

    async def closed() -> Done | None:
        scene = await compositor.scene()
        if not scene.matches(window.address):
            return Done()
        for other in scene.windows:
            if other.pid == window.pid and not before.matches(other.address):
                raise OmaboxError(f"window {window} stayed open and opened {other}", hint="answer that first")
        return None

    try:
        async with asyncio.timeout(action.timeout):
            return await compositor.ipc.until(closed)
    except TimeoutError:
        raise TimedOut(
            f"window {window} was asked to close, but is still open after {action.timeout:g}s",
            hint="it may be asking something; see `omabox shot`",
        ) from None


async def _floated(compositor: Compositor, selector: str) -> tuple[Scene, Window]:
    scene = await compositor.scene()
    window = scene.find_window(selector)
    if window.fullscreen:
        raise OmaboxError(f"window {window} is fullscreen", hint="make it leave fullscreen first")
    if not window.floating:
        window = await _dispatch(compositor, window, "float")
    return scene, window


def _near(actual: tuple[int, int], wanted: tuple[int, int], scale: float) -> bool:
    # Windows sit on whole logical pixels.
    return all(abs(a - b) < max(scale, 1 / scale) for a, b in zip(actual, wanted, strict=True))


@handler
async def move_window(session: Session, action: MoveWindow) -> Window:
    scene, window = await _floated(session.compositor, action.window)
    screen = scene.screen(window.screen)
    x, y = map(round, screen.logical_point(action.x, action.y))
    moved = await _dispatch(session.compositor, window, "move", x, y)
    if moved.screen == window.screen and not _near(moved.at, (action.x, action.y), screen.scale):
        raise OmaboxError(f"window {moved} went to {moved.at[0]},{moved.at[1]}", hint="a window rule may hold it")
    return moved


@handler
async def resize_window(session: Session, action: ResizeWindow) -> Window:
    scene, window = await _floated(session.compositor, action.window)
    screen = scene.screen(window.screen)
    width, height = screen.logical_size(action.width, action.height)
    await _dispatch(session.compositor, window, "resize", width, height)
    # Hyprland resizes about the centre; people expect the top left corner to stay.
    x, y = map(round, screen.logical_point(*window.at))
    window = await _dispatch(session.compositor, window, "move", x, y)
    if not _near(window.size, (action.width, action.height), screen.scale):
        raise OmaboxError(
            f"window {window} took the size {window.size[0]}x{window.size[1]}",
            hint="its app or a window rule limits it",
        )
    return window


@handler
async def wait_window(session: Session, action: WaitWindow) -> list[Window | Layer]:
    scene = await session.compositor.scene()
    too_slow: PatternTooSlow | None = None

    async def as_wanted() -> list[Window | Layer] | None:
        nonlocal scene
        scene = await session.compositor.scene()
        return settled()

    def settled() -> list[Window | Layer] | None:
        nonlocal too_slow
        try:
            found, too_slow = list(scene.matches(action.window)), None
        except PatternTooSlow as error:
            # Keep waiting: the title on which the pattern is slow may still change.
            too_slow = error
            return None
        return found if (len(found) >= action.count) != action.gone else None

    if (found := settled()) is not None:
        return found
    try:
        async with asyncio.timeout(action.timeout):
            return await session.compositor.ipc.until(as_wanted)
    except TimeoutError:
        if too_slow:
            raise too_slow from None
        problem = "is still there" if action.gone else "did not appear"
        if action.count > 1:
            problem += f" {action.count} times"
        raise TimedOut(
            f"{action.window!r} {problem} in {action.timeout:g}s",
            hint=f"see `omabox shot` and `omabox jobs`. {scene.describe(action.window)}",
        ) from None


@handler
async def wait_layer(session: Session, action: WaitLayer) -> list[Layer]:
    found = await wait_window(session, WaitWindow(f"layer:{action.name}", action.gone, action.timeout))
    return [layer for layer in found if isinstance(layer, Layer)]
