"""A result as the content of an MCP reply."""

import base64
import re
from functools import partial
from typing import Any

import msgspec
from mcp import types

from omabox.actions.baselines import Compared
from omabox.actions.browser_results import Evaluated, Outcome
from omabox.actions.elements import Element, Snapshot
from omabox.actions.input import InputResult
from omabox.actions.look import Observation
from omabox.actions.problems import Problem, verdict
from omabox.actions.screen import Picture
from omabox.actions.text import FoundText, ShownText
from omabox.actions.transfers import Clipping
from omabox.api import hints
from omabox.serve.operations import Finished
from omabox.trace import summaries
from omabox.trace.format import Step

LONGEST_TEXT = 60_000
DONE = "done"
# Among an app's text, only these are omabox's own hints: a line of advice in parentheses, and a quoted command.
ADVICE = re.compile(r"^ *\(.*\)$", re.MULTILINE)
COMMAND = re.compile(r"`omabox [^`]+`")

respell = partial(hints.respell, front_end="mcp")


def _of_command(result: Finished) -> str:
    status = f"exit {result.exit_code}, output cut" if result.truncated else f"exit {result.exit_code}"
    return f"{status}\n{result.stdout}\nstderr:\n{result.stderr}" if result.stderr else f"{status}\n{result.stdout}"


def _of_bytes(content: bytes) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return f"base64: {base64.b64encode(content).decode()}"


def _of_step(step: Step) -> str:
    return f"{step.seq} {step.actor} {step.kind} {summaries.asked(step)[:200]} {summaries.ending(step)}"


def _respell_matches(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: respell(found[0]), text)


def respell_note(note: str) -> str:
    """Respell a note's first line. Any others are an app's own output."""
    first, newline, rest = note.partition("\n")
    return respell(first) + newline + rest


def _respell_problem(problem: Problem) -> Problem:
    is_ours = problem.source == "look"
    message = respell(problem.message) if is_ours else _respell_matches(COMMAND, problem.message)
    return msgspec.structs.replace(problem, message=message)


def _of_input(result: InputResult) -> str:
    if not result.change:
        return str(result) or DONE
    # Programs read the reply to a `wait` as JSON.
    given = {name: value for name, value in msgspec.structs.asdict(result).items() if value is not None}
    return msgspec.json.encode(given).decode()


def as_text(result: Any) -> str:
    match result:
        case str() | Element() | ShownText():
            return str(result)
        case Snapshot():
            return _respell_matches(ADVICE, str(result))
        case Observation():
            return verdict(_respell_matches(ADVICE, result.text), list(map(_respell_problem, result.problems)))
        case Compared():
            return result.summary
        case InputResult():
            return _of_input(result)
        case FoundText():
            return str(result) or DONE
        case Outcome():
            return "\n".join(result.lines(respell)) or DONE
        case Evaluated():
            return "\n".join([str(result), *result.outcome.lines(respell)])
        case Finished():
            return _of_command(result)
        case Clipping():
            return _of_bytes(result.data)
        case bytes():
            return _of_bytes(result)
        case [Step(), *_]:
            return "\n".join(map(_of_step, result))
    plain = msgspec.to_builtins(result)
    if isinstance(plain, dict) and all(value is None for value in plain.values()):
        return DONE
    if isinstance(plain, dict) and list(plain) == ["text"]:
        return str(plain["text"])
    return msgspec.json.encode(plain).decode()


def text_content(text: str) -> types.TextContent:
    excess = len(text) - LONGEST_TEXT
    if excess > 0:
        text = f"{text[: LONGEST_TEXT // 2]}\n({excess} characters are left out)\n{text[-LONGEST_TEXT // 2 :]}"
    return types.TextContent(text=text)


def _image_content(picture: Picture) -> types.ImageContent:
    return types.ImageContent(data=base64.b64encode(picture.image).decode(), mime_type=f"image/{picture.format}")


def _caption(picture: Picture) -> str:
    view = picture.view
    if not view:
        return "nothing changed"
    about = f"{view.width}x{view.height}, showing {view.region} of {view.window or f'screen {view.screen}'}"
    return "\n".join([about, *map(str, picture.marks)])


def content_of(result: object) -> list[Any]:
    if isinstance(result, Observation):
        return [_image_content(result.shot), text_content(f"{as_text(result)}\npicture {_caption(result.shot)}")]
    if isinstance(result, Compared) and result.shot.view:
        diffs = [Picture(None, "png", result.diff)] if result.diff else []
        return [*map(_image_content, [result.shot, *diffs]), text_content(as_text(result))]
    if not isinstance(result, Picture):
        return [text_content(as_text(result))]
    images = [_image_content(result)] if result.view else []
    return [*images, text_content(_caption(result))]


def reply_with(result: object, notes: list[str]) -> types.CallToolResult:
    # It has no structured content: with that, some agents drop the picture.
    content = [*content_of(result), *(text_content(respell_note(note)) for note in notes)]
    return types.CallToolResult(content=content, is_error=isinstance(result, Observation | Compared) and result.failed)
