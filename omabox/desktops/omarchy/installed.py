"""Finding the Omarchy that the user has installed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from omabox.desktops import Design, PortableOptions
from omabox.desktops.omarchy import PACKAGED


class Installed(NamedTuple):
    version: int
    root: Path

    @property
    def shell_programs(self) -> list[str]:
        return ["quickshell"] if self.version == 4 else ["waybar", "mako", "swaybg"]

    def design(self, options: PortableOptions) -> Design:
        from omabox.desktops.omarchy import four, three

        if self.version == 4:
            return four.design(self.root, options)
        return three.design(self.root, options)


def find_omarchy() -> Installed | None:
    # Look for version 4 first: an upgrade leaves version 3's folder as a symlink.
    roots = [os.environ.get("OMARCHY_PATH"), _configured_root(), PACKAGED, Path.home() / ".local/share/omarchy"]
    for root in (Path(os.path.realpath(root)) for root in roots if root):
        if os.path.isfile(root / "shell/shell.qml"):
            return Installed(4, root)
        if os.path.isfile(root / "default/hypr/autostart.conf"):
            return Installed(3, root)
    return None


def _configured_root() -> str | None:
    try:
        text = Path("/etc/omarchy.conf").read_text(errors="replace")
    except OSError:
        return None
    found = re.search(r"""^\s*(?:export\s+)?OMARCHY_PATH=["']?([^"'\n]+)""", text, re.MULTILINE)
    return found[1].strip() if found else None
