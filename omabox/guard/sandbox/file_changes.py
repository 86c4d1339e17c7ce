"""What a held call would do to a file, and doing that for it where a mount would stop it."""

import contextlib
import errno
import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from omabox.guard.sandbox.held_calls import AT_FDCWD, HeldCall

AT_REMOVEDIR = 0x200
# AT_FDCWD as it appears among a call's arguments, which are unsigned.
AT_FDCWD_ARGUMENT = AT_FDCWD % 2**64


class FileChange(NamedTuple):
    kind: Literal["open", "mkdir", "unlink", "rmdir", "rename", "link", "symlink"]
    # The name that is written to, made or removed.
    path: str
    # A rename's old name, or a symlink's text.
    source: str = ""
    flags: int = 0
    mode: int = 0


def _as_at_call(name: str, arguments: list[int]) -> tuple[str, list[int]]:
    """Return a call such as `open` as its equivalent, such as `openat`, which takes a folder before each path."""
    first, second, third = arguments[:3]
    match name:
        case "open" | "mkdir" | "mknod":
            return f"{name}at", [AT_FDCWD_ARGUMENT, first, second, third]
        case "creat":
            return "openat", [AT_FDCWD_ARGUMENT, first, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, second]
        case "unlink" | "rmdir":
            return "unlinkat", [AT_FDCWD_ARGUMENT, first, AT_REMOVEDIR if name == "rmdir" else 0, 0]
        case "rename" | "link":
            return f"{name}at", [AT_FDCWD_ARGUMENT, first, AT_FDCWD_ARGUMENT, second]
        case "symlink":
            return "symlinkat", [first, AT_FDCWD_ARGUMENT, second, 0]
    return name, arguments


def change_of(call: HeldCall) -> FileChange:
    def place(folder: int, address: int, *, follow: bool = False) -> str:
        return call.resolve(folder, call.text(address), follow=follow)

    name, (first, second, third, fourth, *_) = _as_at_call(call.name, call.arguments)
    match name:
        case "openat":
            follows = not third & (os.O_EXCL | os.O_NOFOLLOW)
            return FileChange("open", place(first, second, follow=follows), flags=third, mode=fourth & 0o777)
        case "mkdirat":
            return FileChange("mkdir", place(first, second), mode=third & 0o777)
        case "mknodat":
            return FileChange("link", place(first, second))
        case "unlinkat":
            return FileChange("rmdir" if third & AT_REMOVEDIR else "unlink", place(first, second))
        case "symlinkat":
            return FileChange("symlink", place(second, third), call.text(first))
        case "linkat":
            return FileChange("link", place(third, fourth))
    return FileChange("rename", place(third, fourth), place(first, second))


@contextlib.contextmanager
def parent_of(path: str) -> Iterator[tuple[int, str]]:
    """Yield a path's open folder and its last name. No symlink is followed, since a command could swap one in."""
    *parents, name = path.split("/")[1:]
    with contextlib.ExitStack() as opened:
        folder = None
        for step in ("/", *parents):
            folder = os.open(step, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=folder)
            opened.callback(os.close, folder)
        assert folder is not None
        yield folder, name


def is_part_of_a_checkout(change: FileChange) -> bool:
    """Return whether git checks files out in this way: it removes the old file and makes a new one."""
    if change.kind == "open":
        return bool(change.flags & os.O_CREAT and change.flags & os.O_EXCL)
    return change.kind in ("mkdir", "unlink", "rmdir", "symlink")


def carry_out(call: HeldCall, change: FileChange) -> bool:
    """Make a checkout's change from outside the sandbox, and answer the call. Return whether the change was made."""
    try:
        call.check_alive()
        with parent_of(change.path) as (folder, name):
            match change.kind:
                case "open":
                    made = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, change.mode, dir_fd=folder)
                    with open(made, "wb"):
                        call.finish_with(made, change.flags)
                    return True
                case "mkdir":
                    os.mkdir(name, change.mode, dir_fd=folder)
                case "unlink":
                    os.unlink(name, dir_fd=folder)
                case "rmdir":
                    os.rmdir(name, dir_fd=folder)
                case "symlink":
                    os.symlink(change.source, name, dir_fd=folder)
    except OSError as error:
        call.finish(error.errno or errno.EIO)
        return False
    call.finish()
    return True
