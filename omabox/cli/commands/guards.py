"""guard and host."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from omabox.actions.commands import Argv
from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import Duration
from omabox.actions.reports import Report, table
from omabox.cli.handwritten import command
from omabox.cli.inspection import parse_line
from omabox.cli.invocation import Invocation
from omabox.errors import PersonHasControl
from omabox.grammar.reach import ONLY_REPORTS, Reach
from omabox.guard import agents, journal, lines
from omabox.guard.agents import codex
from omabox.guard.running import Mode
from omabox.host.caller import require_person
from omabox.host.printing import note
from omabox.host.time_limits import is_limited

CHANGES_THE_GUARDS = Reach("changes or leaves the guards")

Agent = Annotated[str | None, Argument("The agent. Default: both.", "claude|codex")]
Line = Annotated[str, Argument("A bash line, quoted as one argument.")]
Allowed = Annotated[Sequence[str], Option("Also allow this command.", metavar="PREFIX")]
Approval = Annotated[bool, Option("Also hold commands that are not allowed.")]
Sandbox = Annotated[bool, Option("Also run Claude Code's commands in the sandbox.")]


def _exited(status: int) -> Report:
    return Report({"exit_code": status}, exit_code=status)


def _changed(paths: list[Path]) -> Report:
    if paths:
        note("this holds for the agents' sessions that start from now on")
    return Report({"changed": list(map(str, paths))}, "\n".join(f"Changed {path}" for path in paths))


@command("guard", ONLY_REPORTS)
def status(call: Invocation) -> Report:
    """Show which guards are on."""
    found, word = agents.status(), {True: "on", False: "off"}
    rows = (
        {"AGENT": name, "DISPLAY": word[on.display], "APPROVAL": word[on.approval], "SANDBOX": word[on.sandbox]}
        for name, on in found.items()
    )
    return Report(found, table(rows))


@command("guard on", CHANGES_THE_GUARDS)
def turn_on(call: Invocation, agent: Agent = None, approval: Approval = False, sandbox: Sandbox = False) -> Report:
    """Take your display from the agent's shells. Guards that are on stay on."""
    changed = agents.turn_on(agent, approval=approval, sandbox=sandbox)
    if (approval and agent != "claude") or codex.hooks_path() in changed:
        note("Codex skips the hook until you trust it there, with /hooks")
    if sandbox and agent is None:
        note("Codex keeps its own sandbox")
    return _changed(changed)


@command("guard off", CHANGES_THE_GUARDS)
def turn_off(call: Invocation, agent: Agent = None) -> Report:
    """Turn every guard off, and restore the agent's settings."""
    require_person("guard off")
    return _changed(agents.turn_off(agent))


@command("guard exec", CHANGES_THE_GUARDS)
def start_agent(call: Invocation, argv: Argv) -> Report:
    """Start any agent with the display guard on."""
    if not is_limited():
        lines.become_guarded(argv)
    return _exited(lines.run_guarded(argv))


@command("guard check", ONLY_REPORTS)
def check(call: Invocation, line: Line, allow: Allowed = ()) -> Report:
    """Exit with 0 if a line is allowed, or 75 if it would wait. Nothing runs."""
    verdict = lines.judge(line, allow, parse_line)
    facts = {"allowed": not verdict.reasons, "reason": verdict.reason or None}
    if not verdict.reasons:
        return Report(facts, "allowed")
    return Report(facts, "waits", PersonHasControl.exit_code, [f"it would wait for approval, since {verdict.reason}"])


@command("guard run", CHANGES_THE_GUARDS)
def run(
    call: Invocation,
    line: Line,
    sandbox: Annotated[Mode, Option("Where it cannot confine, `on` warns and `required` refuses.")] = "on",
    domains: Annotated[
        Sequence[str], Option("Also reach this domain, or loopback port.", "--allow-domain", metavar="D")
    ] = (),
    writable: Annotated[Sequence[str], Option("Also write in this folder.", metavar="DIR")] = (),
    allow: Allowed = (),
    timeout: Annotated[Duration, Option("Deny it if nobody has answered by then.")] = 540.0,
) -> Report:
    """Get approval for a line, then run it in the sandbox. Exits with its status."""
    rules = lines.sandbox_rules(sandbox, domains, writable)
    return _exited(lines.run_once_approved(line, allow, parse_line, rules, sandbox, timeout))


@command("guard log", ONLY_REPORTS)
def log(call: Invocation) -> Report:
    """List the commands run with `host`, the answers to held commands, and the stops."""
    events = journal.events()
    rows = ({"TIME": each.time, "WHAT": each.kind, "COMMAND": each.command, "DETAIL": each.detail} for each in events)
    return Report(events, table(rows))


@command("guard hook", CHANGES_THE_GUARDS)
def answer_hook(
    call: Invocation,
    event: Annotated[Literal["session", "command"], Argument("What is about to start.")],
    approval: Approval = False,
    sandbox: Sandbox = False,
) -> Report:
    """Answer an agent's hook, as `guard on` arranges. It reads the hook's JSON, and exits with 2 to deny."""
    from omabox.guard import hook

    if event == "session":
        return hook.start_session()
    return hook.judge_command(parse_line, approval=approval, sandbox=sandbox)


@command("guard confine", CHANGES_THE_GUARDS)
def confine(call: Invocation, line: Line) -> Report:
    """Run a line in the sandbox, with no approval. The hook of `guard on --sandbox` puts this before each line."""
    return _exited(lines.confine(line))


@command("host", Reach("runs on the real desktop"))
def host(call: Invocation, argv: Argv) -> Report:
    """Run one command on the real desktop, and put it on the record. Exits with its status."""
    return _exited(lines.run_on_the_host(argv))
