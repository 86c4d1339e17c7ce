"""Turning a trace's steps into the statements of a test."""

from typing import Any

from omabox.actions.base import Action
from omabox.actions.browser import BrowserOpen
from omabox.actions.commands import Run, StartJob
from omabox.actions.descriptions import Description
from omabox.actions.fields import names_with
from omabox.actions.look import Look
from omabox.actions.meanings import AWAITS_EFFECT, TARGET, TIMEOUT, WINDOW, WORKING_FOLDER
from omabox.actions.plugins import AddPlugin
from omabox.actions.screen import WaitChange
from omabox.api.export.assertions import Assertions
from omabox.api.export.calls import NARROWING_FIELDS, Calls, Unwritable, defaults_of, job_variable
from omabox.api.export.pacing import Pacing
from omabox.api.export.source import Source
from omabox.api.repeatable_steps import action_of
from omabox.trace.format import Step
from omabox.trace.store import Trace


class Body:
    """The body of a test, which grows by one step at a time."""

    def __init__(self, trace: Trace, source: Source) -> None:
        self._trace, self._source = trace, source
        self._assertions, self._calls = Assertions(source), Calls(trace, source)
        self._pacing = Pacing(self._assertions)
        self.notes: list[str] = []
        self.has_gaps = False
        self._lines: list[str] = []
        # By a job's id: the index of the line that starts it.
        self._job_lines: dict[int, int] = {}
        self._started_commands: list[list[str]] = []
        # Why the previous step could not be written. A run of steps with the same reason leaves one gap.
        self._last_gap: str | None = None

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
            self._add(_with_names(action_of(self._trace, step), step), step)
            self._last_gap = None
        except Unwritable as why:
            if step.error and step.kind == Run.action_name:
                self.notes.append(f"step {step.seq} ({step.kind}) is left out, since it did not finish")
            elif str(why) != self._last_gap:
                self._leave_gap(step, str(why))

    def _leave_gap(self, step: Step, why: str) -> None:
        problem = f"step {step.seq} of the trace could not be written, since {why}"
        self._lines.append(self._source.call("pytest.fail", f"Fill in this line: {problem}."))
        self.notes.append(f"{problem}; the test fails there until you fill it in")
        self.has_gaps, self._last_gap = True, why

    def _add(self, action: Any, step: Step) -> None:
        result = step.result_fields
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
        self._lines += self._pacing.waits_before(action, step)
        self._simplify(action, step, is_followed_by_text=is_followed_by_text)
        self._pacing.lengthen_timeout(action)
        if isinstance(action, StartJob) and result:
            self._job_lines[result["id"]] = len(self._lines)
        self._lines += self._assertions.of(action, result) or self._calls.of(action, step, result)
        if isinstance(action, StartJob):
            self._started_commands.append(action.argv)
        self._pacing.note_written(action, is_followed_by_text=is_followed_by_text)

    def _simplify(self, action: Any, step: Step, *, is_followed_by_text: bool) -> None:
        """Reset the action's fields that only served the agent."""
        kind: Any = type(action)
        for name in names_with(kind, AWAITS_EFFECT):
            if name != "wait" or step.error or is_followed_by_text:
                setattr(action, name, defaults_of(action)[name])
        for name in names_with(kind, WORKING_FOLDER):
            if getattr(action, name) == self._source.worktree:
                setattr(action, name, None)
        if isinstance(action, StartJob):
            action.replace = action.replace and action.argv in self._started_commands
            action.wait = action.wait and not step.error
        for name in names_with(kind, TIMEOUT):
            if step.error or (getattr(action, name) or 0) < (defaults_of(action)[name] or 0):
                setattr(action, name, defaults_of(action)[name])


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
