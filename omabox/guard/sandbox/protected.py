"""The places that no sandboxed command may change, even in a folder where it may write."""

import contextlib
import os
import subprocess
import sys
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

import omabox
from omabox.box.guard_limits import RUN_LATER
from omabox.guard import agents, policy
from omabox.guard.sandbox.rules import Rules
from omabox.host.worktree import git_folders, worktree_of
from omabox.system import folders
from omabox.system.deadlines import stretched

GIT_DEADLINE = stretched(10)


class Protection(IntEnum):
    """What git may still do to a place. If it is protected for two reasons, the higher counts."""

    # Check it out, since commits may hold it.
    TRACKED = 1
    # Remove it with its worktree.
    INNER_WORKTREE = 2
    # Change a harmless setting.
    GIT_CONFIG = 3
    # Nothing.
    FIXED = 4


def protected_places(rules: Rules) -> dict[Path, Protection]:
    """Return the protected paths, some of which may not exist. For a symlink, its target is included too."""
    found: dict[Path, Protection] = {}
    for place, protection in _all_places(rules):
        forms = (Path(os.path.realpath(place.parent), place.name), Path(os.path.realpath(place)))
        for form in forms:
            # A workspace may lie inside a protected folder, as Claude Code's worktrees do. That folder is then
            # protected only if the user's own rules make it read-only.
            covers = place in rules.read_only and any(root.is_relative_to(form) for root in rules.writable)
            if covers or any(form.is_relative_to(root) and form != root for root in rules.writable):
                is_untracked = protection is Protection.TRACKED and not _could_be_tracked(form, rules)
                found[form] = Protection.FIXED if is_untracked else max(protection, found.get(form, protection))
    return found


def _all_places(rules: Rules) -> Iterator[tuple[Path, Protection]]:
    fixed = [*rules.read_only, policy.list_path(), folders.config(), folders.data(), folders.cache()]
    fixed += [folders.config().parent / "git", *agents.folders_of_settings()]
    fixed += [Path.home() / name for name in RUN_LATER]
    # omabox's own calls run outside the sandbox.
    fixed += [Path(omabox.__file__).parent, Path(sys.prefix)]
    yield from ((place, Protection.FIXED) for place in fixed)
    yield from ((root / name, Protection.TRACKED) for root in rules.writable for name in RUN_LATER)
    for worktree in _worktrees(rules.writable):
        yield from _git_places(worktree, rules)


def _could_be_tracked(place: Path, rules: Rules) -> bool:
    worktrees = (root for root in rules.writable if os.path.lexists(root / ".git"))
    in_a_project = any(place.is_relative_to(root) and not Path.home().is_relative_to(root) for root in worktrees)
    return in_a_project and ".git" not in place.parts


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


def linked_worktrees(worktree: Path) -> list[Path]:
    """Return the folders that `git worktree add` has made for this repo."""
    entries = (entry for folder in git_folders(worktree) for entry in folder.glob("worktrees/*"))
    return list(filter(None, map(worktree_of, entries)))


def _git_places(worktree: Path, rules: Rules) -> Iterator[tuple[Path, Protection]]:
    def protection_of(linked: Path | None) -> Protection:
        """Return a worktree's protection. git may remove a linked one if a command could delete its files anyway."""
        is_inner = linked and linked not in rules.writable and (rules.may_write(linked) or not linked.exists())
        return Protection.INNER_WORKTREE if is_inner else Protection.FIXED

    marker = worktree / ".git"
    if marker.is_symlink() or not marker.is_dir():
        yield marker, protection_of(worktree if worktree in linked_worktrees(worktree) else None)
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
        protection = protection_of(worktree_of(folder) if folder.parent.name == "worktrees" else None)
        yield from ((folder / name, protection) for name in ("hooks", "commondir", "gitdir"))
        if not rules.git_config_is_writable:
            yield folder / "config", min(protection, Protection.GIT_CONFIG)
            yield folder / "config.worktree", protection
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = ["git", "config", "--type=path", "core.hooksPath"]
        # The PATH may lead into the workspace.
        env = os.environ | {"PATH": os.defpath}
        named = subprocess.run(command, cwd=worktree, env=env, capture_output=True, timeout=GIT_DEADLINE, check=True)
        hooks = Path(os.path.abspath(worktree / os.fsdecode(named.stdout).strip()))
        # Husky's stubs run the scripts beside their folder.
        yield hooks.parent if hooks.name == "_" else hooks, Protection.TRACKED
