"""Which real keys give a character or a combination under a keyboard layout."""

import re
import unicodedata
from typing import NamedTuple

from omabox.compositor import xkb
from omabox.errors import UsageError

KEY_CODES = range(1, 248)  # X11 supports no higher ones.
# The letter, digit and punctuation keys. Every toolkit passes them on, and they carry no bind of their own.
MAIN_KEYS = [*range(2, 14), *range(16, 28), *range(30, 42), *range(43, 54)]
EXTRA_ISO_KEY = 86
MAX_GROUPS = 4
# A Latin letter that the layout lacks goes where a US keyboard has it, which is where shortcuts look.
US_POSITIONS = {
    ord(letter): first + offset
    for first, row in ((16, "qwertyuiop"), (30, "asdfghjkl"), (44, "zxcvbnm"))
    for offset, letter in enumerate(row)
}

MODIFIER_KEYSYMS = {
    **dict.fromkeys(["ctrl", "control"], "Control_L"),
    **dict.fromkeys(["super", "win", "meta", "cmd", "logo", "mod4"], "Super_L"),
    "shift": "Shift_L",
    "alt": "Alt_L",
    "altgr": "ISO_Level3_Shift",
}
KEY_ALIASES = {
    **MODIFIER_KEYSYMS,
    **{f"arrow{way}": way for way in ("up", "down", "left", "right")},
    **dict.fromkeys(["pageup", "pgup"], "Prior"),
    **dict.fromkeys(["pagedown", "pgdn"], "Next"),
    "enter": "Return",
    "esc": "Escape",
    "del": "Delete",
    "ins": "Insert",
    "capslock": "Caps_Lock",
    "numlock": "Num_Lock",
    "printscreen": "Print",
}
TYPED_CONTROLS = {"\n": "Return", "\t": "Tab"}


class Stroke(NamedTuple):
    """A key, and the keys held down around it. `code` is None if the layout lacks `keysym`."""

    keysym: int
    code: int | None
    held: tuple[int, ...] = ()


def with_spares(spares: dict[int, int], keysyms: list[int]) -> dict[int, int]:
    """Return `spares`, which maps keysyms to key codes, plus as many of `keysyms` as there are free keys for."""
    spares = dict(spares)
    for keysym in keysyms:
        free = [code for code in MAIN_KEYS if code not in spares.values()]
        code = US_POSITIONS.get(keysym, free[0] if free else None)
        if code and keysym not in spares and code in free:
            spares[keysym] = code
    return spares


class Layout:
    def __init__(self, names: xkb.Names) -> None:
        self.names = names
        self.keymap = xkb.Keymap(names)
        # Symbols that the layout lacks go in a group of their own, as a second language would.
        self.spare_group = min(self.keymap.layouts, MAX_GROUPS - 1)
        self._strokes: dict[int, Stroke] = {}
        self._map_keysyms([()])
        shift, altgr = (self._code_of(name) for name in ("Shift_L", "ISO_Level3_Shift"))
        self._map_keysyms([(), shift, altgr, shift + altgr])

    def _map_keysyms(self, chords: list[tuple[int, ...]]) -> None:
        levels = [(held, self.keymap.holding(held, KEY_CODES).keysyms) for held in chords]
        self._strokes = {}
        for codes in ([*MAIN_KEYS, EXTRA_ISO_KEY], KEY_CODES):
            for held, keysyms in levels:
                for code in codes:
                    keysym = keysyms[code]
                    # Some toolkits ignore a character from an exotic key, such as the keypad's parentheses.
                    exotic = code > EXTRA_ISO_KEY and xkb.character_of(keysym) > " " and keysym < 0xFF00
                    if keysym and not exotic:
                        self._strokes.setdefault(keysym, Stroke(keysym, code, held))

    def _code_of(self, name: str) -> tuple[int, ...]:
        stroke = self._strokes.get(xkb.keysym_named(name))
        return (stroke.code,) if stroke and stroke.code else ()

    def _stroke(self, keysym: int) -> Stroke:
        return self._strokes.get(keysym) or Stroke(keysym, None)

    def text(self, text: str) -> list[Stroke]:
        strokes = {character: self._character(character) for character in set(text)}
        return [strokes[character] for character in text]

    def _character(self, character: str) -> Stroke:
        if character in TYPED_CONTROLS:
            return self._stroke(xkb.keysym_named(TYPED_CONTROLS[character]))
        keysym = xkb.keysym_of(character)
        if not keysym or unicodedata.category(character) == "Cc":
            raise UsageError(
                f"the text holds {character!r}, which no key types",
                hint="remove it, and press keys such as Escape or Return by name",
            )
        if keysym in self._strokes or ord(character) < 0x100:
            return self._stroke(keysym)
        # Toolkits disagree about the older names of a few symbols, but not about their Unicode ones.
        return self._stroke(0x1000000 + ord(character))

    def modifiers(self, names: list[str]) -> tuple[int, ...]:
        codes: list[int] = []
        for name in names:
            if not (code := self._code_of(MODIFIER_KEYSYMS.get(name.strip().lower(), ""))):
                raise UsageError(f"{name!r} is not a modifier", hint="use ctrl, shift, alt, super or altgr")
            codes += code
        return tuple(dict.fromkeys(codes))

    def combo(self, combo: str) -> Stroke:
        # The last part may itself be a plus sign, as in `ctrl++`.
        *modifiers, name = re.split(r"\+(?=.)", combo.strip() or combo)
        held = self.modifiers(modifiers)
        if len(name) == 1:
            # With modifiers a letter names its key, so SUPER+W gains no Shift.
            stroke = self._character(name.lower()[0] if modifiers else name)
        elif keysym := xkb.keysym_named(KEY_ALIASES.get(name.strip().lower(), name.strip())):
            stroke = self._stroke(keysym)
        else:
            raise UsageError(
                f"{name!r} is not a key",
                hint="use a character or a name such as Return, Tab, Escape, Left or F5; type text with --text",
            )
        return stroke._replace(held=tuple(dict.fromkeys(held + stroke.held)))

    def keymap_with(self, spares: dict[int, int]) -> str:
        """Return the keymap's text, with each keysym of `spares` on its key in the spare group."""
        group = f"Group{self.spare_group + 1}"
        keys = "".join(
            f'key <{self.keymap.key_name(code)}> {{ type[{group}]="ONE_LEVEL", symbols[{group}]=[{keysym:#x}] }};\n'
            for keysym, code in spares.items()
        )
        # The symbols are the last section of the text.
        body = self.keymap.text.rstrip().removesuffix("};").rstrip().removesuffix("};")
        return f"{body}{keys}}};\n}};\n"
