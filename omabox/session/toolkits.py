"""Which toolkit draws a process's windows, by the libraries that it has loaded."""

import re
from pathlib import Path
from typing import Literal

from omabox.compositor.input_method import is_chromium


def toolkit_of(pid: int) -> Literal["gtk", "qt", "hidden"] | None:
    """Return the toolkit through which the process shows its widgets, if it is one that omabox knows."""
    try:
        libraries = Path(f"/proc/{pid}/maps").read_bytes()
    except PermissionError:
        # A password manager keeps other processes from reading its memory.
        return "hidden"
    except OSError:
        return None
    # Chromium and Electron load GTK, but do not expose their pages through it.
    if is_chromium(pid):
        return None
    # A Qt app may load GTK for its theme.
    if re.search(rb"libQt[56]Gui", libraries):
        return "qt"
    return "gtk" if re.search(rb"libgtk-[34]", libraries) else None
