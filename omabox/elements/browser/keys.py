"""Key events for a page, as a US keyboard would send them."""

import re
import string
from collections.abc import Iterator

from omabox.elements.browser.cdp import Params
from omabox.errors import UsageError

# The name of the key, its code for Windows, and its bit among the modifiers.
MODIFIERS = {
    "alt": ("Alt", 18, 1),
    **dict.fromkeys(["ctrl", "control"], ("Control", 17, 2)),
    **dict.fromkeys(["meta", "super", "cmd", "win"], ("Meta", 91, 4)),
    "shift": ("Shift", 16, 8),
}
SHIFT = 8
INPUT_METHOD_CODE = 229
NAMED = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Insert": 45,
    "Delete": 46,
    "ContextMenu": 93,
    **{f"F{number}": 111 + number for number in range(1, 13)},
    **{name: code for name, code, _ in MODIFIERS.values()},
}
ALIASES = {
    **{name.lower().removeprefix(prefix): name for name in NAMED for prefix in ("", "arrow")},
    "return": "Enter",
    "\n": "Enter",
    "\t": "Tab",
    "esc": "Escape",
    "del": "Delete",
    "space": " ",
    "ctrl": "Control",
    "prior": "PageUp",
    "next": "PageDown",
    "page_up": "PageUp",
    "page_down": "PageDown",
    "menu": "ContextMenu",
}
# Each key's two characters, its name and its code.
PRINTING = [
    *((letter.lower() + letter, f"Key{letter}", ord(letter)) for letter in string.ascii_uppercase),
    *((f"{digit}{sign}", f"Digit{digit}", 48 + digit) for digit, sign in enumerate(")!@#$%^&*(")),
    *((";:", "Semicolon", 186), ("=+", "Equal", 187), (",<", "Comma", 188), ("-_", "Minus", 189), ("  ", "Space", 32)),
    *((".>", "Period", 190), ("/?", "Slash", 191), ("`~", "Backquote", 192), ("[{", "BracketLeft", 219)),
    *(("\\|", "Backslash", 220), ("]}", "BracketRight", 221), ("'\"", "Quote", 222)),
]
KEY_OF = {character: key for key in PRINTING for character in key[0]}


def _held(names: list[str]) -> list[tuple[str, int, int]]:
    for name in names:
        if name.strip().lower() not in MODIFIERS:
            raise UsageError(f"{name!r} is not a modifier", hint="use ctrl, shift, alt or meta")
    return list(dict.fromkeys(MODIFIERS[name.strip().lower()] for name in names))


def modifier_bits(mods: str) -> int:
    return sum(bit for *_, bit in _held(re.split("[+,]", mods) if mods else []))


def _event(kind: str, key: str, name: str, code: int, bits: int, text: str = "") -> Params:
    return {"type": kind, "key": key, "code": name, "windowsVirtualKeyCode": code, "modifiers": bits, "text": text}


def _stroke(key: str, bits: int) -> Iterator[Params]:
    if key in NAMED:
        name, code = key, NAMED[key]
        text = "\r" if key == "Enter" else ""
    else:
        characters, name, code = KEY_OF.get(key, (key * 2, "", 0))
        if bits:
            key = characters[1] if bits & SHIFT else characters[0]
        text = key
    # With a modifier other than Shift, a key is a shortcut and types nothing.
    if bits & ~SHIFT:
        text = ""
    yield _event("keyDown" if text else "rawKeyDown", key, name, code, bits, text)
    yield _event("keyUp", key, name, code, bits)


def for_combo(combo: str) -> list[Params]:
    *names, last = re.split(r"\+(?=.)", combo.strip() or combo)
    held = _held(names)
    key = ALIASES.get(last.lower(), last if len(last) == 1 else "")
    if not key:
        raise UsageError(f"{last!r} is not a key", hint="use a character or a name such as Enter, Tab, Left or F5")
    downs, ups, bits = [], [], 0
    for name, code, bit in held:
        ups.append(_event("keyUp", name, f"{name}Left", code, bits))
        bits |= bit
        downs.append(_event("rawKeyDown", name, f"{name}Left", code, bits))
    return [*downs, *_stroke(key, bits), *reversed(ups)]


def around_insertion(text: str) -> tuple[Params, Params]:
    """Return the key events that an input method sends before and after it commits a text."""
    last = text[-1] if text[-1].isprintable() else "Process"
    _, name, code = KEY_OF.get(last, ("", "", INPUT_METHOD_CODE))
    return _event("rawKeyDown", "Process", "", INPUT_METHOD_CODE, 0), _event("keyUp", last, name, code, 0)


def for_text(text: str) -> list[Params]:
    return [event for character in text for event in _stroke(ALIASES.get(character, character), 0)]
