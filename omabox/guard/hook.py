"""Answering the hooks of Claude Code and Codex."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any

import msgspec

from omabox.actions.reports import Report
from omabox.box import agent_hold, guard_limits
from omabox.errors import OmaboxError, explained
from omabox.grammar.reach import LineParser
from omabox.guard import display, policy
from omabox.guard.agents.hooks import APPROVAL_TIMEOUT
from omabox.guard.approval import await_approval
from omabox.guard.own_calls import verdict_on
from omabox.guard.running import limits_of
from omabox.guard.sandbox import rules
from omabox.host.launcher import own_command
from omabox.host.printing import note

DENY = 2


class Event(msgspec.Struct):
    cwd: str = "."
    tool_name: str = "Bash"
    tool_input: dict[str, Any] = {}


def _read_event() -> tuple[Event, Path]:
    """Go to the command's folder, and return the event and the workspace."""
    try:
        event = msgspec.json.decode(sys.stdin.buffer.read(), type=Event)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise OmaboxError(f"the hook's input cannot be read: {error}", hint="upgrade omabox") from None
    os.chdir(event.cwd)
    limits = guard_limits.inherited()
    if limits and limits.workspace:
        return event, Path(limits.workspace)
    project = os.environ.get("CLAUDE_PROJECT_DIR")
    return event, guard_limits.workspace_here(Path(project) if project else None)


def start_session() -> Report:
    _, workspace = _read_event()
    env_file = os.environ.get("CLAUDE_ENV_FILE")
    if not env_file:
        raise OmaboxError("Claude Code gave no CLAUDE_ENV_FILE, so the display guard is off", hint="upgrade it")
    with open(env_file, "ab") as file:
        file.write(os.fsencode(display.guarding_script(workspace)))
    return Report(None)


def judge_command(parse: LineParser, *, approval: bool, sandbox: bool) -> Report:
    """Judge an agent's next command. It never answers `allow`, which would waive the agent's own prompt."""
    try:
        event, workspace = _read_event()
        line = event.tool_input.get("command")
        if line is None and event.tool_name != "Bash":
            return Report(None)
        if not isinstance(line, str):
            raise OmaboxError("the hook's input has no command", hint="upgrade omabox")
        agent_hold.check()
        limits = limits_of(rules.load(workspace, [], [], note)) if sandbox else guard_limits.around(workspace)
        prefixes = policy.allowed_prefixes() if approval else [*policy.allowed_prefixes(), (policy.OWN,)]
        verdict = verdict_on(line, prefixes, limits, parse)
        # Calls of omabox leave the sandbox, so they are judged even with approval off.
        if verdict.reasons and (approval or verdict.only_own_calls):
            await_approval(line, verdict, APPROVAL_TIMEOUT, lambda _: None)
    except (OmaboxError, OSError) as error:
        note(str(explained(error)))
        return Report(None, exit_code=DENY)
    if not sandbox:
        return Report(None)
    # The line itself follows the exit, so that the user's own rules for it still decide on a prompt.
    confined = f"{shlex.join([*own_command(), 'guard', 'confine', '--', line])}; exit\n{line}"
    rewritten = {"hookEventName": "PreToolUse", "updatedInput": event.tool_input | {"command": confined}}
    answer = {"hookSpecificOutput": rewritten}
    return Report(answer, msgspec.json.encode(answer).decode())
