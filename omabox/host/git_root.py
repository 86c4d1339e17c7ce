"""Finding the git worktree that a folder is in. Routine commands load this, so it does without pathlib."""

import os


def current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return "/"


def find(folder: str) -> str | None:
    while not git_folder(folder):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return folder


def git_folder(worktree: str) -> str | None:
    marker = os.path.join(worktree, ".git")
    if not os.path.exists(marker):
        return None
    folder = read_pointer(marker, "gitdir:") or os.path.realpath(marker)
    return folder if is_git_folder(folder) else None


def is_git_folder(folder: "str | os.PathLike[str]") -> bool:
    return os.path.isfile(os.path.join(folder, "HEAD"))


def read_pointer(path: str, prefix: str = "") -> str | None:
    """Return the place that one of git's small files names, or None if there is no such file."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        target = os.fsdecode(file.read()).removeprefix(prefix).strip().replace("\0", "")
    return os.path.realpath(os.path.join(os.path.dirname(path), target))
