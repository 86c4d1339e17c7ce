"""Holding a command until a person answers. Anything but their approval denies it."""

import contextlib
import os
import select
import socket
import time
from collections.abc import Callable

from omabox.actions.values import format_duration
from omabox.api.announcing import Delivery, announce_held, delivery_from
from omabox.errors import Denied
from omabox.guard import guarded_commands, journal, policy
from omabox.guard.guarded_commands import Answer, Guarded, printable
from omabox.guard.policy import Verdict
from omabox.host.caller import agent_pid, codex_pid
from omabox.host.confinement import SANDBOX_MARKER
from omabox.system import box_paths, syscalls


class _Announcement:
    """Tells the person of a held command, and the agent what came of that. An answer never waits for it."""

    def __init__(self, entry: Guarded, notify: Callable[[str], None], cleanup: contextlib.ExitStack) -> None:
        self._notify = notify
        # The announcer's connection, until it has reported.
        self.pending: list[socket.socket] = []
        self.trouble = ""
        started = announce_held(entry.id)
        if isinstance(started, Delivery):
            self._report(started)
        else:
            self.pending.append(cleanup.enter_context(started))

    def hear(self) -> None:
        self._report(delivery_from(self.pending.pop()))

    def _report(self, delivery: Delivery) -> None:
        if delivery.problems:
            self.trouble = str(delivery)
            self._notify(self.trouble)


def await_approval(line: str, verdict: Verdict, timeout: float, notify: Callable[[str], None]) -> None:
    reason = printable(verdict.reason)
    if not timeout or SANDBOX_MARKER in os.environ or os.environ.get("XDG_RUNTIME_DIR") == box_paths.RUNTIME_DIR:
        raise Denied(f"denied, since nobody can be asked from here and {reason}", hint="ask the user to allow it")
    entry = Guarded(state="held", command=printable(line), reason=reason, always=verdict.remedies)
    entry.policy, entry.starts = str(policy.list_path()), verdict.starts
    with contextlib.ExitStack() as cleanup:
        callers = _watch_callers(cleanup)
        with guarded_commands.registered(entry) as listener:
            notify(f"waiting for approval, since {reason}; a person can run `omabox approve {entry.id}`")
            announcement = _Announcement(entry, notify, cleanup)
            answer = _wait(listener, callers, announcement, timeout, cleanup)
        journal.record("approved" if answer.verdict == "approve" else "denied", line, answer.reason)
    if answer.verdict != "approve":
        raise Denied(
            f"denied: {answer.reason or 'the user said no'} (it was held since {reason})",
            hint="do not look for another way to run it; ask the user",
        )


def _watch_callers(cleanup: contextlib.ExitStack) -> list[int]:
    """Return pidfds of the parent process and the agent, whose exit denies the command."""
    pidfds = []
    for pid in filter(None, {os.getppid(), agent_pid(), codex_pid()}):
        # The agent's pid comes from a variable, and may belong to another namespace.
        with contextlib.suppress(OSError):
            pidfds.append(syscalls.pidfd_open(pid))
            cleanup.callback(os.close, pidfds[-1])
    return pidfds


def _wait(
    listener: socket.socket,
    callers: list[int],
    announcement: _Announcement,
    timeout: float,
    cleanup: contextlib.ExitStack,
) -> Answer:
    deadline = time.monotonic() + timeout
    while True:
        watched: list[socket.socket | int] = [listener, *callers, *announcement.pending]
        ready = select.select(watched, [], [], max(deadline - time.monotonic(), 0))[0]
        if not ready:
            # An agent whose hook held the command has seen no note.
            trouble = f", and {announcement.trouble}" if announcement.trouble else ""
            return Answer("deny", f"nobody answered in {format_duration(timeout)}{trouble}")
        if any(caller in ready for caller in callers):
            return Answer("deny", "its caller ended")
        if listener not in ready:
            announcement.hear()
        elif answer := guarded_commands.take_answer(listener, cleanup):
            return Answer("deny", "`omabox stop` was used") if answer.verdict == "stop" else answer
