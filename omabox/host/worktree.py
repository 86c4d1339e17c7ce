"""The git worktree that a command was started in, and the folders that git keeps for it."""

from pathlib import Path

from omabox.host import git_root


def current_folder() -> Path:
    return Path(git_root.current_folder())


def find_worktree(folder: Path | None = None) -> Path | None:
    root = git_root.find(str(folder or current_folder()))
    return None if root is None else Path(root)


def outside_git_folders(worktree: Path) -> list[Path]:
    """Return what git needs beyond a linked worktree's or a submodule's own folder."""
    return [folder for folder in git_folders(worktree) if not folder.is_relative_to(worktree)]


def git_folders(worktree: Path) -> list[Path]:
    found = git_root.git_folder(str(worktree))
    if found is None:
        return []
    own, common = Path(found), Path(git_root.read_pointer(f"{found}/commondir") or found)
    return list(filter(git_root.is_git_folder, [common] if own.is_relative_to(common) else [common, own]))


def worktree_of(entry: Path) -> Path | None:
    """Return the linked worktree that a folder in .git/worktrees stands for."""
    marker = git_root.read_pointer(f"{entry}/gitdir")
    return Path(marker).parent if marker else None
