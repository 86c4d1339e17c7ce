"""Answering the hooks of Claude Code and Codex."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import msgspec

from omabox.box import agent_hold, guard_limits
from omabox.cli.guards import verdict_on
from omabox.cli.output import Report, note
from omabox.errors import OmaboxError, from_os_error
from omabox.guard import display, policy
from omabox.guard.agents.hooks import APPROVAL_TIMEOUT
from omabox.guard.approval import await_approval
from omabox.guard.running import limits_of
from omabox.guard.sandbox import rules
from omabox.host.launcher import own_command

DENY = 2


class Event(msgspec.Struct):
    cwd: str = "."
    tool_name: str = "Bash"
    tool_input: dict[str, Any] = {}


def _read_event() -> tuple[Event, Path]:
    """Also returns the workspace, and goes to the command's folder."""
    try:
        event = msgspec.json.decode(sys.stdin.buffer.read(), type=Event)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise OmaboxError(f"the hook's input cannot be read: {error}", hint="upgrade omabox") from None
    os.chdir(event.cwd)
    pinned = (limits := guard_limits.inherited()) and limits.workspace
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    return event, Path(pinned) if pinned else guard_limits.workspace_here(Path(project) if project else None)


def start_session() -> Report:
    _, workspace = _read_event()
    if not (env_file := os.environ.get("CLAUDE_ENV_FILE")):
        raise OmaboxError("Claude Code gave no CLAUDE_ENV_FILE, so the display guard is off", hint="upgrade it")
    with open(env_file, "ab") as file:
        file.write(os.fsencode(display.guarding_script(workspace)))
    return Report(None)


def judge_command(*, approval: bool, sandbox: bool) -> Report:
    """It never answers `allow`, which would waive the agent's own prompt."""
    try:
        event, workspace = _read_event()
        line = event.tool_input.get("command")
        if line is None and event.tool_name != "Bash":
            return Report(None)
        if not isinstance(line, str):
            raise OmaboxError("the hook's input has no command", hint="upgrade omabox")
        agent_hold.check()
        limits = limits_of(rules.load(workspace, [], [], note)) if sandbox else guard_limits.around(workspace)
        verdict = verdict_on(line, policy.allowed_prefixes() + [(policy.OWN,)] * (not approval), limits)
        # Calls of omabox leave the sandbox, so they are judged even with approval off.
        if verdict.reasons and (approval or verdict.only_own_calls):
            await_approval(line, verdict, APPROVAL_TIMEOUT, lambda _: None)
    except (OmaboxError, OSError) as error:
        note(str(from_os_error(error) if isinstance(error, OSError) else error))
        return Report(None, exit_code=DENY)
    if not sandbox:
        return Report(None)
    # The line itself follows the exit, so that the user's own rules for it still decide on a prompt.
    confined = f"{shlex.join([*own_command(), 'guard', 'confine', '--', line])}; exit\n{line}"
    rewritten = {"hookEventName": "PreToolUse", "updatedInput": event.tool_input | {"command": confined}}
    return Report(answer := {"hookSpecificOutput": rewritten}, msgspec.json.encode(answer).decode())
