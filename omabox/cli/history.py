"""trace, fork and record."""

import os
from pathlib import Path
from typing import Annotated

import typer

from omabox.api import forks
from omabox.box import guard_limits, names, registry
from omabox.cli.attached import Attached
from omabox.cli.framework import From, Group, command
from omabox.cli.options import Name, ScreenOption, handed_on
from omabox.cli.output import Report, note, table
from omabox.errors import OmaboxError
from omabox.host.caller import agent_session
from omabox.host.worktree import find_worktree
from omabox.system import folders
from omabox.trace import store, summaries
from omabox.trace.format import Step
from omabox.trace.store import Trace


def _chosen_trace(name: Name) -> Trace:
    chosen = names.chosen(name)
    if record := registry.find(chosen):
        return store.find(record.id)
    try:
        return store.find(chosen)
    except OmaboxError:
        # A person who names none means the last box of this repo, whichever agent's it was.
        here = str(worktree) if (worktree := find_worktree()) else None
        traces = [] if names.given(name) or agent_session() is not None else store.all_traces()
        if found := next((trace for trace in traces if trace.about.worktree == here), None):
            return found
        raise


def _listed(steps: list[Step]) -> str:
    def said(step: Step) -> str:
        asked, ending = summaries.asked(step), summaries.ending(step)
        return (asked if len(asked) <= 120 else f"{asked[:119]}…") + (f" → {ending}" if ending else "")

    rows = ((step.seq, step.time[11:19], step.actor, summaries.duration(step), step.kind, said(step)) for step in steps)
    return table(["SEQ", "UTC", "ACTOR", "TOOK", "KIND", "DETAILS"], rows)


@command()
def trace(
    name: Name,
    html: Annotated[bool, typer.Option("--html", help="Write one page with the frames, and print its path.")] = False,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="For --html. Default: NAME-trace.html.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="The same.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the traces. -b takes a name or an id.")] = False,
) -> Report:
    """Print what was done to a box, even one that is down."""
    if listing:
        kept = [each.about for each in store.all_traces()]
        return Report(
            kept, table(["ID", "NAME", "CREATED", "REPO"], ((t.id, t.name, t.created, t.worktree or "") for t in kept))
        )
    found = _chosen_trace(name)
    if not (html or file or output):
        return Report(steps := found.steps(), _listed(steps))
    from omabox.trace.page import render

    page = render(found).encode()
    path = guard_limits.writable(Path(os.path.abspath(output or file or f"{found.about.name}-trace.html")))
    folders.write_private(path, page)
    return Report({"path": str(path)}, str(path))


@command()
def fork(
    first: Annotated[Trace, From(_chosen_trace)],
    up_to: Annotated[int | None, typer.Option(min=0, metavar="N", help="The last step to do. Default: all.")] = None,
    new_name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="Default: NAME-fork.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the steps.")] = False,
    pass_vars: Annotated[
        list[str] | None, typer.Option("--pass", metavar="VAR", help="A secret that it needs.")
    ] = None,
    env_file: Annotated[list[Path] | None, typer.Option(metavar="FILE", help="The same, as NAME=VALUE lines.")] = None,
) -> Report:
    """Make a new box, do the same steps in it, and print its name."""
    if dry_run:
        for step in (steps := list(forks.plan(first, up_to))):
            if step.unrepeatable:
                note(f"it would stop at step {step.seq}: {step.unrepeatable}")
        return Report(steps, _listed(steps))
    secrets = handed_on(pass_vars, env_file)
    try:
        box = forks.fork(first, up_to, new_name, secrets, note, "unmarked")
    except forks.ForkStopped as stopped:
        note(str(stopped))
        return Report({"name": stopped.box.name, "stopped_at": stopped.seq}, stopped.box.name, stopped.exit_code)
    return Report({"name": box.name, "stopped_at": None}, box.name)


@command()
def _start(box: Attached, screen: ScreenOption = 0) -> Report:
    """Begin a video of a screen. It pauses while a person has the box."""
    return Report(box.start_recording(screen))


@command()
def _stop(
    box: Attached,
    file: Annotated[Path | None, typer.Option("-o", "--output", metavar="FILE", help="An .mp4 file.")] = None,
) -> Report:
    """Finish the video, and print its path."""
    return Report(video := box.stop_recording(file), video.path)


record = Group.of("Make a video of a screen.", _start, _stop)
