"""Our entries among the hooks of Claude Code and Codex, which share one form."""

import json
import shlex
from pathlib import Path
from typing import Any

from omabox.errors import OmaboxError
from omabox.guard.agents import edits
from omabox.host.launcher import own_command, repair_step
from omabox.text import jsonc

MARK = " guard hook "
# How long a command is held for approval: under the ten minutes that agents give a command or a hook.
APPROVAL_TIMEOUT = 540.0
# Each timeout is shorter than the one around it, since the agent lets the command run if its own expires.
KILL_AFTER, HOOK_TIMEOUT = int(APPROVAL_TIMEOUT) + 30, int(APPROVAL_TIMEOUT) + 60


def at_session_start() -> dict[str, Any]:
    command = own_command()
    line = f"test ! -e {shlex.quote(command[0])} || {shlex.join(command)}{MARK}session"
    return {"hooks": [{"type": "command", "command": line}]}


def _judge(options: list[str]) -> str:
    words = " ".join(["command", *options])
    return f"timeout --foreground -s KILL {KILL_AFTER} {shlex.join(own_command())}{MARK}{words}"


def line_in_use(settings: Path, options: list[str]) -> str | None:
    """Return the line by which these settings already have this omabox judge commands, whichever version wrote it."""
    text = edits.read(settings) or ""
    for *_, hook in _our_hooks(settings, text):
        command = hook.get("command")
        line: str = json.loads(command.kind) if command else ""
        if line.startswith(f"{_judge(options)} || {{ ") and line.endswith("exit 2; }"):
            return line
    return None


def judging_line(options: list[str], settings: Path, *, can_ask: bool) -> str:
    """Return the line that judges each command. An agent takes any status but 2 for consent, so every failure gives 2.

    With `can_ask`, the agent can put the question to the user itself, and does so while omabox cannot start.
    """
    omabox = shlex.join(own_command())
    repair = f"To repair omabox, {repair_step()}."
    on_failure = ["test $? != 2 || exit 2"]
    if can_ask:
        reason = f"omabox cannot start, so its guards cannot judge or confine this command. {repair}"
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason}
        answer = shlex.quote(json.dumps({"hookSpecificOutput": decision}))
        on_failure.append(f"timeout 20 {omabox} --version >/dev/null 2>&1 || {{ printf '%s\\n' {answer}; exit 0; }}")
    way_out = f"To do without it, the user can run `omabox guard off`, or remove its hook from {settings}."
    denial = shlex.quote(f"omabox: denied, since its hook failed. {repair} {way_out}")
    on_failure += [f"printf '%s\\n' {denial} >&2", "exit 2"]
    return f"{_judge(options)} || {{ {'; '.join(on_failure)}; }}"


def before_commands(matcher: str, line: str) -> dict[str, Any]:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": line, "timeout": HOOK_TIMEOUT}]}


def _parse(path: Path, text: str) -> jsonc.Node:
    try:
        root = jsonc.parse(text)
        jsonc.check_no_trailing_comma(text, root)
    except (jsonc.Malformed, RecursionError) as error:
        raise OmaboxError(f"{path}: {error}", hint=edits.FIX_FILE_HINT) from None
    return root


def _is_blank(text: str) -> bool:
    return not text.removeprefix(edits.BOM).strip()


def _is_our_hook(hook: jsonc.Node) -> bool:
    command = hook.get("command")
    return command is not None and MARK in command.kind and "omabox" in command.kind


def _our_hooks(path: Path, text: str) -> list[list[jsonc.Node]]:
    """Return, for each of our hooks, the nodes from the root down to it."""
    root = None if _is_blank(text) else _parse(path, text)
    events = root and root.get("hooks")
    if not root or not events:
        return []
    return [
        [root, events, event, entry, listed, hook]
        for event in events.children
        for entry in event.children
        if (listed := entry.get("hooks"))
        for hook in listed.children
        if _is_our_hook(hook)
    ]


def options_in(path: Path) -> set[str]:
    """Return the words in our hooks' entries, such as `session` and `--approval`."""
    text = edits.read(path) or ""
    return {
        word for *_, hook in _our_hooks(path, text) for word in text[hook.start : hook.end].replace('"', " ").split()
    }


def change(path: Path, entries: dict[str, dict[str, Any]]) -> edits.Change:
    def strip(text: str, original: str) -> str:
        while ours := _our_hooks(path, text):
            root, events, event, entry, listed, hook = ours[0]
            # Remove the hook together with any containers that hold nothing else.
            steps = [(listed, hook), (event, entry), (events, event)]
            container, child = next((step for step in steps if len(step[0].children) > 1), (root, events))
            text = jsonc.remove(text, container, child)
        return text

    def add(text: str) -> str:
        if _is_blank(text):
            return json.dumps({"hooks": {event: [entry] for event, entry in entries.items()}}, indent=2) + "\n"
        try:
            for event, entry in entries.items():
                text = jsonc.insert_within(text, lambda text: _parse(path, text), ["hooks", event], json.dumps(entry))
        except jsonc.Malformed as error:
            raise OmaboxError(f"{path}: {error}", hint=edits.FIX_FILE_HINT) from None
        return text

    return edits.plan(path, strip, add if entries else None)
