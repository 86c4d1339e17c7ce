"""What git may do to protected places: check out tracked files, remove a worktree, and track a branch."""

import contextlib
import os
import re
import stat
import subprocess
from collections import Counter
from pathlib import Path

from omabox.guard.sandbox.file_changes import parent_of
from omabox.host.processes import live_process
from omabox.system.deadlines import stretched

GIT_DEADLINE = stretched(10)
LARGEST_CONFIG = 1024 * 1024
OPTIONS_WITH_VALUES = {"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
# These write only what some commit holds.
CHECKING_OUT = {
    *("checkout", "switch", "restore", "reset", "merge", "pull", "rebase", "cherry-pick", "revert", "stash"),
    *("bisect", "worktree"),
}
# None of these names a program to run, or an address to send to.
HARMLESS_SETTING = re.compile(
    r"""branch\..+\.(merge|rebase|description) | remote\..+\.(fetch|prune|tagopt) | user\.(name|email)
    | pull\.(rebase|ff) | push\.(default|autosetupremote) | fetch\.prune | rerere\.enabled | init\.defaultbranch
    | rebase\.(autostash|autosquash) | merge\.(ff|conflictstyle) | core\.(autocrlf|filemode)""",
    re.VERBOSE,
)
NAMES_A_REMOTE = re.compile(r"branch\..+\.(remote|pushremote)")

Setting = tuple[str, str]


def git_command_of(pid: int) -> str | None:
    """Return the subcommand, such as `merge`, that a git process works for, or None if the process is not git.

    This climbs through parents that are git too, and stops at the first that checks files out.
    """
    command = None
    with contextlib.suppress(OSError):
        while _is_git(pid) and (process := live_process(pid)):
            command = _command_in(os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0"))
            if command in CHECKING_OUT:
                break
            pid = process.parent
    return command


def _is_git(pid: int) -> bool:
    program = f"/proc/{pid}/exe"
    # A fake git that a command wrote would be on a writable mount.
    return os.path.basename(os.readlink(program)) == "git" and bool(os.statvfs(program).f_flag & os.ST_RDONLY)


def _command_in(argv: list[str]) -> str | None:
    words = iter(argv[1:])
    for word in words:
        if word in OPTIONS_WITH_VALUES:
            next(words, None)
        elif not word.startswith("-"):
            return word
    return None


def replace_config(config: str, draft: str) -> list[str]:
    """Replace a repo's config with the draft beside it, if that is harmless. Otherwise return the keys at fault."""
    with parent_of(config) as (folder, name), contextlib.ExitStack() as opened:
        flags = os.O_NOFOLLOW | os.O_NONBLOCK
        drafted = opened.enter_context(open(os.open(os.path.basename(draft), flags, dir_fd=folder), "rb"))
        current = opened.enter_context(open(os.open(name, flags | os.O_RDWR, dir_fd=folder), "r+b"))
        found = os.fstat(drafted.fileno())
        if not stat.S_ISREG(found.st_mode) or found.st_size > LARGEST_CONFIG:
            return ["the whole file"]
        text = drafted.read(LARGEST_CONFIG)
        if faults := _harmful_changes(current.read(), text):
            return faults
        # A rename would undo the mount that protects the file.
        current.seek(0)
        current.write(text)
        current.truncate()
        os.unlink(os.path.basename(draft), dir_fd=folder)
    return []


def _harmful_changes(old: bytes, new: bytes) -> list[str]:
    """Return the keys that differ between two git configs, apart from those that are known to be harmless."""
    try:
        before, after = _settings_in(old), _settings_in(new)
    except subprocess.SubprocessError:
        return ["the whole file"]
    remotes = {".", *(key.removeprefix("remote.").removesuffix(".url") for key, _ in before if key.endswith(".url"))}

    def sensitive(settings: list[Setting]) -> list[Setting]:
        return [
            (key, value)
            for key, value in settings
            if not HARMLESS_SETTING.fullmatch(key) and not (NAMES_A_REMOTE.fullmatch(key) and value in remotes)
        ]

    if sensitive(before) == sensitive(after):
        return []
    difference = Counter(sensitive(after))
    difference.subtract(sensitive(before))
    return sorted({key for (key, _), count in difference.items() if count}) or ["the order of its settings"]


def _settings_in(text: bytes) -> list[Setting]:
    command = ["git", "config", "--file", "-", "--no-includes", "--null", "--list"]
    # The PATH may lead into the workspace.
    listed = subprocess.run(
        command, input=text, cwd="/", env={"PATH": os.defpath}, capture_output=True, timeout=GIT_DEADLINE, check=True
    )
    entries = (entry.partition("\n") for entry in os.fsdecode(listed.stdout).split("\0") if entry)
    return [(key, value) for key, _, value in entries]
