"""Making a new box, and doing a trace's steps in it again."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from omabox.api.core import BoxCore, Notify
from omabox.api.repeatable_steps import plan
from omabox.api.replay import Replay
from omabox.box import guard_limits, lifecycle, registry, saves
from omabox.box.options import spec
from omabox.box.registry import Record
from omabox.errors import OmaboxError
from omabox.host import default_names
from omabox.host.caller import agent_pid
from omabox.trace import summaries
from omabox.trace.format import Header
from omabox.trace.secret_placeholders import revealed
from omabox.trace.store import Trace

AnyBox = TypeVar("AnyBox", bound=BoxCore)


class ForkStopped(OmaboxError):
    """A step could not be done again. The new box is up."""

    # The new Box.
    box: Any
    seq: int


def _options(header: Header, secrets: Mapping[str, str], notify: Notify) -> dict[str, Any]:
    inherited = [name for name, option in spec.options().items() if option.is_inherited]
    options = {name: header.options[name] for name in inherited if name in header.options}
    if header.options.get("publish"):
        notify("the fork publishes no ports, since the first box may hold them")
    save = options.get("from_save")
    if save and saves.mark(save) != header.save_mark:
        raise OmaboxError(f"the save {save!r} has been replaced since that box started", hint="start from it with `up`")
    if header.throwaway and header.worktree:
        options["overlay"] = [*options["overlay"], header.worktree]
    seen = [header.worktree, *(source for source, _ in options["ro_bind"]), *options["overlay"], *options["plugin"]]
    for place in filter(None, seen):
        guard_limits.readable(Path(place))
    return options | {"env": revealed(options["env"], secrets)}


def fork(
    trace: Trace,
    up_to: int | None,
    name: str | None,
    secrets: Mapping[str, str],
    notify: Notify,
    attach: Callable[[Record], AnyBox],
    **changes: Any,
) -> AnyBox:
    """Start a box, and replay a trace in it. `changes` replace fields of the KeeperRequest."""
    header, steps = trace.header(), list(plan(trace, up_to))
    options = _options(header, secrets, notify)
    changes.setdefault("owner_pid", agent_pid() if name is None else None)
    wanted = default_names.with_suffixes(header.name, "fork") if name is None else name
    if name is not None and registry.find(name):
        raise OmaboxError(f"there is already a box named {name!r}", hint="choose another name")
    record, _ = lifecycle.up(wanted, options, notify, new=True, worktree=header.worktree, **changes)
    box = attach(record)
    replay = Replay(box, trace, secrets)
    for step in steps:
        try:
            replay.do(step)
        except OmaboxError as error:
            problem = f"the fork stopped at step {step.seq} ({step.kind} {summaries.asked(step)[:80]}".rstrip()
            stopped = ForkStopped(
                f"{problem}): {error.problem}", hint=f"box {box.name!r} is up; {error.hint}", detail=error.detail
            )
            stopped.box, stopped.seq = box, step.seq
            raise stopped from None
    replay.finish(up_to)
    return box
