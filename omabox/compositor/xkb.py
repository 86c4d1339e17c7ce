"""The few calls of libxkbcommon that omabox needs. Its Python binding has no wheel, hence ctypes."""

import ctypes
from ctypes import c_char_p, c_int, c_uint32, c_void_p
from typing import Any, NamedTuple

EVDEV_OFFSET = 8  # XKB numbers keys this much above the kernel and Wayland.
KEY_DOWN = 1
MODS_DEPRESSED, MODS_LOCKED = 1, 4
TEXT_FORMAT = 1
NO_ENVIRONMENT_NAMES = 2
CASE_INSENSITIVE = 1

_library = ctypes.CDLL("libxkbcommon.so.0")


def _function(name: str, result: Any, *arguments: Any) -> Any:
    function = getattr(_library, f"xkb_{name}")
    function.restype, function.argtypes = result, arguments
    return function


_context_new = _function("context_new", c_void_p, c_int)
_context_unref = _function("context_unref", None, c_void_p)
_keymap_new = _function("keymap_new_from_names", c_void_p, c_void_p, c_void_p, c_int)
_keymap_unref = _function("keymap_unref", None, c_void_p)
_keymap_text = _function("keymap_get_as_string", c_void_p, c_void_p, c_int)
_keymap_layouts = _function("keymap_num_layouts", c_uint32, c_void_p)
_key_name = _function("keymap_key_get_name", c_char_p, c_void_p, c_uint32)
_state_new = _function("state_new", c_void_p, c_void_p)
_state_unref = _function("state_unref", None, c_void_p)
_state_update_key = _function("state_update_key", c_int, c_void_p, c_uint32, c_int)
_state_mods = _function("state_serialize_mods", c_uint32, c_void_p, c_int)
_state_keysym = _function("state_key_get_one_sym", c_uint32, c_void_p, c_uint32)
_keysym_from_name = _function("keysym_from_name", c_uint32, c_char_p, c_int)
_keysym_to_utf32 = _function("keysym_to_utf32", c_uint32, c_uint32)
_utf32_to_keysym = _function("utf32_to_keysym", c_uint32, c_uint32)
_free = ctypes.CDLL(None).free
_free.argtypes = [c_void_p]


class Names(NamedTuple):
    rules: str = ""
    model: str = ""
    layout: str = ""
    variant: str = ""
    options: str = ""


class Effect(NamedTuple):
    """The effect of holding some keys: the modifiers that are depressed and locked, and each key's keysym."""

    depressed: int
    locked: int
    keysyms: dict[int, int]


def keysym_named(name: str) -> int:
    """Return the keysym with that name, or 0 if there is none."""
    if not name.isascii() or not name.isprintable():
        return 0
    return int(_keysym_from_name(name.encode(), 0) or _keysym_from_name(name.encode(), CASE_INSENSITIVE))


def keysym_of(character: str) -> int:
    return int(_utf32_to_keysym(ord(character)))


def character_of(keysym: int) -> str:
    point = _keysym_to_utf32(keysym)
    return chr(point) if point else ""


class Keymap:
    """A compiled keymap. Key codes are the kernel's. Raises ValueError if the names do not compile."""

    def __init__(self, names: Names) -> None:
        context = _context_new(NO_ENVIRONMENT_NAMES)
        self._keymap = context and _keymap_new(context, (c_char_p * 5)(*(name.encode() for name in names)), 0)
        _context_unref(context)
        if not self._keymap:
            raise ValueError(names)
        self.layouts: int = _keymap_layouts(self._keymap)
        pointer = _keymap_text(self._keymap, TEXT_FORMAT)
        self.text = ctypes.string_at(pointer).decode()
        _free(pointer)

    def __del__(self) -> None:
        _keymap_unref(self._keymap)

    def key_name(self, code: int) -> str:
        return str(_key_name(self._keymap, code + EVDEV_OFFSET).decode())

    def holding(self, held: tuple[int, ...], codes: range = range(0)) -> Effect:
        state = _state_new(self._keymap)
        for code in held:
            _state_update_key(state, code + EVDEV_OFFSET, KEY_DOWN)
        keysyms = {code: _state_keysym(state, code + EVDEV_OFFSET) for code in codes}
        effect = Effect(_state_mods(state, MODS_DEPRESSED), _state_mods(state, MODS_LOCKED), keysyms)
        _state_unref(state)
        return effect
