"""A result as the content of an MCP reply."""

import base64
from functools import partial
from typing import Any

import msgspec
from mcp import types

from omabox.actions.browser_results import Evaluated, Outcome
from omabox.actions.elements import Element, Snapshot
from omabox.actions.screen import Picture
from omabox.actions.text import FoundText, ShownText
from omabox.actions.transfers import Clipping
from omabox.api import hints
from omabox.serve.operations import Finished
from omabox.trace import summaries
from omabox.trace.format import Step

LONGEST_TEXT = 60_000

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


def _as_text(result: Any) -> str:
    match result:
        case str() | Element() | Snapshot() | ShownText():
            return str(result)
        case FoundText():
            return str(result) or "done"
        case Outcome():
            return "\n".join(result.lines(respell)) or "done"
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
        return "done"
    if isinstance(plain, dict) and list(plain) == ["text"]:
        return str(plain["text"])
    return msgspec.json.encode(plain).decode()


def text_content(text: str) -> types.TextContent:
    excess = len(text) - LONGEST_TEXT
    if excess > 0:
        text = f"{text[: LONGEST_TEXT // 2]}\n({excess} characters are left out)\n{text[-LONGEST_TEXT // 2 :]}"
    return types.TextContent(text=text)


def content_of(result: object) -> list[Any]:
    if not isinstance(result, Picture):
        return [text_content(_as_text(result))]
    view = result.view
    if not view:
        return [text_content("nothing changed")]
    about = f"{view.width}x{view.height}, showing {view.region} of {view.window or f'screen {view.screen}'}"
    # It has no structured content: with that, some agents drop the picture.
    picture = types.ImageContent(data=base64.b64encode(result.image).decode(), mime_type=f"image/{result.format}")
    return [picture, text_content("\n".join([about, *map(str, result.marks)]))]
