"""Opening the panel in a terminal of its own."""

import shutil

from omabox.errors import OmaboxError
from omabox.host.launcher import own_command

TERMINALS = (
    ["xdg-terminal-exec"],
    ["foot"],
    ["alacritty", "-e"],
    ["kitty"],
    ["ghostty", "-e"],
    ["x-terminal-emulator", "-e"],
)


def panel_command(*options: str) -> list[str]:
    """Return the command that opens the panel, with these options, in the first terminal that is installed."""
    for terminal in TERMINALS:
        if shutil.which(terminal[0]):
            return [*terminal, *own_command(), "panel", *options]
    raise OmaboxError("there is no terminal to open the panel in", hint="run `omabox panel` in one")
