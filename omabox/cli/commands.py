"""run and jobs."""

import contextlib
import os
import shlex
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from omabox.actions.commands import Job, Run, SendSignal
from omabox.actions.values import parse_duration
from omabox.actions.wire import Kind
from omabox.api.box import Box
from omabox.box import names, registry
from omabox.box.client import Feed
from omabox.box.env_files import read_env_file
from omabox.box.spec import Options, parse_options
from omabox.cli.framework import Group, Json, command
from omabox.cli.logs import Follow, print_log
from omabox.cli.options import Argv, Attached, Name, passed
from omabox.cli.output import Report, describe_change, note, table, write
from omabox.cli.up_options import UpOptions
from omabox.errors import CannotStart, NoSuchBox, OmaboxError, UsageError, from_os_error

RUN_FAILED = 125
FORWARDED_SIGNALS = (
    signal.SIGINT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGQUIT,
    signal.SIGUSR1,
    signal.SIGUSR2,
)

Limit = Annotated[str | None, typer.Option("--timeout", metavar="DUR", help="Give up after this long.")]


@command(allow_interspersed_args=False)
def run(
    context: typer.Context,
    argv: Argv,
    chosen: Name,
    options: UpOptions,
    detach: Annotated[bool, typer.Option("-d", "--detach", help="Leave it running, and print its job's id.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="With -d: return once it has drawn and settled.")] = False,
    timeout: Limit = None,
    pass_vars: Annotated[list[str] | None, typer.Option("--pass", metavar="VAR", help="Hand on this variable.")] = None,
    env_file: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Hand on the NAME=VALUE lines of this.")
    ] = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="In a throwaway box, keep the writes to DIR.")] = None,
    as_json: Json = False,
) -> Report:
    """Run a command in the box. With no box, make one that ends with the command."""
    limit = None if timeout is None else parse_duration(timeout) or None
    if wait and not detach:
        raise UsageError("--wait is for a command that is left running", hint="add -d, or drop --wait")
    if detach and limit and not wait:
        raise UsageError("with -d, --timeout limits only --wait", hint="use `omabox run -d -- timeout SECONDS CMD`")
    try:
        env = {name: value for path in env_file or [] for name, value in read_env_file(path).items()}
        env |= {name: passed(name) for name in pass_vars or []}
        with _box_for_run(chosen, options, out, lasting=detach) as box:
            if detach:
                job = box.start(argv, env=env, wait=wait, timeout=limit or 30)
                if change := describe_change(job.change):
                    note(change.replace("\n", "; "))
                return Report(job, str(job.id))
            # In a batch, stdin may be the batch itself.
            feed = iter(()) if context.obj else _stdin()
            return _run_attached(box, Run(argv, env, box.shared_folder(), limit), feed, as_json)
    except BrokenPipeError:
        return Report(None, exit_code=128 + signal.SIGPIPE)
    except (OmaboxError, OSError) as cause:
        error = from_os_error(cause) if isinstance(cause, OSError) else cause
        if error.exit_code == 1:
            error.exit_code = error.shell_status if isinstance(error, CannotStart) else RUN_FAILED
        raise error from None


def _box_for_run(chosen: str | None, options: Options, out: str | None, *, lasting: bool) -> Box:
    name = names.chosen(chosen)
    try:
        record = registry.running(name)
    except NoSuchBox:
        # A box that went idle had state that the caller may count on.
        if lasting or names.given(chosen) or registry.read_epitaph(name):
            raise
        return Box.throwaway(out=out, notify=note, **options)
    if out is not None:
        raise OmaboxError(
            f"--out is for a throwaway box, but box {name!r} is up", hint=f"use `omabox down {name}` first"
        )
    if given := parse_options(options):
        from omabox.box.lifecycle import check_options

        check_options(record, given)
    return Box(record, note)


def _stdin() -> Feed:
    try:
        os.fstat(0)
        # A background job that read its terminal would be stopped.
        return iter(()) if os.isatty(0) and os.tcgetpgrp(0) != os.getpgrp() else 0
    except OSError:
        return iter(())


def _run_attached(box: Box, action: Run, feed: Feed, as_json: bool) -> Report:
    kept = {Kind.DATA: bytearray(), Kind.STDERR: bytearray()}
    with contextlib.ExitStack() as stack:

        def hear(kind: Kind, data: bytes) -> None:
            if kind is Kind.STARTED:
                stack.enter_context(_forwarding_signals(box, int(data)))
            elif as_json:
                kept[kind] += data
            else:
                write(1 if kind is Kind.DATA else 2, data)

        status = box.call(action, hear, feed).exit_code
    stdout, stderr = (data.decode(errors="replace") for data in kept.values())
    return Report({"exit_code": status, "stdout": stdout, "stderr": stderr}, exit_code=status)


@contextlib.contextmanager
def _forwarding_signals(box: Box, pid: int) -> Iterator[None]:
    def forward(number: int, _: object) -> None:
        box.call(SendSignal(pid, number))

    # Under nohup a hang-up should stay ignored.
    numbers = [n for n in FORWARDED_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    previous = {number: signal.signal(number, forward) for number in numbers}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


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
