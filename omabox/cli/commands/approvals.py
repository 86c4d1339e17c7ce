"""approvals, approve, deny, stop and resume."""

import shlex
from collections.abc import Sequence
from typing import Annotated

from omabox import guard
from omabox.actions.fields import Argument, Option
from omabox.actions.reports import Report
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.errors import OmaboxError
from omabox.grammar.reach import FOR_A_PERSON, WITHIN_A_BOX, Reach
from omabox.host.printing import note

HeldId = Annotated[str, Argument("The held command's id.", "ID")]


@command("approvals", WITHIN_A_BOX)
def approvals(call: Invocation) -> Report:
    """List the commands that wait for approval."""
    found = guard.approvals()
    lines = []
    for entry in found:
        lines += [f"{entry.id}  {entry.command}", f"{'':8}in {entry.cwd}", f"{'':8}since {entry.reason}"]
        if options := [word for prefix in entry.prefixes for word in ("--prefix", prefix)]:
            lines.append(f"{'':8}to allow the like from now on: omabox approve {entry.id} {shlex.join(options)}")
    return Report(found, "\n".join(lines))


@command("approve", Reach("answers for the user"))
def approve(
    call: Invocation,
    identity: HeldId,
    always: Annotated[bool, Option("Also allow commands that start so from now on.")] = False,
    prefix: Annotated[
        Sequence[str], Option("Also allow commands with just these first words, such as 'git commit'.", metavar="WORDS")
    ] = (),
) -> Report:
    """Let a held command run, once."""
    entry = guard.approve(identity, always=always, prefixes=list(prefix))
    if (always or prefix) and entry.always:
        note(f"added to {entry.policy}: {', '.join(entry.always)}")
    elif always and entry.starts:
        note("approved once only: the shell works out some of its words, so allow its first ones with --prefix")
    elif always:
        note(f"approved once only: no list can allow it, since {entry.reason}")
    return Report(entry)


@command("deny", WITHIN_A_BOX)
def deny(
    call: Invocation, identity: HeldId, reason: Annotated[str, Option("What to tell the agent.", metavar="TEXT")] = ""
) -> Report:
    """Refuse a held command."""
    return Report(guard.deny(identity, reason=reason))


@command("stop", WITHIN_A_BOX)
def stop(call: Invocation, hold: Annotated[bool, Option("Refuse later ones too, until `resume`.")] = False) -> Report:
    """Halt every guarded command and every action in a box, and deny what is held. Boxes stay up."""
    halted = guard.stop(hold=hold)
    lines = [f"Denied {line}" for line in halted.denied]
    lines += [f"Halted {line}" for line in halted.commands]
    lines += [f"Halted any actions in {name}" for name in halted.boxes]
    if halted.holds:
        lines.append("Agents stay stopped until `omabox resume`.")
    status = OmaboxError.exit_code if halted.failed else 0
    return Report(halted, "\n".join(lines) or "Nothing was running.", status, halted.failed)


@command("resume", FOR_A_PERSON)
def resume(call: Invocation) -> Report:
    """Let agents go on after `stop --hold`."""
    were_stopped = guard.resume()
    return Report({"were_stopped": were_stopped}, "Agents may go on." if were_stopped else "Agents were not stopped.")
