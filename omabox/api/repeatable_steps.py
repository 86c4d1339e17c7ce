"""Choosing the steps of a trace that a fork or an exported test does again."""

from collections.abc import Iterator
from typing import Any

import msgspec

from omabox.actions.base import Action
from omabox.actions.catalog import action_named
from omabox.actions.commands import Run, StartJob
from omabox.actions.people import Drive, Takeover
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.trace.format import CUT_OFF, Step
from omabox.trace.store import Trace


def plan(trace: Trace, up_to: int | None) -> Iterator[Step]:
    """Yield the steps to do again. One that cannot be repeated says why in `unrepeatable`, and is the last."""
    for step in steps_with_effect(trace, up_to):
        yield step
        if step.unrepeatable:
            return


def steps_with_effect(trace: Trace, up_to: int | None = None) -> Iterator[Step]:
    """Yield the steps that changed the box or waited for it, with `unrepeatable` set where that holds."""
    steps = trace.steps()
    last = steps[-1].seq if steps else 0
    if up_to is not None and up_to > last:
        raise UsageError(f"the trace ends at step {last}, before {up_to}", hint="see `omabox trace`")
    by_seq = {step.seq: step for step in steps}
    for seq in range(1, (last if up_to is None else up_to) + 1):
        step = by_seq.get(seq) or Step(seq, "", "agent", "", unrepeatable="the trace has lost it")
        kind = action_named(step.kind)
        if step.actor == "system" or (step.error and step.error.kind not in (TimedOut.__name__, CUT_OFF)):
            continue
        if step.actor == "person":
            if kind and not _may_change_the_box(kind):
                continue
            step.unrepeatable = "a person did it"
        elif not kind:
            step.unrepeatable = step.unrepeatable or "this omabox does not know it"
        elif not step.unrepeatable:
            action = action_of(trace, step)
            # A wait that gave up had no effect.
            gave_up = step.error and not action.is_input() and kind not in (Run, StartJob)
            if gave_up or not action.is_replayed():
                continue
            if _cut_off(step) and not (kind is Run and _outlasts(step, last)):
                step.unrepeatable = "it was cut off"
        yield step


def _may_change_the_box(kind: type[Action[Any]]) -> bool:
    return kind.effect.may_be_replayed or kind in (Takeover, Drive)


def _cut_off(step: Step) -> bool:
    return step.ms is None or bool(step.error and step.error.kind == CUT_OFF)


def _outlasts(step: Step, last: int) -> bool:
    """Return whether a command ran alongside later steps."""
    return not step.input and (step.outlasted is not None or (step.ms is None and step.seq < last))


def action_of(trace: Trace, step: Step) -> Action[Any]:
    encoded = trace.file(step.all_fields) if step.all_fields else msgspec.json.encode(step.fields)
    try:
        action: Action[Any] = msgspec.json.decode(encoded or b"", type=action_named(step.kind))
    except msgspec.DecodeError as error:
        raise OmaboxError(
            f"step {step.seq} of the trace is damaged: {error}", hint="fork up to the one before"
        ) from None
    return action
