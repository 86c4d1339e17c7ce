"""The display guard: an environment in which a stray window fails, and the way back to the real one."""

import contextlib
import json
import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from omabox.box import guard_limits
from omabox.guard.display_variables import stand_ins, variables, without_stand_ins, write_stand_ins
from omabox.host.caller import GUARD_MARKER, LIMITS_VARIABLE, SESSION_VARIABLES
from omabox.host.display import SAVED, real_values


def _for_this_session(workspace: Path) -> dict[str, str]:
    if GUARD_MARKER in os.environ:
        return variables()
    saved = {name: os.environ.get(name) for name in variables() if name != GUARD_MARKER}
    return variables() | {SAVED: json.dumps(saved)} | guard_limits.around(workspace).variables()


def guarded_environment() -> dict[str, str]:
    with contextlib.suppress(OSError):  # The variables guard the display even without the stand-ins.
        write_stand_ins()
    env = dict(os.environ) | _for_this_session(guard_limits.workspace_here())
    env.pop("WAYLAND_SOCKET", None)
    return env | {"PATH": f"{stand_ins()}:{without_stand_ins(env.get('PATH', os.defpath))}"}


def guarding_script(workspace: Path) -> str:
    """Return shell code that turns the display guard on in the shell that runs it."""
    write_stand_ins()
    lines = [f"export {name}={shlex.quote(value)}" for name, value in _for_this_session(workspace).items()]
    lines += ["unset WAYLAND_SOCKET", f'export PATH={shlex.quote(str(stand_ins()))}:"$PATH"']
    return "\n".join([*lines, "prlimit --pid $$ --core=1: 2>/dev/null || true", ""])


def quieten_crashes() -> None:
    """Limit core dumps to 1 byte. Otherwise systemd announces on the desktop that Qt aborted for lack of a display."""
    import resource

    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_CORE, (1, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def real_environment() -> Mapping[str, str]:
    if GUARD_MARKER not in os.environ:
        return os.environ
    names = [name for name in variables() if name != GUARD_MARKER]
    env = {name: value for name, value in os.environ.items() if name not in (*variables(), SAVED, LIMITS_VARIABLE)}
    env |= real_values(names) | {"PATH": without_stand_ins(env.get("PATH", os.defpath))}
    # Keep it marked as an agent's command.
    return env if env.keys() & SESSION_VARIABLES else env | {SESSION_VARIABLES[0]: ""}
