"""log and jobs log."""

from functools import partial
from typing import Annotated

from omabox.actions.commands import JobId, LogSource
from omabox.actions.fields import Option
from omabox.actions.reports import Report
from omabox.api.logs import OWN_LOG, own_log, read_log
from omabox.box import names, registry
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.errors import UsageError
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.host.printing import harmless, note, write

Follow = Annotated[bool, Option("Keep printing as more is written.", "-f", "--follow")]


def _print_log(call: Invocation, source: str, follow: bool) -> Report:
    if follow and call.as_json:
        raise UsageError("a followed log has no end, so it cannot be one JSON document", hint="drop -f or --json")
    if call.as_json:
        return Report({"source": source, "text": call.box.log(source)})
    read_log(call.box, source, partial(write, 1), follow=follow)
    return Report(None)


@command("log", WITHIN_A_BOX)
def log(call: Invocation, source: LogSource | None = None, follow: Follow = False) -> Report:
    """Print what a part of the box wrote, by default hyprland. A dead box has only `box`, omabox's own log."""
    record = registry.find(names.chosen(call.box_name))
    is_dead = record and record.info.state == "dead"
    if not record or not (source == OWN_LOG or (source is None and is_dead)):
        return _print_log(call, source or "hyprland", follow)
    if follow and source:
        raise UsageError("the log `box` cannot be followed", hint=f"use `tail -f {record.log}`")
    if is_dead:
        note(registry.absence(record.info.name, record).problem)
    text = harmless(own_log(record))
    return Report({"source": OWN_LOG, "text": text}, text)


@command("jobs log", WITHIN_A_BOX)
def job_log(call: Invocation, job: JobId, follow: Follow = False) -> Report:
    """Print what a job wrote."""
    return _print_log(call, str(job), follow)
