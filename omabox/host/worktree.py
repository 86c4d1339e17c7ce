"""The git worktree that a command was started in."""

import os
from pathlib import Path


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return Path("/")


def find_worktree(folder: Path | None = None) -> Path | None:
    folder = folder or current_folder()
    return next((parent for parent in (folder, *folder.parents) if _git_folder(parent)), None)


def outside_git_folders(worktree: Path) -> list[Path]:
    """What git needs beyond a linked worktree's or a submodule's own folder."""
    return [folder for folder in git_folders(worktree) if not folder.is_relative_to(worktree)]


def git_folders(worktree: Path) -> list[Path]:
    own = _git_folder(worktree)
    if own is None:
        return []
    common = _pointer(own / "commondir", "") or own
    return list(filter(_is_git_folder, [common] if own.is_relative_to(common) else [common, own]))


def worktree_of(entry: Path) -> Path | None:
    """Return the linked worktree that a folder in .git/worktrees stands for."""
    marker = _pointer(entry / "gitdir", "")
    return marker.parent if marker else None


def _git_folder(worktree: Path) -> Path | None:
    folder = _pointer(worktree / ".git", "gitdir:") or Path(os.path.realpath(worktree / ".git"))
    return folder if _is_git_folder(folder) else None


def _is_git_folder(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD")


def _pointer(file: Path, prefix: str) -> Path | None:
    if not os.path.isfile(file) or not os.access(file, os.R_OK):
        return None
    target = os.fsdecode(file.read_bytes()).removeprefix(prefix).strip().replace("\0", "")
    return Path(os.path.realpath(file.parent / target))
