"""Several MCP calls in one: all are checked, they run until one fails, and one look ends the reply."""

from dataclasses import dataclass
from typing import Any

from mcp import types

from omabox.actions.baselines import Compared
from omabox.actions.commands import Job, StopJob
from omabox.actions.look import Look, Observation
from omabox.actions.screen import Picture
from omabox.api.client import Client
from omabox.api.hints import respell_error
from omabox.errors import OmaboxError, UsageError, explained
from omabox.serve import replies
from omabox.serve.operations import Finished, Operation
from omabox.serve.threads import is_cancelled
from omabox.serve.tools import BATCH, HELP, tool_named

MOST_STEPS = 50
EXAMPLE = '{"tool": "browser", "do": "click", "target": "Save"}'


@dataclass(frozen=True)
class Step:
    # Such as "step 2 (browser fill)".
    label: str
    operation: Operation
    request: Any


def checked(calls: list[dict[str, Any]]) -> list[Step]:
    """Return the steps of a batch, or raise UsageError for the first that is wrong. No box is needed."""
    if not 1 <= len(calls) <= MOST_STEPS:
        hint = "split it" if calls else f"write each like {EXAMPLE}"
        raise UsageError(f"a batch takes from 1 to {MOST_STEPS} steps, and this has {len(calls)}", hint=hint)
    steps = []
    for number, call in enumerate(calls, 1):
        try:
            steps.append(_step(number, call))
        except OmaboxError as error:
            raise UsageError(f"no step ran, since step {number} is wrong: {error.problem}", hint=error.hint) from None
    return steps


def _step(number: int, call: dict[str, Any]) -> Step:
    arguments = dict(call)
    name = arguments.pop("tool", None)
    if not isinstance(name, str):
        raise UsageError("it names no `tool`", hint=f"write it like {EXAMPLE}")
    if name == BATCH:
        raise UsageError("a batch cannot hold another", hint="join their steps")
    tool = tool_named(name)
    if arguments.get("do") == HELP:
        raise UsageError("a batch cannot ask for help", hint="make that a call of its own")
    verb, request = tool.parse(arguments)
    if verb not in tool.operations:
        raise UsageError(f"{verb} changes which box you have", hint="make that a call of its own")
    called = f"{name} {verb}" if tool.has_verbs else name
    return Step(f"step {number} ({called})", tool.operations[verb], request)


class Transcript:
    """The content of a batch's reply, in the order in which things happened."""

    def __init__(self, notes: list[str]) -> None:
        """The box adds its notes to `notes` as they come."""
        self._notes = notes
        self._content: list[Any] = []
        self._lines: list[str] = []

    def add_text(self, text: str) -> None:
        self._take_notes()
        self._lines.append(text)

    def add_content(self, content: list[Any]) -> None:
        self._take_notes()
        if self._lines:
            self._content.append(replies.text_content("\n".join(self._lines)))
        self._lines = []
        self._content += content

    def add_result(self, step: Step, result: object) -> None:
        """Add what a step has to tell. A look has no picture here, since the one at the end is newer."""
        self._take_notes()
        if isinstance(result, Picture):
            self.add_text(f"{step.label}:")
            self.add_content(replies.content_of(result))
            return
        text = replies.as_text(result).rstrip("\n")
        if text != replies.DONE or step.operation.only_reads:
            self.add_text(f"{step.label}:\n{text}" if "\n" in text else f"{step.label}: {text}")

    def finish(self, *, is_error: bool) -> types.CallToolResult:
        self.add_content([])
        return types.CallToolResult(content=self._content, is_error=is_error)

    def _take_notes(self) -> None:
        self._lines += map(replies.respell_note, self._notes)
        self._notes.clear()


def run(box: Client, steps: list[Step], notes: list[str]) -> types.CallToolResult:
    transcript = Transcript(notes)
    failure = observation = None
    for step in steps:
        try:
            result = step.operation.perform(box, step.request)
        except Exception as error:
            failure = str(respell_error(explained(error), "mcp"))
            break
        failure = _failure_in(step, result)
        if isinstance(result, Observation) and (failure or step is steps[-1]):
            observation = result
        else:
            transcript.add_result(step, result)
        if failure:
            break

    if failure is None:
        transcript.add_text("every step ran")
    else:
        transcript.add_text(f"{step.label} failed: {failure}")
        if step is not steps[-1]:
            transcript.add_text("the steps after it did not run")
    observation = observation or _observe(box, transcript)
    if observation:
        transcript.add_content(replies.content_of(observation))
    return transcript.finish(is_error=failure is not None or not observation or observation.failed)


def _failure_in(step: Step, result: object) -> str | None:
    """Return why a step that raised no error has failed all the same, or None."""
    if isinstance(result, Compared) and result.failed:
        return result.summary
    if isinstance(result, Observation) and result.failed:
        return "it found a new error"
    if isinstance(result, Finished | Job) and result.exit_code and not isinstance(step.request, StopJob):
        return f"the command exited with status {result.exit_code}"
    return None


def _observe(box: Client, transcript: Transcript) -> Observation | None:
    # A problem is reported only once, so a look that nobody reads would lose it.
    if is_cancelled():
        return None
    try:
        return box.call(Look())
    except OmaboxError as error:
        transcript.add_text(f"the look at the end failed: {respell_error(error, 'mcp')}")
        return None
