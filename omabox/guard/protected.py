"""The places that no sandboxed command may change, even in a folder where it may write."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import omabox
from omabox import folders
from omabox.box.bounds import RUN_LATER
from omabox.box.repo import git_folders
from omabox.guard import agents, policy
from omabox.guard.rules import Rules

GIT_DEADLINE = 10


def protected_places(rules: Rules) -> list[Path]:
    """Some may not exist."""
    places = [*rules.read_only, policy.list_path(), folders.data(), folders.cache(), folders.config().parent / "git"]
    places += [
        *agents.folders_of_settings(),
        *(root / name for root in {*rules.writable, Path.home()} for name in RUN_LATER),
    ]
    # omabox's own calls run outside the sandbox.
    places += [Path(omabox.__file__).parent, Path(sys.prefix)]
    for worktree in _worktrees(rules.writable):
        places += _of_git(worktree, config=not rules.git_config_is_writable)
    return [place for place in dict.fromkeys(places) if _may_write(rules, place)]


def _may_write(rules: Rules, place: Path) -> bool:
    forms = (Path(os.path.realpath(place)), Path(os.path.realpath(place.parent), place.name))
    # A workspace may be inside one, as Claude Code's worktrees are; only the user's own rules close that.
    covers = place in rules.read_only and any(root.is_relative_to(forms[0]) for root in rules.writable)
    return covers or any(form.is_relative_to(root) and form != root for form in forms for root in rules.writable)


def _worktrees(roots: list[Path], depth: int = 2) -> Iterator[Path]:
    for root in roots:
        if os.path.lexists(root / ".git"):
            yield root
        if depth:
            with contextlib.suppress(OSError), os.scandir(root) as entries:
                inner = [
                    e for e in entries if e.is_dir(follow_symlinks=False) and e.name not in (".git", "node_modules")
                ]
                yield from _worktrees([Path(entry.path) for entry in inner], depth - 1)


def _of_git(worktree: Path, *, config: bool) -> Iterator[Path]:
    if (marker := worktree / ".git").is_symlink() or not marker.is_dir():
        yield marker
    pending = git_folders(worktree)
    for folder in pending:
        pending += [
            head.parent
            for pattern in ("worktrees/*", "modules/*", "modules/*/*")
            for head in folder.glob(f"{pattern}/HEAD")
            if head.parent.name != "logs"
        ]
        if (folder / "objects").is_dir():
            # Only what exists can be mounted read-only.
            with contextlib.suppress(OSError):
                (folder / "hooks").mkdir()
        yield from (folder / name for name in ("hooks", "commondir", *(("config", "config.worktree") * config)))
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["git", "config", "--type=path", "core.hooksPath"]
        named = subprocess.run(command, cwd=worktree, capture_output=True, timeout=GIT_DEADLINE, check=True).stdout
        hooks = worktree / os.fsdecode(named).strip()
        # Husky's stubs run the scripts beside their folder.
        yield hooks.parent if hooks.name == "_" else hooks


class Tripwire:
    """A mount can protect neither a missing file nor a link itself, so those are put back afterwards."""

    def __init__(self, places: list[Path]) -> None:
        self._missing = [place for place in places if not os.path.lexists(place)]
        self._links = {place: os.readlink(place) for place in places if place.is_symlink()}
        self._missing += [Path(os.path.realpath(link)) for link in self._links if not link.exists()]

    def undo(self) -> tuple[list[Path], Path]:
        """What had been made or replaced, and the folder to which that has been moved."""
        changed = [link for link, target in self._links.items() if not link.is_symlink() or os.readlink(link) != target]
        changed += filter(os.path.lexists, self._missing)
        kept = folders.state() / "set-aside" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        for number, place in enumerate(changed):
            if os.path.lexists(place):
                kept.mkdir(mode=0o700, parents=True, exist_ok=True)
                shutil.move(place, kept / f"{number}-{place.name}")
            if place in self._links:
                place.symlink_to(self._links[place])
        return changed, kept
