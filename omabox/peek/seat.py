"""The user's keyboard and mouse over the window, and when their SUPER keys go to the box.

The window gets SUPER keys by asking the compositor to inhibit its shortcuts. That request ends with the window, and
counts only while the window has the focus, so the user's keys come back whatever happens to omabox.
"""

import os
from collections.abc import Callable
from typing import Any

from pywayland.protocol.cursor_shape_v1 import WpCursorShapeManagerV1
from pywayland.protocol.keyboard_shortcuts_inhibit_unstable_v1 import ZwpKeyboardShortcutsInhibitManagerV1

from omabox.actions.people import (
    AxisEvent,
    ButtonEvent,
    InputEvent,
    KeyEvent,
    KeymapEvent,
    LiftEvent,
    ModifiersEvent,
    MotionEvent,
)
from omabox.compositor.wayland import Wayland
from omabox.peek.surface import Surface

HAS_POINTER, HAS_KEYBOARD = 1, 2
ARROW = 1
ESCAPE_KEY = 1
ALT, SUPER = 8, 64
# Ctrl, Shift, Alt and SUPER, left and right.
MODIFIER_KEYS = {29, 97, 42, 54, 56, 100, 125, 126}


class Seat:
    def __init__(self, wayland: Wayland, window: Surface, on_capture: Callable[[bool], None]) -> None:
        self._wayland, self._window, self._on_capture = wayland, window, on_capture
        # Set while a person drives.
        self._send: Callable[[InputEvent], None] | None = None
        self._keymap: KeymapEvent | None = None
        self._modifiers = ModifiersEvent(0, 0, 0, 0)
        self._focused = self._pointer_inside = self._keys_to_box = False
        # SUPER+ALT+ESC reverses the setting. It sends one combination to the box if SUPER keys are the user's,
        # and otherwise gives them back until the focus or the pointer leaves the window.
        self._capture_once = self._suspended = False
        self._scrolling: dict[int, AxisEvent] = {}
        self._keyboard: Any = None
        self._pointer: Any = None
        self._inhibitor: Any = None
        optional = (ZwpKeyboardShortcutsInhibitManagerV1, WpCursorShapeManagerV1)
        self._inhibit_manager, self._shape_manager = (
            wayland.bind(kind, 1) if wayland.offers(kind) else None for kind in optional
        )
        wayland.seat.dispatcher["capabilities"] = self._on_capabilities

    def connect(self, send: Callable[[InputEvent], None] | None) -> None:
        self._send = send
        if self._keymap:
            self._emit(self._keymap)
            self._emit(self._modifiers)
        self._update_capture()

    def keys_to_box(self, on: bool) -> None:
        self._keys_to_box = on
        self._update_capture()

    def _emit(self, event: InputEvent) -> None:
        if self._send:
            self._send(event)

    def _on_capabilities(self, seat: Any, capabilities: int) -> None:
        if capabilities & HAS_KEYBOARD and not self._keyboard:
            self._keyboard = self._listen(
                seat.get_keyboard(), "keyboard", "keymap", "enter", "leave", "key", "modifiers"
            )
        if capabilities & HAS_POINTER and not self._pointer:
            events = ("enter", "leave", "motion", "button", "axis_discrete", "axis", "frame")
            self._pointer = self._listen(seat.get_pointer(), "pointer", *events)
            self._cursor = self._shape_manager and self._shape_manager.get_pointer(self._pointer)

    def _listen(self, device: Any, kind: str, *events: str) -> Any:
        for event in events:
            device.dispatcher[event] = getattr(self, f"_{kind}_{event}")
        return device

    def _keyboard_keymap(self, _: object, kind: int, descriptor: int, size: int) -> None:
        text = os.pread(descriptor, size, 0).rstrip(b"\0")
        os.close(descriptor)
        if text:
            self._keymap = KeymapEvent(text)
            self._emit(self._keymap)

    def _keyboard_enter(self, *_: object) -> None:
        self._focused = True
        self._update_capture()

    def _keyboard_leave(self, *_: object) -> None:
        self._focused = self._capture_once = self._suspended = False
        self._emit(LiftEvent())
        self._update_capture()

    def _keyboard_modifiers(self, _: object, serial: int, *state: int) -> None:
        self._modifiers = ModifiersEvent(*state)
        self._emit(self._modifiers)

    def _keyboard_key(self, _: object, serial: int, time: int, code: int, down: int) -> None:
        if code == ESCAPE_KEY and down and self._modifiers.depressed & (SUPER | ALT) == SUPER | ALT:
            self._suspended = self._keys_to_box and self._inhibitor is not None
            self._capture_once = self._inhibitor is None
        else:
            self._emit(KeyEvent(code, bool(down)))
            if down and code not in MODIFIER_KEYS:
                self._capture_once = False
        self._update_capture()

    def _pointer_enter(self, pointer: Any, serial: int, surface: object, x: float, y: float) -> None:
        if self._cursor:
            self._cursor.set_shape(serial, ARROW)
        self._pointer_inside = True
        self._pointer_motion(pointer, 0, x, y)
        self._update_capture()

    def _pointer_leave(self, *_: object) -> None:
        # The user's bar takes no focus, so the pointer leaving must give them their keys back too.
        self._pointer_inside = self._suspended = False
        self._update_capture()

    def _pointer_motion(self, _: object, time: int, x: float, y: float) -> None:
        frame = self._window.frame
        fractions = ((x - frame.x) / frame.width, (y - frame.y) / frame.height)
        self._emit(MotionEvent(*(min(max(fraction, 0), 0.9999) for fraction in fractions)))

    def _pointer_button(self, _: object, serial: int, time: int, code: int, down: int) -> None:
        self._emit(ButtonEvent(code, bool(down)))

    def _pointer_axis_discrete(self, _: object, axis: int, notches: int) -> None:
        self._pending_scroll(axis).notches += notches

    def _pointer_axis(self, _: object, time: int, axis: int, distance: float) -> None:
        self._pending_scroll(axis).distance += distance

    def _pending_scroll(self, axis: int) -> AxisEvent:
        return self._scrolling.setdefault(axis, AxisEvent(1 if axis else 0, 0, 0))

    def _pointer_frame(self, _: object) -> None:
        # Scrolling is sent only now, since compositors differ on whether axis or axis_discrete comes first.
        while self._scrolling:
            self._emit(self._scrolling.popitem()[1])

    def _update_capture(self) -> None:
        following = self._keys_to_box and self._pointer_inside and not self._suspended
        wanted = bool(self._inhibit_manager and self._send and self._focused and (self._capture_once or following))
        if wanted == (self._inhibitor is not None):
            return
        if wanted and self._inhibit_manager:
            self._inhibitor = self._inhibit_manager.inhibit_shortcuts(self._window.backdrop.surface, self._wayland.seat)
        else:
            self._inhibitor.destroy()
            self._inhibitor = None
        self._wayland.flush()
        self._on_capture(wanted)
