"""Recognising a terminal, where Ctrl+C and Ctrl+V do not copy and paste."""

import re

from omabox.compositor.ipc import Ipc
from omabox.system.hyprland_replies import ACTIVE_WINDOW

# Each of these copies with Ctrl+Shift+C and pastes with Ctrl+Shift+V. A class may start with a reversed domain.
TERMINAL_CLASS = re.compile(r"(.*\.)?(foot|footclient|alacritty|kitty|ghostty|wezterm|konsole|.*terminal)", re.I)


async def terminal_has_focus(ipc: Ipc) -> bool:
    window = await ipc.query(ACTIVE_WINDOW)
    # Omarchy tags its terminals, whatever their class. A tag that comes from a rule ends in a star.
    return "terminal" in window.tags or "terminal*" in window.tags or bool(TERMINAL_CLASS.fullmatch(window.app_class))
