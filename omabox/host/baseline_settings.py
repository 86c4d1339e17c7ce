"""Where `expect` keeps baselines, and whether it updates them. The pytest plugin sets this for each test."""

from pathlib import Path
from typing import NamedTuple


class BaselineSettings(NamedTuple):
    folder: Path = Path("baselines")
    # Where the files that show a difference go.
    evidence: Path = Path("omabox-failures")
    update: bool = False


current = BaselineSettings()
