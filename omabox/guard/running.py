"""Running a line that has been allowed or approved: in the sandbox, or beside it if it only calls omabox."""

import os
import shlex
import shutil
from collections.abc import Callable
from typing import Literal

from omabox.box.guard_limits import GuardLimits
from omabox.guard import display
from omabox.guard.sandbox.mounts import own_places
from omabox.guard.sandbox.protected import protected_places
from omabox.guard.sandbox.rules import Rules
from omabox.guard.sandbox.run import CannotConfine, run_confined
from omabox.guard.supervisor import supervise
from omabox.host.launcher import own_command
from omabox.system import folders

Mode = Literal["off", "on", "required"]


def limits_of(rules: Rules) -> GuardLimits:
    """Return the sandbox's rules as limits for omabox's own calls to keep."""

    def real(*places: os.PathLike[str]) -> list[str]:
        return sorted(set(map(os.path.realpath, places)))

    # What hides the whole workspace has an exception for it, or no command could run there.
    hidden = [place for place in (*rules.hidden, *own_places()) if not rules.workspace.is_relative_to(place)]
    existing_hidden = list(filter(os.path.exists, real(*hidden)))
    closed = [] if any(map(rules.workspace.is_relative_to, rules.writable)) else [rules.workspace]
    read_only = real(*protected_places(rules), folders.config(), *closed)
    return GuardLimits(str(rules.workspace), real(*rules.writable), read_only, existing_hidden, rules.fence)


def run_line(line: str, rules: Rules | None, mode: Mode, notify: Callable[[str], None], *, only_own_calls: bool) -> int:
    env = display.guarded_environment()
    display.quieten_crashes()
    bash = [shutil.which("bash", path=os.defpath) or "bash", "-c", "--"]
    if only_own_calls:
        # The PATH may lead into the workspace, where a command could have put an omabox of its own.
        defined = f'omabox() {{ {shlex.join(own_command())} "$@"; }}\n{line}'
        return supervise([*bash, defined], env | (limits_of(rules).variables() if rules else {}), line)
    if rules:
        try:
            return run_confined([*bash, line], env, line, rules, notify)
        except CannotConfine as error:
            if mode == "required":
                raise CannotConfine(f"nothing was run: {error.problem}", hint=error.hint) from None
            notify(f"running with no sandbox, since {error.problem}; --sandbox required would refuse")
    return supervise([*bash, line], env, line)
