"""guard, host, approvals, approve, deny, stop and resume."""

import os
import shlex
import signal
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from omabox import guard as held
from omabox.actions.values import parse_duration
from omabox.box import agent_hold, guard_limits
from omabox.cli import judge
from omabox.cli.framework import Group, command
from omabox.cli.options import Argv, Name
from omabox.cli.output import Report, note, table
from omabox.errors import OmaboxError, PersonHasControl, UsageError
from omabox.guard import agents, display, journal, policy
from omabox.guard.approval import await_approval
from omabox.guard.running import limits_of, run_line
from omabox.guard.sandbox import rules
from omabox.guard.supervisor import not_started, supervise
from omabox.host.caller import require_person

Agent = Annotated[str | None, typer.Argument(metavar="[claude|codex]", help="Default: both.")]
Line = Annotated[str, typer.Argument(metavar="LINE", help="A bash line, quoted as one argument.")]
Allowed = Annotated[list[str] | None, typer.Option("--allow", metavar="PREFIX", help="Also allow this command.")]
HeldId = Annotated[str, typer.Argument(metavar="ID")]


def verdict_on(line: str, prefixes: list[policy.Prefix], limits: guard_limits.GuardLimits) -> policy.Verdict:
    return policy.judge_line(line, prefixes, partial(judge.objections, bounds=limits))


def _prefixes(extra: list[str] | None) -> list[policy.Prefix]:
    if extra and os.environ.get("OMABOX_POLICY"):
        note("--allow counts for nothing while $OMABOX_POLICY is set")
    return policy.allowed_prefixes(extra or [])


def _workspace() -> Path:
    return Path(guard_limits.current().workspace or guard_limits.workspace_here())


@command()
def _status(_: Name) -> Report:
    found = agents.status()
    rows = ((name, *("on" if on else "off" for on in (g.display, g.approval, g.sandbox))) for name, g in found.items())
    return Report(found, table(["AGENT", "DISPLAY", "APPROVAL", "SANDBOX"], rows))


def _changed(paths: list[Path]) -> Report:
    if paths:
        note("this holds for the agents' sessions that start from now on")
    return Report({"changed": list(map(str, paths))}, "\n".join(f"Changed {path}" for path in paths))


@command()
def _on(
    _: Name,
    agent: Agent = None,
    approval: Annotated[bool, typer.Option("--approval", help="Also hold commands that are not allowed.")] = False,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Also run Claude Code's commands in the sandbox.")] = False,
) -> Report:
    """Take your display from the agent's shells. Guards that are on stay on."""
    changed = agents.turn_on(agent, approval=approval, sandbox=sandbox)
    if approval and agent != "claude":
        note("Codex skips the hook until you trust it there, with /hooks")
    if sandbox and agent is None:
        note("Codex keeps its own sandbox")
    return _changed(changed)


@command()
def _off(_: Name, agent: Agent = None) -> Report:
    """Turn every guard off, and restore the agent's settings."""
    require_person("guard off")
    return _changed(agents.turn_off(agent))


@command(allow_interspersed_args=False)
def _exec(argv: Argv, _: Name) -> Report:
    """Start any agent with the display guard on."""
    env = display.guarded_environment()
    display.quieten_crashes()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and the agent would inherit that.
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(argv[0], argv, env)
    except (OSError, ValueError) as error:
        raise not_started(argv[0], env, error) from None


@command()
def _check(line: Line, _: Name, allow: Allowed = None) -> Report:
    """Exit with 0 if a line is allowed, or 75 if it would wait. Nothing runs."""
    verdict = verdict_on(line, _prefixes(allow), guard_limits.around(_workspace()))
    facts = {"allowed": not verdict.reasons, "reason": verdict.reason or None}
    if verdict.reasons:
        note(f"it would wait for approval, since {verdict.reason}")
    return Report(facts, "waits" if verdict.reasons else "allowed", PersonHasControl.exit_code * bool(verdict.reasons))


@command()
def _run(
    line: Line,
    _: Name,
    sandbox: Annotated[
        Literal["off", "on", "required"],
        typer.Option(metavar="off|on|required", help="Where it cannot confine, `on` warns and `required` refuses."),
    ] = "on",
    domains: Annotated[
        list[str] | None, typer.Option("--allow-domain", metavar="D", help="Also reach this domain, or loopback port.")
    ] = None,
    writable: Annotated[list[str] | None, typer.Option(metavar="DIR", help="Also write in this folder.")] = None,
    allow: Allowed = None,
    timeout: Annotated[str, typer.Option(metavar="DUR", help="Deny it if nobody has answered by then.")] = "9m",
) -> Report:
    """Get approval for a line, then run it in the sandbox. Exits with its status."""
    patience = parse_duration(timeout)
    if sandbox == "off" and (domains or writable):
        raise UsageError("--allow-domain and --writable widen a sandbox that is off", hint="drop them")
    limits = None if sandbox == "off" else rules.load(_workspace(), domains or [], writable or [], note)
    verdict = verdict_on(line, _prefixes(allow), limits_of(limits) if limits else guard_limits.around(_workspace()))
    if verdict.reasons:
        await_approval(line, verdict, patience, note)
    status = run_line(line, limits, sandbox, note, only_own_calls=verdict.only_own_calls)
    return Report({"exit_code": status}, exit_code=status)


@command()
def _confine(line: Line, _: Name) -> Report:
    """Run a line in the sandbox, with no approval. The hook of `guard on --sandbox` puts this before each line."""
    own = policy.judge_line(line, [], lambda _: {}).only_own_calls
    status = run_line(line, rules.load(_workspace(), [], [], note), "required", note, only_own_calls=own)
    return Report({"exit_code": status}, exit_code=status)


@command()
def _hook(
    event: Annotated[Literal["session", "command"], typer.Argument(metavar="session|command")],
    _: Name,
    approval: Annotated[bool, typer.Option("--approval", help="Hold commands that are not allowed.")] = False,
    sandbox: Annotated[bool, typer.Option("--sandbox", help="Have them run in the sandbox.")] = False,
) -> Report:
    """What `guard on` has the agents call. It reads the hook's JSON, and exits with 2 to deny."""
    from omabox.cli import hook

    return hook.start_session() if event == "session" else hook.judge_command(approval=approval, sandbox=sandbox)


@command()
def _log(_: Name) -> Report:
    """List the commands run with `host`, the answers to held commands, and the stops."""
    events = journal.events()
    rows = ((event.time, event.kind, event.command, event.detail) for event in events)
    return Report(events, table(["TIME", "WHAT", "COMMAND", "DETAIL"], rows))


guard = Group(
    "Show which guards are on.",
    {
        "on": _on,
        "off": _off,
        "exec": _exec,
        "check": _check,
        "run": _run,
        "log": _log,
        "hook": _hook,
        "confine": _confine,
    },
    _status,
)


@command(allow_interspersed_args=False)
def host(argv: Argv, _: Name) -> Report:
    """Run one command on the real desktop, and put it on the record. Exits with its status."""
    from omabox.host.confinement import check_reach

    check_reach()
    agent_hold.check()
    journal.record("host", line := shlex.join(argv))
    status = supervise(argv, display.real_environment(), f"omabox host -- {line}")
    return Report({"exit_code": status}, exit_code=status)


@command()
def approvals(_: Name) -> Report:
    """List the commands that wait for approval."""
    found = held.approvals()
    lines = []
    for entry in found:
        lines += [f"{entry.id}  {entry.command}", f"{'':8}in {entry.cwd}", f"{'':8}since {entry.reason}"]
        if options := [word for prefix in entry.prefixes for word in ("--prefix", prefix)]:
            lines.append(f"{'':8}to allow the like from now on: omabox approve {entry.id} {shlex.join(options)}")
    return Report(found, "\n".join(lines))


@command()
def approve(
    identity: HeldId,
    _: Name,
    always: Annotated[bool, typer.Option("--always", help="Also allow commands that start so from now on.")] = False,
    prefix: Annotated[
        list[str] | None,
        typer.Option(metavar="WORDS", help="Also allow commands with just these first words, such as 'git commit'."),
    ] = None,
) -> Report:
    """Let a held command run, once."""
    entry = held.approve(identity, always=always, prefixes=prefix or [])
    if (always or prefix) and entry.always:
        note(f"added to {entry.policy}: {', '.join(entry.always)}")
    elif always and entry.starts:
        note("approved once only: the shell works out some of its words, so allow its first ones with --prefix")
    elif always:
        note(f"approved once only: no list can allow it, since {entry.reason}")
    return Report(entry)


@command()
def deny(
    identity: HeldId, _: Name, reason: Annotated[str, typer.Option(metavar="TEXT", help="What to tell the agent.")] = ""
) -> Report:
    """Refuse a held command."""
    return Report(held.deny(identity, reason=reason))


@command()
def stop(
    _: Name, hold: Annotated[bool, typer.Option("--hold", help="Refuse later ones too, until `resume`.")] = False
) -> Report:
    """Halt every guarded command and every action in a box, and deny what is held. Boxes stay up."""
    halted = held.stop(hold=hold)
    for failure in halted.failed:
        note(failure)
    lines = [*(f"Denied {line}" for line in halted.denied), *(f"Halted {line}" for line in halted.commands)]
    lines += [f"Halted any actions in {name}" for name in halted.boxes]
    if halted.holds:
        lines.append("Agents stay stopped until `omabox resume`.")
    return Report(halted, "\n".join(lines) or "Nothing was running.", OmaboxError.exit_code * bool(halted.failed))


@command()
def resume(_: Name) -> Report:
    """Let agents go on after `stop --hold`."""
    were_stopped = held.resume()
    return Report({"were_stopped": were_stopped}, "Agents may go on." if were_stopped else "Agents were not stopped.")
