"""Which box a command means."""

import os
import re
import zlib
from pathlib import Path

from omabox.box import registry
from omabox.errors import UsageError
from omabox.host.caller import session_suffix
from omabox.host.worktree import find_worktree

LONGEST = 40


def checked(name: str, what: str = "box") -> str:
    if not re.fullmatch(f"[A-Za-z0-9][A-Za-z0-9_.-]{{0,{LONGEST - 1}}}", name):
        raise UsageError(
            f"{name!r} is not a {what} name",
            hint=f"use up to {LONGEST} letters, digits, dots, dashes and underscores, starting with a letter or digit",
        )
    return name


def given(name: str | None) -> str | None:
    """The name that the caller chose, if any."""
    if name is None:
        name = os.environ.get("OMABOX") or None
    return None if name is None else checked(name)


def with_suffixes(stem: str, *suffixes: str) -> str:
    tail = "".join(f"-{suffix}" for suffix in suffixes if suffix)
    return stem[: LONGEST - len(tail)] + tail


def default() -> str:
    worktree = find_worktree()
    stem = re.sub("[^A-Za-z0-9_.-]+", "-", worktree.name).lstrip("_.-").rstrip("-") if worktree else ""
    plain = with_suffixes(stem or "default", session_suffix())
    hashed = with_suffixes(stem or "default", f"{zlib.crc32(os.fsencode(worktree or '')):08x}"[:4], session_suffix())
    holder = registry.find(plain)
    taken = holder and holder.worktree != _text(worktree)
    return hashed if taken or registry.find(hashed) else plain


def chosen(name: str | None) -> str:
    """The box to act on. A person who names none gets the repo's only one."""
    if explicit := given(name):
        return explicit
    name = default()
    if session_suffix() or registry.find(name):
        return name
    worktree = _text(find_worktree())
    names = [box.info.name for box in registry.all_boxes() if box.worktree == worktree and not box.throwaway]
    if len(names) > 1:
        raise UsageError(f"there are {len(names)} boxes here: {', '.join(names)}", hint="pick one with -b NAME")
    return names[0] if names else name


def _text(path: Path | None) -> str | None:
    return str(path) if path else None
