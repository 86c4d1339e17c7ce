"""Forwarding a person's keyboard and mouse events. Their keyboard is a separate device, with their own keymap."""

from omabox.actions.people import (
    AxisEvent,
    ButtonEvent,
    InputEvent,
    KeyEvent,
    KeymapEvent,
    LiftEvent,
    ModifiersEvent,
    MotionEvent,
    ScreenEvent,
    TouchEvent,
)
from omabox.compositor.compositor import Compositor
from omabox.compositor.keyboard import create_keyboard, upload_keymap
from omabox.compositor.screens import list_screens, pick_screen
from omabox.compositor.terminals import terminal_has_focus
from omabox.compositor.wayland import timestamp

# Bits of XKB's modifier mask.
SHIFT, CTRL, SUPER = 1, 4, 64


class PersonInput:
    def __init__(self, compositor: Compositor, screen: int) -> None:
        self._compositor, self.screen = compositor, screen
        self._keyboard = create_keyboard(compositor.wayland)
        self._keymap, self._is_new = b"", True
        self._keys: set[int] = set()
        self._modifiers = ModifiersEvent(0, 0, 0, 0)
        # The keys that hold SUPER down, until one of them is released.
        self._super_keys: set[int] = set()
        compositor.ipc.listeners.append(self._on_event)

    def _on_event(self, event: str, data: str) -> None:
        # A reload may put Hyprland's own keymap on this keyboard.
        if event == "configreloaded" and self._keymap:
            self._set_keymap(self._keymap)

    async def forward(self, event: InputEvent) -> None:
        pointer = self._compositor.pointer
        match event:
            case KeymapEvent(text):
                self._set_keymap(text)
            # A key before any keymap is a protocol error, which would cost the box its connection.
            case KeyEvent(code, down) if self._keymap and down != (code in self._keys):
                self._keys ^= {code}
                if code in self._super_keys:
                    self._super_keys = set()
                self._keyboard.send("key", timestamp(), code, down)
            case ModifiersEvent():
                self._set_modifiers(await self._as_meant(event))
            case ScreenEvent(screen):
                self.screen = screen
            case LiftEvent():
                self._release_keys()
            case MotionEvent(x, y):
                screens = await list_screens(self._compositor.ipc)
                shown = pick_screen(screens, self.screen)
                point = shown.logical_point(x * shown.width, y * shown.height)
                # Hyprland drops a device's first motion.
                if self._is_new or isinstance(event, TouchEvent):
                    await pointer.hover(screens, point)
                pointer.warp(screens, point)
                self._is_new = False
            case ButtonEvent(code, down):
                pointer.button(code, down)
            case AxisEvent(axis, distance, notches):
                pointer.axis(axis, distance, notches)
        self._compositor.wayland.flush()

    async def _as_meant(self, state: ModifiersEvent) -> ModifiersEvent:
        """Return the modifiers to set, with Shift added where the person's desktop is copying or pasting for them.

        Omarchy binds SUPER+C and SUPER+V to send Ctrl+C and Ctrl+V to a window that is no terminal, as ours is not.
        That shows as Ctrl alone while the SUPER key is still down. A terminal in the box needs Shift as well.
        """
        if state.depressed == SUPER:
            self._super_keys = set(self._keys)
        elif state.depressed == CTRL and self._super_keys and await terminal_has_focus(self._compositor.ipc):
            return ModifiersEvent(CTRL | SHIFT, state.latched, state.locked, state.group)
        return state

    def close(self) -> None:
        self._compositor.ipc.listeners.remove(self._on_event)
        self._release_keys()
        self._compositor.pointer.release_buttons()
        self._keyboard.destroy()
        self._compositor.wayland.flush()

    def _set_keymap(self, text: bytes) -> None:
        self._keymap = text
        upload_keymap(self._keyboard, text)
        self._set_modifiers(self._modifiers)

    def _set_modifiers(self, state: ModifiersEvent) -> None:
        self._modifiers = state
        if self._keymap:
            self._keyboard.send("modifiers", state.depressed, state.latched, state.locked, state.group)

    def _release_keys(self) -> None:
        self._super_keys = set()
        while self._keys:
            self._keyboard.send("key", timestamp(), self._keys.pop(), False)
        self._set_modifiers(ModifiersEvent(0, 0, self._modifiers.locked, self._modifiers.group))
