"""jobs."""

import shlex
from typing import Annotated

import typer

from omabox.actions.commands import Job
from omabox.actions.values import parse_duration
from omabox.cli.attached import Attached
from omabox.cli.framework import Group, Json, command
from omabox.cli.logs import Follow, print_log
from omabox.cli.options import Limit
from omabox.cli.output import Report, table

JobId = Annotated[int, typer.Argument(metavar="ID", min=0)]


def _describe(job: Job) -> str:
    return "running" if job.exit_code is None else f"exited {job.exit_code}"


@command()
def _list(box: Attached) -> Report:
    found = box.jobs()
    rows = ((job.id, job.pid, _describe(job), shlex.join(job.argv)) for job in found)
    return Report(found, table(["ID", "PID", "STATE", "COMMAND"], rows))


@command()
def _log(job: JobId, box: Attached, follow: Follow = False, as_json: Json = False) -> Report:
    """Print what a job wrote."""
    return print_log(box, str(job), follow, as_json)


@command()
def _wait(job: JobId, box: Attached, timeout: Limit = None) -> Report:
    """Wait for a job to end, and exit with its status."""
    ended = box.wait_job(job, None if timeout is None else parse_duration(timeout))
    return Report(ended, exit_code=ended.exit_code or 0)


@command()
def _stop(job: JobId, box: Attached) -> Report:
    """End a job and its process group."""
    return Report(box.stop_job(job))


jobs = Group("List the commands that `run -d` started.", {"log": _log, "wait": _wait, "stop": _stop}, _list)
