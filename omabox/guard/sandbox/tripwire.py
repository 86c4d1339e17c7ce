"""Noticing and undoing the changes to protected places that a mount cannot prevent."""

import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from omabox.system import folders


class Tripwire:
    """Detects what a mount cannot prevent: a missing protected path that appears, and a symlink that is replaced."""

    def __init__(self, places: Iterable[Path]) -> None:
        self._missing = [place for place in places if not os.path.lexists(place)]
        self._links = {place: os.readlink(place) for place in places if place.is_symlink()}

    def changed(self) -> list[Path]:
        links = [link for link, target in self._links.items() if not link.is_symlink() or os.readlink(link) != target]
        return [*links, *filter(os.path.lexists, self._missing)]

    def undo(self, changed: list[Path]) -> Path:
        """Put these places back as they were, and return the folder to which what was there has been moved."""
        kept = folders.state() / "set-aside" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        for number, place in enumerate(changed):
            if os.path.lexists(place):
                kept.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.move(place, kept / f"{number}-{place.name}")
            if place in self._links:
                place.symlink_to(self._links[place])
        return kept
