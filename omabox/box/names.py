"""Which box a command means."""

import os
import re
from typing import Annotated

from msgspec import Meta

from omabox.box import registry
from omabox.errors import UsageError
from omabox.host import git_root
from omabox.host.caller import session_suffix
from omabox.host.default_names import LONGEST, for_worktree

PATTERN = f"[A-Za-z0-9][A-Za-z0-9_.-]{{0,{LONGEST - 1}}}"
Name = Annotated[str, Meta(pattern=f"^{PATTERN}$")]


def checked(name: str, what: str = "box") -> str:
    if not re.fullmatch(PATTERN, name):
        raise UsageError(
            f"{name!r} is not a {what} name",
            hint=f"use up to {LONGEST} letters, digits, dots, dashes and underscores, starting with a letter or digit",
        )
    return name


def given(name: str | None) -> str | None:
    """Return the name that the caller chose, if any."""
    if name is None:
        name = os.environ.get("OMABOX") or None
    return None if name is None else checked(name)


def default() -> str:
    worktree = git_root.find(git_root.current_folder())
    plain, hashed = for_worktree(worktree)
    holder = registry.find(plain)
    taken = holder and holder.worktree != worktree
    return hashed if taken or registry.find(hashed) else plain


def chosen(name: str | None) -> str:
    """Return the box to act on. A person who names none gets the repo's only one."""
    if explicit := given(name):
        return explicit
    name = default()
    if session_suffix() or registry.find(name):
        return name
    worktree = git_root.find(git_root.current_folder())
    names = [box.info.name for box in registry.all_boxes() if box.worktree == worktree and not box.throwaway]
    if len(names) > 1:
        raise UsageError(f"there are {len(names)} boxes here: {', '.join(names)}", hint="pick one with -b NAME")
    return names[0] if names else name
