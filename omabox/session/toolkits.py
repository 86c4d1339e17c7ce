"""Which toolkit draws a process's windows, by the libraries that it has loaded."""

import re
from pathlib import Path
from typing import Literal

from omabox.compositor.input_method import is_chromium
from omabox.system.browsers import NO_ACCESSIBILITY_FLAG

Toolkit = Literal["gtk", "qt", "chromium", "firefox", "java", "hidden"]

# The first match counts. Firefox is built on GTK, and Java and Qt may load GTK for their themes.
LIBRARIES: list[tuple[bytes, Toolkit | None]] = [
    (rb"/libxul\.so", "firefox"),
    (rb"/libatk-wrapper\.so", "java"),
    (rb"libQt[56]Gui", "qt"),
    # LibreOffice may load a JVM, but draws with GTK.
    (rb"/libvclplug_gtk", "gtk"),
    # Swing without its bridge.
    (rb"/libawt_xawt\.so", None),
    (rb"libgtk-[34]", "gtk"),
]


def toolkit_of(pid: int) -> Toolkit | None:
    """Return the toolkit through which the process shows its widgets, or None if it is not expected to show any.

    "chromium" includes Electron, and "gtk" includes LibreOffice and WebKitGTK. "hidden" is a process that cannot be
    inspected, as a password manager keeps others from reading its memory.
    """
    try:
        libraries = Path(f"/proc/{pid}/maps").read_bytes()
        command_line = Path(f"/proc/{pid}/cmdline").read_bytes()
    except PermissionError:
        return "hidden"
    except OSError:
        return None
    if is_chromium(pid):
        return None if NO_ACCESSIBILITY_FLAG.encode() in command_line else "chromium"
    return next((toolkit for pattern, toolkit in LIBRARIES if re.search(pattern, libraries)), None)
