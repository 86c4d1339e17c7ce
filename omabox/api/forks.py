"""Making a new box, and doing a trace's steps in it again."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from omabox.actions.base import Action, Effect
from omabox.actions.catalog import action_named
from omabox.actions.commands import Run, SendSignal, StartJob, StopJob, WaitJob
from omabox.actions.fields import names_with
from omabox.actions.look import Look
from omabox.actions.meanings import JOB, TARGET, TIMEOUT, WINDOW
from omabox.actions.people import Drive, Takeover
from omabox.actions.screen import QUIET, WaitChange, WaitStill
from omabox.actions.windows import Windows
from omabox.api.core import BoxCore, Notify
from omabox.box import guard_limits, lifecycle, registry, saves
from omabox.box.options import spec
from omabox.box.registry import Record
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.host import default_names
from omabox.host.caller import agent_pid
from omabox.link.framing import MAX_PAYLOAD
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.trace import summaries
from omabox.trace.format import Header, Step
from omabox.trace.secret_placeholders import revealed
from omabox.trace.store import Trace

# A fork leaves out the agent's pauses, so what was there at once may take this long.
USUAL_REPLAY_TIMEOUT = 30.0
REPLAY_TIMEOUT = stretched(USUAL_REPLAY_TIMEOUT)
# A screen that moves for longer is taken to move always.
SETTLING = stretched(5.0)

AnyBox = TypeVar("AnyBox", bound=BoxCore)


class ForkStopped(OmaboxError):
    """A step could not be done again. The new box is up."""

    # The new Box.
    box: Any
    seq: int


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
        if step.actor == "system" or (step.error and step.error.kind not in ("TimedOut", "CutOff")):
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
    changing = (Effect.CHANGE, Effect.INPUT, Effect.BLIND_INPUT, Effect.MAYBE_INPUT)
    return kind.effect in changing or kind in (Takeover, Drive)


def _cut_off(step: Step) -> bool:
    return step.ms is None or bool(step.error and step.error.kind == "CutOff")


def _outlasts(step: Step, last: int) -> bool:
    """Return whether a command ran alongside later steps."""
    return not step.input and (step.outlasted is not None or (step.ms is None and step.seq < last))


def _pause_between(earlier: Step, later: Step) -> float:
    """Return the seconds from the end of one step to the start of another, or infinity if a time is damaged."""
    try:
        between_starts = datetime.fromisoformat(later.time) - datetime.fromisoformat(earlier.time)
    except (ValueError, TypeError):
        return float("inf")
    return between_starts.total_seconds() - (earlier.ms or 0) / 1000


def action_of(trace: Trace, step: Step) -> Action[Any]:
    encoded = trace.file(step.all_fields) if step.all_fields else msgspec.json.encode(step.fields)
    try:
        action: Action[Any] = msgspec.json.decode(encoded or b"", type=action_named(step.kind))
    except msgspec.DecodeError as error:
        raise OmaboxError(
            f"step {step.seq} of the trace is damaged: {error}", hint="fork up to the one before"
        ) from None
    return action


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


@dataclass
class Replay:
    box: BoxCore
    trace: Trace
    secrets: Mapping[str, str]
    # The ids of jobs and processes here, by their ids in the first box.
    jobs: dict[int, int] = field(default_factory=dict)
    pids: dict[int, int] = field(default_factory=dict)
    # Commands that ran alongside later steps, by their jobs here.
    alongside: dict[int, Step] = field(default_factory=dict)
    screen_may_move: bool = False
    # Since the screen was last still: whether there was input or a new job, and which commands ran.
    apps_may_react: bool = False
    commands: list[Step] = field(default_factory=list)

    def do(self, step: Step) -> None:
        self._end_commands_before(step.seq)
        if step.unrepeatable:
            self._settle()
            raise OmaboxError(step.unrepeatable, hint="go on from there yourself")
        action = self._in_this_box(revealed(action_of(self.trace, step), self.secrets), step)
        is_blind = action.effect is Effect.BLIND_INPUT
        if is_blind:
            self._await_windows(step.windows)
        if is_blind or (isinstance(action, Run) and self._needs_a_still_screen(step)):
            self._settle()
        if isinstance(action, Run) and (step.outlasted or step.ms is None) and not step.input:
            job = self.box.call(StartJob(action.argv, action.env, action.cwd))
            self.alongside[job.id], self.pids[step.pid or 0] = step, job.pid
            self.apps_may_react = True
        else:
            self._repeat(action, step)
        self.apps_may_react |= action.is_input() or isinstance(action, StartJob)
        self.screen_may_move |= self.apps_may_react or isinstance(action, Run)
        if isinstance(action, Run):
            self.commands.append(step)

    def finish(self, up_to: int | None) -> None:
        with contextlib.suppress(TimedOut):
            self._end_commands_before(float("inf") if up_to is None else up_to + 1)
        self._settle()

    def _needs_a_still_screen(self, command: Step) -> bool:
        """Return whether a command may depend on what the apps are still doing.

        Most commands show nothing. One is waited for only if it was followed by a pause the first time, and the
        pictures do not show that the screen stayed as it was.
        """
        if self.apps_may_react:
            return True
        if not self.commands or _pause_between(self.commands[-1], command) < QUIET:
            return False
        return command.before is None or command.before != self.commands[0].before

    def _in_this_box(self, action: Any, step: Step) -> Any:
        kind: Any = type(action)
        for name in (*names_with(kind, TARGET), *names_with(kind, WINDOW)):
            value = getattr(action, name)
            setattr(action, name, step.stand_ins.get(value, value))
        for name in names_with(kind, JOB):
            value = getattr(action, name)
            setattr(action, name, self.jobs.get(value, value))
        if isinstance(action, SendSignal):
            action.pid = self.pids.get(action.pid, 0)
        for name in names_with(kind, TIMEOUT):
            if not step.error and getattr(action, name) is not None:
                setattr(action, name, max(getattr(action, name), REPLAY_TIMEOUT))
        return action

    def _repeat(self, action: Action[Any], step: Step) -> None:
        content = self.trace.file(step.input) if step.input else b""
        if content is None:
            raise OmaboxError("the trace has lost its input", hint="go on from there yourself")
        feed = (content[start : start + MAX_PAYLOAD] for start in range(0, len(content), MAX_PAYLOAD))
        try:
            result = self.box.call(action, feed=feed)
        except TimedOut:
            if step.error:
                return
            raise
        before = step.result if isinstance(step.result, dict) else {}
        if isinstance(action, StartJob) and before:
            self.jobs[before["id"]], self.pids[before["pid"]] = result.id, result.pid
        elif isinstance(action, Look) and before.get("job"):
            self.jobs[before["job"]["id"]], self.pids[before["job"]["pid"]] = result.job.id, result.job.pid
        elif isinstance(action, Run | WaitJob) and before and result.exit_code != before["exit_code"]:
            problem = f"it exited with {result.exit_code}, and the first time with {before['exit_code']}"
            raise OmaboxError(problem, hint=f"see `omabox -b {self.box.name} trace`")

    def _end_commands_before(self, seq: float) -> None:
        for job, step in list(self.alongside.items()):
            if step.outlasted is not None and step.outlasted < seq:
                del self.alongside[job]
                self.box.call(StopJob(job) if step.error else WaitJob(job, REPLAY_TIMEOUT + (step.ms or 0) / 1000))

    def _await_windows(self, classes: list[str]) -> None:
        end = time.monotonic() + REPLAY_TIMEOUT
        while classes:
            missing = Counter(classes) - Counter(each.app_class for each in self.box.call(Windows()))
            if not missing:
                return
            if time.monotonic() > end:
                raise OmaboxError(
                    f"no window of {', '.join(missing)} has opened", hint=naming_the_factor("look with `omabox shot`")
                )
            self.screen_may_move = True
            with contextlib.suppress(TimedOut):
                self.box.call(WaitChange(timeout=1))

    def _settle(self) -> None:
        if self.screen_may_move:
            self.screen_may_move = self.apps_may_react = False
            self.commands.clear()
            for screen in range(self.box.info.screens):
                with contextlib.suppress(TimedOut):
                    self.box.call(WaitStill(screen=screen, timeout=SETTLING))
