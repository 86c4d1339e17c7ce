"""run."""

import contextlib
import os
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from omabox.actions.commands import Run, SendSignal
from omabox.actions.values import parse_duration
from omabox.api.core import BoxCore
from omabox.box import names, registry
from omabox.box.client import Feed
from omabox.box.options.spec import Options, parse_options
from omabox.cli.framework import Json, command
from omabox.cli.options import Argv, Limit, Name, handed_on
from omabox.cli.output import Report, describe_change, note, write
from omabox.cli.up_options import UpOptions
from omabox.errors import CannotStart, NoSuchBox, OmaboxError, UsageError, from_os_error
from omabox.link.framing import Kind

RUN_FAILED = 125
FORWARDED_SIGNALS = (
    signal.SIGINT,
    signal.SIGTERM,
    signal.SIGHUP,
    signal.SIGQUIT,
    signal.SIGUSR1,
    signal.SIGUSR2,
)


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
        env = handed_on(pass_vars, env_file)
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


def _box_for_run(
    chosen: str | None, options: Options, out: str | None, *, lasting: bool
) -> contextlib.AbstractContextManager[BoxCore]:
    name = names.chosen(chosen)
    try:
        record = registry.running(name)
    except NoSuchBox:
        # A box that went idle had state that the caller may count on.
        if lasting or names.given(chosen) or registry.read_epitaph(name):
            raise
        from omabox.api.box import Box

        return Box.throwaway(out=out, notify=note, **options)
    if out is not None:
        raise OmaboxError(
            f"--out is for a throwaway box, but box {name!r} is up", hint=f"use `omabox down {name}` first"
        )
    if given := parse_options(options):
        from omabox.box.lifecycle import check_options

        check_options(record, given)
    return contextlib.nullcontext(BoxCore(record, note))


def _stdin() -> Feed:
    try:
        os.fstat(0)
        # A background job that read its terminal would be stopped.
        return iter(()) if os.isatty(0) and os.tcgetpgrp(0) != os.getpgrp() else 0
    except OSError:
        return iter(())


def _run_attached(box: BoxCore, action: Run, feed: Feed, as_json: bool) -> Report:
    kept = {Kind.DATA: bytearray(), Kind.STDERR: bytearray()}
    with contextlib.ExitStack() as stack:

        def hear(kind: int, data: bytes) -> None:
            if kind == Kind.STARTED:
                stack.enter_context(_forwarding_signals(box, int(data)))
            elif as_json:
                kept[kind] += data
            else:
                write(1 if kind == Kind.DATA else 2, data)

        status = box.call(action, hear, feed).exit_code
    stdout, stderr = (data.decode(errors="replace") for data in kept.values())
    return Report({"exit_code": status, "stdout": stdout, "stderr": stderr}, exit_code=status)


@contextlib.contextmanager
def _forwarding_signals(box: BoxCore, pid: int) -> Iterator[None]:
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
