"""trace and fork."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from omabox.actions.fields import Argument, Option
from omabox.actions.meanings import HostPathToRead, HostPathToWrite, VariableName
from omabox.actions.reports import Report, table
from omabox.api import forks, repeatable_steps
from omabox.api.core import BoxCore
from omabox.box import guard_limits, lifecycle, names, registry
from omabox.cli.handwritten import OutputFile, command
from omabox.cli.invocation import Invocation
from omabox.cli.variables import handed_on
from omabox.errors import OmaboxError, UsageError
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.host import git_root
from omabox.host.caller import agent_session
from omabox.host.printing import note
from omabox.host.time_limits import TimeIsUp
from omabox.system import folders
from omabox.trace import store, summaries
from omabox.trace.format import Step
from omabox.trace.store import Trace

LONGEST_DETAILS = 120


def _chosen_trace(name: str | None) -> Trace:
    chosen = names.chosen(name)
    if record := registry.find(chosen):
        return store.find(record.id)
    try:
        return store.find(chosen)
    except OmaboxError:
        # A person who names none means the last box of this repo, whichever agent's it was.
        if not names.given(name) and agent_session() is None:
            worktree = git_root.find(git_root.current_folder())
            for trace in store.all_traces():
                if trace.about.worktree == worktree:
                    return trace
        raise


def _row(step: Step) -> dict[str, object]:
    details, ending = summaries.asked(step), summaries.ending(step)
    if len(details) > LONGEST_DETAILS:
        details = f"{details[: LONGEST_DETAILS - 1]}…"
    return {
        "SEQ": step.seq,
        "UTC": step.time[11:19],
        "ACTOR": step.actor,
        "TOOK": summaries.duration(step),
        "KIND": step.kind,
        "DETAILS": f"{details} → {ending}" if ending else details,
    }


@command("trace", WITHIN_A_BOX)
def trace(
    call: Invocation,
    file: Annotated[HostPathToWrite | None, Argument("The file. Default for --html: NAME-trace.html.")] = None,
    html: Annotated[bool, Option("Write one page with the frames, and print its path.")] = False,
    output: OutputFile = None,
    listing: Annotated[bool, Option("List the traces. -b takes a name or an id.", "--list")] = False,
    as_test: Annotated[bool, Option("Print it as a test file. Exit with 1 if that has gaps.", "--pytest")] = False,
) -> Report:
    """Print what was done to a box, even one that is down."""
    if listing:
        kept = [each.about for each in store.all_traces()]
        rows = ({"ID": t.id, "NAME": t.name, "CREATED": t.created, "REPO": t.worktree or ""} for t in kept)
        return Report(kept, table(rows))
    found = _chosen_trace(call.box_name)
    if as_test:
        if html:
            raise UsageError("--html and --pytest write different files", hint="give one of them")
        return _as_test(found, output or file)
    if not (html or file or output):
        steps = found.steps()
        return Report(steps, table(map(_row, steps)))
    from omabox.trace.page import render

    page = render(found).encode()
    path = guard_limits.writable(Path(os.path.abspath(output or file or f"{found.about.name}-trace.html")))
    folders.write_private(path, page)
    return Report({"path": str(path)}, str(path))


def _as_test(found: Trace, file: str | None) -> Report:
    from omabox.api.export.pytest_file import export

    exported = export(found)
    status = 0 if exported.complete else 1
    if not file:
        return Report(exported, exported.text.rstrip("\n"), status, notes=exported.notes)
    path = guard_limits.writable(Path(os.path.abspath(file)))
    folders.replace_file(path, exported.text.encode(), 0o666)
    return Report({"path": str(path)}, str(path), status, notes=exported.notes)


@command("fork", WITHIN_A_BOX)
def fork(
    call: Invocation,
    up_to: Annotated[Annotated[int, Meta(ge=0)] | None, Option("The last step to do. Default: all.")] = None,
    name: Annotated[str | None, Option("The new box. Default: NAME-fork.")] = None,
    dry_run: Annotated[bool, Option("Only list the steps.")] = False,
    variables: Annotated[Sequence[VariableName], Option("A secret that it needs.", "--pass", metavar="VAR")] = (),
    env_file: Annotated[Sequence[HostPathToRead], Option("Secrets, as NAME=VALUE lines.", metavar="FILE")] = (),
) -> Report:
    """Make a new box, do the same steps in it, and print its name."""
    first = _chosen_trace(call.box_name)
    if dry_run:
        steps = list(repeatable_steps.plan(first, up_to))
        notes = [f"it would stop at step {step.seq}: {step.unrepeatable}" for step in steps if step.unrepeatable]
        return Report(steps, table(map(_row, steps)), notes=notes)
    secrets = handed_on(variables, env_file)
    started: list[registry.Record] = []

    def attach(record: registry.Record) -> BoxCore:
        started.append(record)
        return BoxCore(record, note)

    try:
        box = forks.fork(first, up_to, name, secrets, note, attach)
    except TimeIsUp:
        for record in started:
            lifecycle.down(record)
        raise
    except forks.ForkStopped as stopped:
        note(str(stopped))
        return Report({"name": stopped.box.name, "stopped_at": stopped.seq}, stopped.box.name, stopped.exit_code)
    return Report({"name": box.name, "stopped_at": None}, box.name)
