"""Who is calling: a person, or an agent with a session and a process. Routine commands load this: import little."""

import os

from omabox.errors import person_only
from omabox.host.processes import ancestors

SESSION_VARIABLES = ("OMABOX_SESSION", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
PID_VARIABLES = ("OMABOX_AGENT_PID", "CLAUDE_PID")
# Set in a shell that a guard is on.
GUARD_MARKER = "OMABOX_GUARD"
# Holds what that guard leaves open to omabox's own commands.
LIMITS_VARIABLE = "OMABOX_BOUNDS"
SUFFIX_LENGTH = 8


def agent_session() -> str | None:
    """Return the agent's session id, which may be empty, or None for a person."""
    unnamed = "" if GUARD_MARKER in os.environ else None
    return next((os.environ[name] for name in SESSION_VARIABLES if name in os.environ), unnamed)


def require_person(what: str) -> None:
    if agent_session() is not None:
        raise person_only(what)


def session_suffix() -> str:
    return "".join(each for each in agent_session() or "" if each.isascii() and each.isalnum())[-SUFFIX_LENGTH:]


def agent_pid() -> int | None:
    for name in PID_VARIABLES:
        value = os.environ.get(name, "").strip()
        if value.isascii() and value.isdigit() and len(value) < 10 and not value.startswith("0"):
            return int(value)
    return codex_pid() if "CODEX_THREAD_ID" in os.environ else None


def codex_pid() -> int | None:
    """Return the pid of the Codex session that runs this command, if the session has a process of its own."""
    for pid, name in ancestors():
        # Codex runs each command under a short-lived helper of its own.
        if name.startswith("codex") and not name.startswith("codex-linux-s"):
            return None if _is_codex_server(pid) else pid
    return None


def _is_codex_server(pid: int) -> bool:
    """Sessions can share one `codex app-server`. It outlives them, and it may restart while they go on."""
    try:
        with open(f"/proc/{pid}/cmdline", "rb") as file:
            return b"app-server" in file.read().split(b"\0")
    except OSError:
        return False
