"""Key combinations and text."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from omabox.actions.base import encode
from omabox.actions.input import MAX_TYPED, Combo, HoldKeys, InputResult, Keys, PasswordSpan, Text
from omabox.actions.windows import Layer
from omabox.compositor.compositor import Compositor
from omabox.compositor.focus_watch import EXCLUSIVE, FocusWatch, keyboard_layers
from omabox.compositor.input_method import needs_input_method
from omabox.compositor.layout import Layout
from omabox.errors import OmaboxError, UsageError
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.handlers.input.password_fields import password_has_focus
from omabox.session.handlers.registry import handler
from omabox.session.handlers.windows.windows import bring_forward
from omabox.session.motion import observed
from omabox.session.session import Session
from omabox.session.shown_secrets import typing_a_secret
from omabox.system.hyprland_replies import ACTIVE_WINDOW

# For a longer text, only the field in which it starts is checked for being a password field.
MAX_CHECKED_LENGTH = 256


@handler
async def keys(session: Session, action: Keys, channel: Channel) -> InputResult:
    compositor = session.compositor
    length = sum(1 if isinstance(step, Combo) else len(step.text) for step in action.steps)
    if length > MAX_TYPED:
        raise UsageError(f"{length} keys are over the limit of {MAX_TYPED} a call", hint="type them in parts")
    async with session.input_lock:
        layout = await compositor.keyboard.layout()
        # Every step is checked before the first is sent.
        for step in action.steps:
            if isinstance(step, Combo):
                layout.combo(step.combo)
            else:
                layout.text(step.text)
            if isinstance(step, Text) and step.secret:
                session.by_name.redactor.keep(step.text)
        screen, window = await _focus(compositor, action)
        async with observed(compositor, action, screen) as result:
            passwords: list[PasswordSpan] = []
            is_in_password = partial(password_has_focus, session)
            for index, step in enumerate(action.steps):
                if isinstance(step, Combo):
                    stroke = layout.combo(step.combo)
                    await compositor.keyboard.send_keys(layout, [stroke], as_text=False, hold=action.hold)
                    # A combination may move the focus on purpose.
                    window = ""
                elif step.text and step.secret:
                    async with typing_a_secret(session, step.text, is_in_password):
                        window, _ = await type_text(compositor, layout, step.text, index, window)
                elif step.text:
                    window, spans = await type_text(compositor, layout, step.text, index, window, is_in_password)
                    for start, end in spans:
                        passwords.append(PasswordSpan(index, start, end))
                        session.by_name.redactor.keep(step.text[start:end])
            await channel.send(Kind.SECRET, encode(passwords))
    return result


@handler
async def hold_keys(session: Session, action: HoldKeys) -> InputResult:
    keyboard, wayland = session.compositor.keyboard, session.compositor.wayland
    async with session.input_lock:
        layout = await keyboard.layout()
        stroke = layout.combo(action.combo)
        if not stroke.code:
            raise OmaboxError(f"the keyboard layout has no key for {action.combo!r}", hint="")
        with keyboard.holding(layout, (*stroke.held, stroke.code)):
            await wayland.roundtrip()
            await asyncio.sleep(action.seconds)
        await wayland.roundtrip()
    return InputResult()


async def _focus(compositor: Compositor, action: Keys) -> tuple[int, str]:
    """Focus the action's window or screen. Return the screen's index, and the window's address or an empty string."""
    scene = await compositor.scene()
    if action.window is not None:
        surface = scene.find_on(action.screen or 0, action.window)
        layers = await keyboard_layers(compositor)
        if isinstance(surface, Layer):
            if surface.name not in layers:
                raise OmaboxError(f"{surface} takes no keys", hint="name a window")
        elif holder := next((name for name, kind in layers.items() if kind == EXCLUSIVE), None):
            raise OmaboxError(f"the layer {holder!r} holds the keyboard", hint="close it with `omabox keys Escape`")
        elif not surface.active or not surface.visible:
            await bring_forward(compositor, surface)
        return surface.screen, "" if isinstance(surface, Layer) else surface.address
    if action.screen is not None:
        if not scene.screen(action.screen).focused:
            await compositor.ipc.command(compositor.dialect.focus_screen(scene.screen(action.screen).name))
        return action.screen, ""
    return scene.focused_screen, ""


async def press_combos(compositor: Compositor, *combos: str) -> None:
    layout = await compositor.keyboard.layout()
    await compositor.keyboard.send_keys(layout, [layout.combo(combo) for combo in combos], as_text=False)


async def type_text(
    compositor: Compositor,
    layout: Layout,
    text: str,
    steps_sent: int = 0,
    window: str = "",
    is_in_password: Callable[[], Awaitable[bool]] | None = None,
) -> tuple[str, list[tuple[int, int]]]:
    """Type into the window whose address is `window`, or else into whatever has the keyboard focus.

    Return the active window's address, and the start and end of each part that went into a password field.
    """
    active = await compositor.ipc.query(ACTIVE_WINDOW)
    if not active.address and not await keyboard_layers(compositor):
        raise OmaboxError(
            "no window has the keyboard, so the text was not typed"
            + (f" (the {steps_sent} before it were sent)" if steps_sent else ""),
            hint="use `omabox wait window SEL` first, or name one with --window",
        )
    uses_input_method = bool(active.address) and needs_input_method(text, active.pid)
    checks_each_field = len(text) <= MAX_CHECKED_LENGTH
    typed, passwords = 0, []
    with FocusWatch(compositor, window or active.address, len(text)) as watch:

        async def check(earlier: int, sent: int) -> None:
            await watch.check(earlier + sent)

        # A tab or a newline may lead to another field.
        fields = re.split(r"([\t\n]+)", text) if is_in_password and checks_each_field else [text]
        for field in filter(None, fields):
            start = typed
            password_check = is_in_password if field.strip("\t\n") else None
            is_password = bool(password_check and await password_check())
            for part, by_input_method in _parts(field, uses_input_method):
                await watch.check(typed)
                if by_input_method:
                    await compositor.input_method.commit(part)
                else:
                    strokes = layout.text(part)
                    await compositor.keyboard.send_keys(layout, strokes, as_text=True, check=partial(check, typed))
                typed += len(part)
            # GTK 4 reveals that a field is a password field only once it has text.
            if is_password or (password_check and checks_each_field and await password_check()):
                passwords.append((start, typed))
    return active.address, passwords


def _parts(text: str, uses_input_method: bool) -> Iterator[tuple[str, bool]]:
    """Yield each part of a text, and whether it goes through the input method."""
    # Such a part runs from a line's first character beyond U+FFFF to its end, which keeps emoji sequences whole.
    parts = re.split("([\U00010000-\U0010ffff][^\n\t]*)", text) if uses_input_method else [text]
    yield from ((part, index % 2 == 1) for index, part in enumerate(parts) if part)
