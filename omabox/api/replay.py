"""Doing a trace's steps again in another box, without the agent's pauses."""

import contextlib
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from omabox.actions.base import Action, Effect
from omabox.actions.commands import Run, SendSignal, StartJob, StopJob, WaitJob
from omabox.actions.fields import names_with
from omabox.actions.look import Look
from omabox.actions.meanings import JOB, TARGET, TIMEOUT, WINDOW
from omabox.actions.screen import QUIET, WaitChange, WaitStill
from omabox.actions.windows import Windows
from omabox.api.core import BoxCore
from omabox.api.repeatable_steps import action_of
from omabox.errors import OmaboxError, TimedOut
from omabox.link.framing import MAX_PAYLOAD
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.trace.format import Step
from omabox.trace.secret_placeholders import revealed
from omabox.trace.store import Trace

# A fork leaves out the agent's pauses, so what was there at once may take this long.
USUAL_REPLAY_TIMEOUT = 30.0
REPLAY_TIMEOUT = stretched(USUAL_REPLAY_TIMEOUT)
# A screen that moves for longer is taken to move always.
SETTLING = stretched(5.0)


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
        before = step.result_fields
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


def _pause_between(earlier: Step, later: Step) -> float:
    """Return the seconds from the end of one step to the start of another, or infinity if a time is damaged."""
    try:
        between_starts = datetime.fromisoformat(later.time) - datetime.fromisoformat(earlier.time)
    except (ValueError, TypeError):
        return float("inf")
    return between_starts.total_seconds() - (earlier.ms or 0) / 1000
