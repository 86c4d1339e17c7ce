"""The monitor runs outside the sandbox, and answers for each file that a command changes and each connection.

The mounts are what keeps a command in. The monitor adds what a mount cannot do: it refuses a protected name that does
not exist yet, lets git through, and notes what was stopped.
"""

import errno
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from omabox.guard.sandbox import file_changes, git_access
from omabox.guard.sandbox.connections import Connector
from omabox.guard.sandbox.file_changes import FileChange
from omabox.guard.sandbox.held_calls import HeldCall, held_calls
from omabox.guard.sandbox.obstacles import Obstacles
from omabox.guard.sandbox.protected import Protection
from omabox.guard.sandbox.rules import Rules


def _path_and_parents(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


class Monitor:
    def __init__(self, rules: Rules, protected: dict[Path, Protection], private_tmp: Path | None) -> None:
        self.obstacles = Obstacles()
        # The protected files that git has changed.
        self.checked_out: set[str] = set()
        self._connector = Connector(private_tmp, self.obstacles, unix_sockets=rules.unix_sockets)
        self._rules, self._roots = rules, set(map(str, rules.writable))
        self._protected = {str(place): protection for place, protection in protected.items()}

    def serve(self, listener: int) -> None:
        # Once the listener is closed, calls fail and no longer wait.
        with open(listener, "rb"):
            for call in held_calls(listener):
                if call.name == "connect":
                    threading.Thread(target=self._connector.answer, args=(call,), daemon=True).start()
                    continue
                try:
                    change = file_changes.change_of(call)
                except OSError:
                    # The arguments are bad, and the kernel will report that itself.
                    call.proceed()
                else:
                    self._answer(call, change)

    def _answer(self, call: HeldCall, change: FileChange) -> None:
        paths = [change.path, change.source] if change.kind == "rename" else [change.path]
        protections = {protection for path in paths for protection in self._protections_of(path, change)}
        if not protections:
            self._note_if_read_only(call, change)
            return call.proceed()
        exists = os.path.lexists(change.path)
        if change.kind == "mkdir" and exists:
            return call.finish(errno.EEXIST)
        if change.kind in ("unlink", "rmdir") and not exists:
            return call.finish(errno.ENOENT)
        if protections == {Protection.GIT_CONFIG} and change.source == f"{change.path}.lock" and exists:
            return self._replace_git_config(call, change)
        if self._is_allowed_for_git(call, change, protections):
            return self._carry_out_for_git(call, change, protections)
        # git tries to remove each folder that it has taken a file from.
        if change.kind == "rmdir" and not _is_empty(change.path):
            return call.finish(errno.ENOTEMPTY)
        self.obstacles.protected(next(path for path in paths if self._protections_of(path, change)))
        return call.finish(errno.EROFS)

    def _protections_of(self, path: str, change: FileChange) -> set[Protection]:
        found = set()
        for place in _path_and_parents(path):
            if place in self._protected:
                found.add(self._protected[place])
            elif place in self._roots:
                break
        # Moving or replacing a folder does the same to all that is in it.
        if change.kind in ("rename", "symlink", "rmdir"):
            found.update(kind for place, kind in self._protected.items() if place.startswith(f"{path}/"))
        return found

    def _is_allowed_for_git(self, call: HeldCall, change: FileChange, protections: set[Protection]) -> bool:
        if not file_changes.is_part_of_a_checkout(change) or self._rules.hides(Path(change.path)):
            return False
        command = git_access.git_command_of(call.thread)
        if Protection.INNER_WORKTREE in protections:
            removes = command == "worktree" and change.kind in ("unlink", "rmdir")
            return removes and protections <= {Protection.INNER_WORKTREE, Protection.TRACKED}
        return protections == {Protection.TRACKED} and command in git_access.CHECKING_OUT

    def _carry_out_for_git(self, call: HeldCall, change: FileChange, protections: set[Protection]) -> None:
        # Record it first, since the shell line may end as soon as the call is answered.
        self.checked_out.add(change.path)
        is_done = file_changes.carry_out(call, change)
        if is_done and change.kind == "rmdir" and Protection.INNER_WORKTREE in protections:
            # A worktree of the same name may be added again.
            self._protected = {
                place: protection
                for place, protection in self._protected.items()
                if protection is not Protection.INNER_WORKTREE or change.path not in _path_and_parents(place)
            }

    def _replace_git_config(self, call: HeldCall, change: FileChange) -> None:
        try:
            faults = git_access.replace_config(change.path, change.source)
        except OSError as error:
            return call.finish(error.errno or errno.EIO)
        self.obstacles.git_settings(faults)
        return call.finish(errno.EROFS if faults else 0)

    def _note_if_read_only(self, call: HeldCall, change: FileChange) -> None:
        for place in _path_and_parents(change.path):
            try:
                flags = os.statvfs(call.from_outside(place)).f_flag
            except OSError:
                continue
            exists = place == change.path
            # Making a folder that exists, or removing what is missing, would have changed nothing anyway.
            is_needless = (change.kind == "mkdir" and exists) or (change.kind in ("unlink", "rmdir") and not exists)
            if flags & os.ST_RDONLY and not is_needless:
                self.obstacles.read_only(change.path)
            return


def _is_empty(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError:
        return True
