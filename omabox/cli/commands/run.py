"""run."""

import contextlib
import signal
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from omabox.actions.commands import Run, SendSignal, run_exit_code
from omabox.actions.fields import Option
from omabox.actions.meanings import HostPathToRead, HostPathToWrite
from omabox.actions.reports import Report
from omabox.api.core import BoxCore
from omabox.box import end_reasons, names, registry
from omabox.box.options.given import parse_options
from omabox.cli.handwritten import UpOptions, command
from omabox.cli.invocation import Invocation
from omabox.cli.streams import forwarded_signals, stdin_feed
from omabox.cli.variables import handed_on
from omabox.errors import NoSuchBox, OmaboxError, explained
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.grammar.run_options import RunOptions
from omabox.host.printing import note, write
from omabox.link.framing import Kind


@command("run", WITHIN_A_BOX)
def run(
    call: Invocation,
    asked: RunOptions,
    env_file: Annotated[Sequence[HostPathToRead], Option("Hand on the NAME=VALUE lines of this.", metavar="FILE")] = (),
    out: Annotated[HostPathToWrite | None, Option("In a throwaway box, keep the writes to DIR.", metavar="DIR")] = None,
    *,
    options: UpOptions,
) -> Report:
    """Run a command in the box. With no box, make one that ends with the command."""
    try:
        env = handed_on(asked.variables, env_file)
        with _box_for_run(call.box_name, options, out, lasting=asked.detach) as box:
            action = asked.action(env, box.shared_folder())
            return _run_attached(call, box, action) if isinstance(action, Run) else action.report(box.call(action))
    except BrokenPipeError:
        return Report(None, exit_code=128 + signal.SIGPIPE)
    except (OmaboxError, OSError) as cause:
        error = explained(cause)
        error.exit_code = run_exit_code(error)
        raise error from None


def _box_for_run(
    chosen: str | None, options: dict[str, Any], out: str | None, *, lasting: bool
) -> contextlib.AbstractContextManager[BoxCore]:
    name = names.chosen(chosen)
    try:
        record = registry.running(name)
    except NoSuchBox:
        # A box that went idle had state that the caller may count on.
        if lasting or names.given(chosen) or end_reasons.read(name):
            raise
        from omabox.api.client import Client

        return Client.throwaway(out=out, notify=note, **options)
    if out is not None:
        hint = f"use `omabox down {name}` first"
        raise OmaboxError(f"--out is for a throwaway box, but box {name!r} is up", hint=hint)
    if given := parse_options(options):
        from omabox.box.lifecycle import require_options

        require_options(record, given)
    return contextlib.nullcontext(BoxCore(record, note))


def _run_attached(call: Invocation, box: BoxCore, action: Run) -> Report:
    kept = {Kind.DATA: bytearray(), Kind.STDERR: bytearray()}
    with contextlib.ExitStack() as stack:

        def hear(kind: int, data: bytes) -> None:
            if kind == Kind.STARTED:
                stack.enter_context(_forwarding_signals(box, int(data)))
            elif call.as_json:
                kept[kind] += data
            else:
                write(1 if kind == Kind.DATA else 2, data)

        # In a batch, stdin may be the batch itself.
        status = box.call(action, hear, iter(()) if call.in_batch else stdin_feed()).exit_code
    stdout, stderr = (data.decode(errors="replace") for data in kept.values())
    return Report({"exit_code": status, "stdout": stdout, "stderr": stderr}, exit_code=status)


@contextlib.contextmanager
def _forwarding_signals(box: BoxCore, pid: int) -> Iterator[None]:
    def forward(number: int, _: object) -> None:
        box.call(SendSignal(pid, number))

    previous = {number: signal.signal(number, forward) for number in forwarded_signals()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
