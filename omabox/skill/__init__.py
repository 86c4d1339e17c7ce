"""The guide that teaches agents to use boxes, and putting it where they look."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from omabox.guard.agents import folders_of_settings
from omabox.system import folders

NAME = "omabox"
SOURCE = Path(__file__).parent / NAME
Topic = Literal["web", "native", "omarchy", "tests", "guards"]


def text(topic: Topic | None = None) -> str:
    """Return the guide's core, or its page on a topic."""
    return (SOURCE / (f"references/{topic}.md" if topic else "SKILL.md")).read_text(encoding="utf-8")


def _installed_copy() -> Path:
    """Return where the guide is installed. It is outside omabox's environment, whose path changes with Python."""
    return folders.data() / "skill" / NAME


def _made_folders() -> Path:
    """Return the file that lists the folders that `install` made, so that `remove` deletes no others."""
    return _installed_copy().with_name("made-folders")


def _link_paths() -> list[Path]:
    """Return where to link the guide. As for Omarchy's own skill, four agents always get it, and others if in use."""
    home = Path.home()
    others = [home / ".gemini/config", home / ".hermes", *home.glob(".hermes/profiles/*")]
    agents = [home / ".agents", *folders_of_settings(), home / ".pi/agent", *filter(Path.is_dir, others)]
    return [agent / "skills" / NAME for agent in agents]


def _is_ours(place: Path) -> bool:
    return place.is_symlink() and place.readlink() == _installed_copy()


def install(notify: Callable[[str], None]) -> list[Path]:
    """Install the guide and link it for each agent. Return the symlinks that are new."""
    for page in SOURCE.rglob("*.md"):
        folders.replace_file(_installed_copy() / page.relative_to(SOURCE), page.read_bytes(), 0o644)
    added = []
    for place in _link_paths():
        if os.path.lexists(place):
            if not _is_ours(place):
                notify(f"{place} is not omabox's, and is left as it is")
            continue
        with _made_folders().open("ab") as made:
            made.writelines(os.fsencode(parent) + b"\0" for parent in place.parents if not parent.exists())
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(_installed_copy())
        added.append(place)
    return added


def remove() -> list[Path]:
    removed = list(filter(_is_ours, _link_paths()))
    for place in removed:
        place.unlink()
    made = _made_folders().read_bytes().split(b"\0") if _made_folders().exists() else []
    for folder in sorted(filter(None, made), key=len, reverse=True):
        # An agent may have put something of its own there since.
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    folders.remove_tree(_installed_copy().parent)
    return removed
