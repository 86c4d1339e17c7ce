"""Key combinations and text."""

import asyncio
import re

from omabox.actions.input import MAX_TYPED, Combo, HoldKeys, InputResult, Keys, Text
from omabox.actions.windows import Layer
from omabox.compositor.compositor import Compositor
from omabox.compositor.input_method import needs_input_method
from omabox.compositor.layout import Layout
from omabox.errors import OmaboxError, UsageError
from omabox.hyprland_replies import ACTIVE_WINDOW
from omabox.session.handlers.registry import handler
from omabox.session.handlers.windows import bring_forward
from omabox.session.motion import observed
from omabox.session.session import Session

EXCLUSIVE, ON_DEMAND = 1, 2


@handler
async def keys(session: Session, action: Keys) -> InputResult:
    compositor = session.compositor
    if (length := sum(1 if isinstance(step, Combo) else len(step.text) for step in action.steps)) > MAX_TYPED:
        raise UsageError(f"{length} keys are over the limit of {MAX_TYPED} a call", hint="type them in parts")
    async with session.input_lock:
        layout = await compositor.keyboard.layout()
        # Every step is checked before the first is sent.
        for step in action.steps:
            _ = layout.combo(step.combo) if isinstance(step, Combo) else layout.text(step.text)
            if isinstance(step, Text) and step.secret:
                session.by_name.discretion.keep(step.text)
        screen = await _focus(compositor, action)
        async with observed(compositor, action, screen) as result:
            for index, step in enumerate(action.steps):
                if isinstance(step, Combo):
                    await compositor.keyboard.strike(layout, [layout.combo(step.combo)], as_text=False)
                elif step.text:
                    await type_text(compositor, layout, step.text, index)
    return result


@handler
async def hold_keys(session: Session, action: HoldKeys) -> InputResult:
    keyboard, wayland = session.compositor.keyboard, session.compositor.wayland
    async with session.input_lock:
        stroke = (layout := await keyboard.layout()).combo(action.combo)
        if not stroke.code:
            raise OmaboxError(f"the keyboard layout has no key for {action.combo!r}", hint="hold another")
        with keyboard.holding(layout, (*stroke.held, stroke.code)):
            await wayland.roundtrip()
            await asyncio.sleep(action.seconds)
        await wayland.roundtrip()
    return InputResult()


async def _keyboard_layers(compositor: Compositor) -> dict[str, int]:
    if not compositor.dialect.keyboard_layers:
        # Hyprland will not say, but launchers and menus are overlays.
        return {layer.name: ON_DEMAND for layer in (await compositor.scene()).layers if layer.level == "overlay"}
    listing = await compositor.ipc.evaluate(compositor.dialect.keyboard_layers)
    rows = (line.partition(" ") for line in listing.split("\n") if line)
    return {name: int(interactivity) for interactivity, _, name in rows}


async def _focus(compositor: Compositor, action: Keys) -> int:
    """Send the keyboard where the action asks. Returns the screen that it is on."""
    scene = await compositor.scene()
    if action.window is not None:
        surface = scene.find(action.window)
        layers = await _keyboard_layers(compositor)
        if isinstance(surface, Layer):
            if surface.name not in layers:
                raise OmaboxError(f"{surface} takes no keys", hint="name a window")
        elif holder := next((name for name, kind in layers.items() if kind == EXCLUSIVE), None):
            raise OmaboxError(f"the layer {holder!r} holds the keyboard", hint="close it with `omabox keys Escape`")
        elif not surface.active or not surface.visible:
            await bring_forward(compositor, surface)
        return surface.screen
    if action.screen is not None:
        if not scene.screen(action.screen).focused:
            await compositor.ipc.command(compositor.dialect.focus_screen(scene.screen(action.screen).name))
        return action.screen
    return scene.focused_screen


async def type_text(compositor: Compositor, layout: Layout, text: str, steps_sent: int = 0) -> None:
    active = await compositor.ipc.query(ACTIVE_WINDOW)
    if not active.address and not await _keyboard_layers(compositor):
        raise OmaboxError(
            "no window has the keyboard, so the text was not typed"
            + (f" (the {steps_sent} before it were sent)" if steps_sent else ""),
            hint="use `omabox wait window SEL` first, or name one with --window",
        )
    parts = [text]
    if active.address and needs_input_method(text, active.pid):
        # Each odd part runs from a line's first such character to its end, which keeps emoji sequences whole.
        parts = re.split("([\U00010000-\U0010ffff][^\n\t]*)", text)
    for index, part in enumerate(parts):
        if index % 2:
            await compositor.input_method.commit(part)
        elif part:
            await compositor.keyboard.strike(layout, layout.text(part), as_text=True)
