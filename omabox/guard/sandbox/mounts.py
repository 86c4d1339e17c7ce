"""The sandbox's view of the files, as arguments for bubblewrap."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from omabox.guard.sandbox import private_folders
from omabox.guard.sandbox.private_folders import CACHES_INSIDE, PrivateFolders
from omabox.guard.sandbox.protected import linked_worktrees
from omabox.guard.sandbox.rules import Rules
from omabox.system import folders

DRIVES = "/run/media"


def own_places() -> list[Path]:
    """Return omabox's folders that are always hidden. Make its config and state folders before a command can."""
    for folder in (folders.config(), folders.state()):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    places = [folders.runtime(), folders.state(), folders.data() / "saves", private_folders.of_all_workspaces()]
    session = os.environ.get("XDG_RUNTIME_DIR", "")
    return [*places, Path(session)] if os.path.isabs(session) else places


def _real(places: Iterable[Path]) -> set[Path]:
    return {Path(os.path.realpath(place)) for place in places if os.path.exists(place)}


def _is_under(place: Path, parents: set[Path]) -> bool:
    return not parents.isdisjoint([place, *place.parents])


def _needed_from_tmp(rules: Rules) -> set[Path]:
    """Return the entries of the host's /tmp that hold a repo, HOME or programs, and so must show in the private one."""
    programs = [Path(sys.executable), *map(Path, os.get_exec_path())]
    places = [Path.home(), rules.workspace, *rules.writable, *rules.shown, *programs]
    needed = _real([*places, *linked_worktrees(rules.workspace)])
    return {Path(*place.parts[:3]) for place in needed if place.parts[1:2] == ("tmp",) and len(place.parts) > 2}


def mount_arguments(rules: Rules, protected: Iterable[Path], private: PrivateFolders) -> Iterator[str]:
    python = [Path(sys.base_prefix, sys.platlibdir), Path(sys.executable)]
    own, read_only = _real(own_places()), _real([*protected, folders.config()])
    write_denied = _real(rules.read_only)
    writable = {place for place in _real(rules.writable) if not _is_under(place, own | write_denied)}
    hidden = own | (_real(rules.hidden) - _real(rules.shown))
    exceptions = _real([*rules.shown, *python])
    shown = {place for place in exceptions if _is_under(place, hidden) and not _is_under(place, own)}

    def is_readable(place: Path) -> bool:
        """Return whether the most specific rule over a place leaves it readable."""
        nearest = next((p for p in (place, *place.parents) if p in hidden | shown | writable), None)
        return nearest not in hidden

    read_only = {place for place in read_only if is_readable(place)}
    # Make each parent of a protected path a mount point too, since a mount point cannot be renamed.
    pinned = {
        parent
        for place in read_only | hidden
        for parent in place.parents
        if _is_under(parent, writable) and is_readable(parent)
    }
    from_tmp = set(filter(is_readable, _needed_from_tmp(rules))) if private.tmp else set()
    kinds = dict.fromkeys(shown | from_tmp, "--ro-bind")
    still_writable = (p for p in pinned | shown if _is_under(p, writable) and not _is_under(p, read_only))
    kinds |= dict.fromkeys([*writable, *still_writable], "--bind")
    kinds |= dict.fromkeys(read_only, "--ro-bind")
    kinds |= {place: "hide" for place in hidden if is_readable(place.parent)}

    yield from (kinds.pop(Path("/"), "--ro-bind").replace("hide", "--ro-bind"), "/", "/")
    yield from ("--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run", "--ro-bind-try", DRIVES, DRIVES)
    yield from ("--bind", str(private.caches), CACHES_INSIDE)
    if private.tmp:
        _clear_mount_points(private.tmp, kinds)
        yield from ("--bind", str(private.tmp), "/tmp")
    for place in sorted(kinds, key=lambda place: place.parts):
        if kinds[place] != "hide":
            yield from (kinds[place], str(place), str(place))
        elif place.is_dir():
            yield from ("--tmpfs", str(place))
        else:
            yield from ("--ro-bind", "/dev/null", str(place))
    for place in (Path("/run"), *(place for place, kind in kinds.items() if kind == "hide" and place.is_dir())):
        yield from ("--remount-ro", str(place))


def _clear_mount_points(private_tmp: Path, places: Iterable[Path]) -> None:
    """Remove a symlink that an earlier line left in the way of a mount, which bubblewrap would follow."""
    for place in places:
        if place.is_relative_to("/tmp"):
            inside = private_tmp / place.relative_to("/tmp")
            for step in reversed([inside, *inside.parents]):
                if step.is_relative_to(private_tmp) and step.is_symlink():
                    step.unlink()
