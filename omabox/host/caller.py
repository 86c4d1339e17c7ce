"""Who is calling: a person, or an agent with a session and a process."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from omabox.errors import person_only

SESSION_VARIABLES = ("OMABOX_SESSION", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
PID_VARIABLES = ("OMABOX_AGENT_PID", "CLAUDE_PID")
# Set in a shell that a guard is on.
GUARD_MARKER = "OMABOX_GUARD"
SUFFIX_LENGTH = 8


def agent_session() -> str | None:
    """The agent's session id, which may be empty, or None for a person."""
    unnamed = "" if GUARD_MARKER in os.environ else None
    return next((os.environ[name] for name in SESSION_VARIABLES if name in os.environ), unnamed)


def require_person(what: str) -> None:
    if agent_session() is not None:
        raise person_only(what)


def session_suffix() -> str:
    return re.sub("[^A-Za-z0-9]", "", agent_session() or "")[-SUFFIX_LENGTH:]


def agent_pid() -> int | None:
    for name in PID_VARIABLES:
        if re.fullmatch("[1-9][0-9]{0,8}", value := os.environ.get(name, "").strip()):
            return int(value)
    return codex_pid() if "CODEX_THREAD_ID" in os.environ else None


def process_fields(pid: int) -> tuple[str, list[str]] | None:
    """A live process's name, and the fields of its stat file from the state on."""
    try:
        head, _, tail = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")
    except OSError:
        return None
    fields = tail.split()
    return None if fields[0] in "ZX" else (head.partition("(")[2], fields)


def start_time(pid: int) -> int | None:
    """With its pid, this names a process for good."""
    found = process_fields(pid)
    return int(found[1][19]) if found else None


def ancestors() -> Iterator[tuple[int, str]]:
    """The pid and name of each, from the parent up."""
    pid = os.getppid()
    while found := process_fields(pid):
        yield pid, found[0]
        pid = int(found[1][1])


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
        return b"app-server" in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
    except OSError:
        return False
