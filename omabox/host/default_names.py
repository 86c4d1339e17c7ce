"""The names that a box may have when nobody names it. Routine commands load this, so it imports little."""

import os
import zlib

from omabox.host.caller import session_suffix

LONGEST = 40


def with_suffixes(stem: str, *suffixes: str) -> str:
    tail = "".join(f"-{suffix}" for suffix in suffixes if suffix)
    return stem[: LONGEST - len(tail)] + tail


def for_worktree(worktree: str | None) -> tuple[str, str]:
    """Return the usual name, and the one for when a box of another worktree has that."""
    name = os.path.basename(worktree or "")
    spaced = "".join(each if each.isascii() and (each.isalnum() or each in "_.-") else " " for each in name)
    stem = "-".join(spaced.split()).lstrip("_.-").rstrip("-") or "default"
    digest = f"{zlib.crc32(os.fsencode(worktree or '')):08x}"[:4]
    return with_suffixes(stem, session_suffix()), with_suffixes(stem, digest, session_suffix())
