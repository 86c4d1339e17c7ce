"""The user's own Omarchy."""

from pathlib import Path

PACKAGED = Path("/usr/share/omarchy")
