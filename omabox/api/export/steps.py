"""Turning a trace's steps into the statements of a test."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from omabox.actions.base import Action, Effect
from omabox.actions.browser import BrowserOpen
from omabox.actions.commands import Run, StartJob
from omabox.actions.descriptions import Description
from omabox.actions.fields import names_with
from omabox.actions.input import Keys
from omabox.actions.look import Look
from omabox.actions.meanings import AWAITS_EFFECT, TARGET, TIMEOUT, WINDOW, WORKING_FOLDER
from omabox.actions.plugins import AddPlugin
from omabox.actions.screen import WaitChange, WaitStill
from omabox.actions.windows import WaitWindow
from omabox.api import forks
from omabox.api.export.assertions import Assertions
from omabox.api.export.calls import NARROWING_FIELDS, Calls, Unwritable, defaults_of, job_variable
from omabox.api.export.source import Source
from omabox.trace.format import Step
from omabox.trace.store import Trace

# A test leaves out the agent's pauses, so an app that was there at once may take this long.
STARTING_TIMEOUT = forks.USUAL_REPLAY_TIMEOUT


@dataclass
class Body:
    trace: Trace
    source: Source
    notes: list[str] = field(default_factory=list)
    has_gaps: bool = False
    _lines: list[str] = field(default_factory=list)
    # By a job's id: the line that starts it.
    _job_lines: dict[int, int] = field(default_factory=dict)
    _commands: list[list[str]] = field(default_factory=list)
    _windows: Counter[str] = field(default_factory=Counter)
    # The kind of the last action, if the screen may still be moving after it.
    _unsettled_by: type | None = None
    _app_may_be_starting: bool = False
    _last_gap: str | None = None

    def __post_init__(self) -> None:
        self._assertions = Assertions(self.source)
        self._calls = Calls(self.trace, self.source)

    def statements(self) -> list[str]:
        lines = list(self._lines)
        for job in self._calls.used_jobs:
            index = self._job_lines[job]
            lines[index] = f"{job_variable(job)} = {lines[index]}"
        return lines

    def add(self, step: Step) -> None:
        try:
            if step.unrepeatable:
                raise Unwritable(step.unrepeatable)
            self._add(_with_names(forks.action_of(self.trace, step), step), step)
            self._last_gap = None
        except Unwritable as why:
            if step.error and step.kind == Run.action_name:
                self.notes.append(f"step {step.seq} ({step.kind}) is left out, since it did not finish")
            elif str(why) != self._last_gap:
                self._leave_gap(step, str(why))

    def _leave_gap(self, step: Step, why: str) -> None:
        problem = f"step {step.seq} of the trace could not be written, since {why}"
        self._lines.append(self.source.call("pytest.fail", f"Fill in this line: {problem}."))
        self.notes.append(f"{problem}; the test fails there until you fill it in")
        self.has_gaps, self._last_gap = True, why

    def _add(self, action: Any, step: Step) -> None:
        result = step.result if isinstance(step.result, dict) else {}
        if isinstance(action, Run) and not step.input and (step.outlasted or step.ms is None):
            action, result = StartJob(action.argv, action.env, action.cwd), {}
        elif isinstance(action, Run) and (step.error or result.get("exit_code")):
            self.notes.append(f"step {step.seq} ({action.argv[0]}) is left out, since it failed")
            return
        # The input of a step that timed out was sent all the same, and later steps may rest on it.
        expected = None if step.error else getattr(action, "expect", None)
        timeout = getattr(action, "timeout", None) or 0
        if isinstance(action, Look):
            action, result = _start_in(action), result.get("job") or {}
        if action:
            self._add_action(action, step, result, is_followed_by_text=bool(expected))
        if expected:
            is_on_a_page = bool(action and action.is_on_a_page)
            self._lines.append(self._assertions.shows(expected, timeout, page=is_on_a_page))

    def _add_action(self, action: Any, step: Step, result: dict[str, Any], *, is_followed_by_text: bool) -> None:
        if isinstance(action, WaitChange):
            # The change may be over before a test has begun to wait.
            return
        if action.effect is Effect.BLIND_INPUT:
            self._await_windows(step.windows)
        if action.effect is Effect.BLIND_INPUT or isinstance(action, Run):
            self._settle(action)
        self._adjust(action, step, is_followed_by_text=is_followed_by_text)
        if isinstance(action, StartJob) and result:
            self._job_lines[result["id"]] = len(self._lines)
        self._lines += self._assertions.of(action, result) or self._calls.of(action, step, result)
        if isinstance(action, StartJob):
            self._app_may_be_starting |= not (action.wait or is_followed_by_text)
            self._commands.append(action.argv)
        if isinstance(action, WaitStill) or getattr(action, "wait", False):
            self._unsettled_by = None
        elif action.is_input() or isinstance(action, StartJob):
            self._unsettled_by = type(action)

    def _adjust(self, action: Any, step: Step, *, is_followed_by_text: bool) -> None:
        """Take out what only served the agent, and make up for its pauses."""
        kind: Any = type(action)
        for name in names_with(kind, AWAITS_EFFECT):
            if name != "wait" or step.error or is_followed_by_text:
                setattr(action, name, defaults_of(action)[name])
        for name in names_with(kind, WORKING_FOLDER):
            if getattr(action, name) == self.source.worktree:
                setattr(action, name, None)
        if isinstance(action, StartJob):
            action.replace = action.replace and action.argv in self._commands
            action.wait = action.wait and not step.error
        for name in names_with(kind, TIMEOUT):
            if step.error or (getattr(action, name) or 0) < (defaults_of(action)[name] or 0):
                setattr(action, name, defaults_of(action)[name])
            waits_for_an_app = action.effect is not Effect.BLIND_INPUT and not isinstance(action, StartJob | Run)
            if self._app_may_be_starting and waits_for_an_app and getattr(action, name) is not None:
                setattr(action, name, max(getattr(action, name), STARTING_TIMEOUT))
                self._app_may_be_starting = False

    def _await_windows(self, classes: list[str]) -> None:
        """Keys and pixels go to whatever is there, so wait for the windows that were open then."""
        earlier, self._windows = self._windows, Counter(classes)
        for name in earlier | self._windows:
            count, selector = self._windows[name], f"class:^{re.escape(name)}$"
            if count > earlier[name] or not count:
                self._lines.append(
                    self._assertions.has_window(selector, STARTING_TIMEOUT, negated=not count, count=count)
                )
        if earlier != self._windows:
            self._unsettled_by, self._app_may_be_starting = WaitWindow, False

    def _settle(self, action: Action[Any]) -> None:
        # An app takes keys in the order that they were sent.
        if self._unsettled_by and not (isinstance(action, Keys) and self._unsettled_by is Keys):
            self._lines.append("box.wait_still()")
            self._unsettled_by = None


def _start_in(look: Look) -> Action[Any] | None:
    """Return the action that does what a look started, without its looking."""
    if look.argv:
        return StartJob(look.argv, look.env, look.cwd, wait=True, timeout=look.timeout, replace=True)
    if look.plugin:
        return AddPlugin(look.plugin, look.cwd)
    return BrowserOpen(look.url) if look.url else None


def _with_names(action: Any, step: Step) -> Any:
    """Put names in place of the action's refs and window addresses."""
    kind: Any = type(action)
    for name in (*names_with(kind, TARGET), *names_with(kind, WINDOW)):
        value = getattr(action, name)
        setattr(action, name, step.names.get(value) or step.stand_ins.get(value, value))
        described = Description.parse(step.names.get(value, ""))
        # A drag's role would hold for where it ends too.
        if described and name == "target" and hasattr(action, "nth") and not hasattr(action, "onto"):
            action.target = described.name
            for narrowing in NARROWING_FIELDS:
                setattr(action, narrowing, getattr(described, narrowing))
    return action
