"""The part of the trace's page that shows one step."""

import base64
import textwrap
from html import escape

import msgspec

from omabox.actions.base import Effect
from omabox.actions.catalog import action_named
from omabox.text.escaping import one_line
from omabox.trace import summaries
from omabox.trace.excerpts import plain_text
from omabox.trace.format import Step
from omabox.trace.store import Trace

WITHHELD = "A picture was left out, since a secret had been typed as plain text into a window that was open."
DROPPED = "The pictures of this step were dropped, to keep the trace within its size."
PRIVATE = "Of a person's step, only its kind is kept."
TREE_TITLES = {"page": "The page at the failure", "widgets": "The widgets at the failure"}


def state_of(step: Step) -> str:
    """Return the class by which the page colours a step."""
    if summaries.has_failed(step):
        return "failed"
    return "incomplete" if summaries.ending(step) else "passed"


class StepDetails:
    """Renders the steps of one trace, which must be given in order."""

    def __init__(self, trace: Trace, kept_pictures: set[int]) -> None:
        self._trace, self._kept = trace, kept_pictures
        # The newest picture so far, which stands in for those of a step that only looked.
        self._latest: int | None = None

    def section(self, step: Step, *, is_chosen: bool) -> str:
        about = [f"step {step.seq}", step.actor, f"{step.time[11:23]} UTC", summaries.duration(step)]
        parts = [
            f"<h2><b>{escape(step.kind)}</b> <code>{escape(one_line(summaries.asked(step)))}</code></h2>",
            f'<p class="about">{escape(" · ".join(filter(None, about)))}</p>',
            _error(step),
            *(f'<pre class="note">{escape(note)}</pre>' for note in step.notes),
            _block("Output", plain_text(step.output), "ends"),
            self._shot(step) or self._screens(step),
            f'<div class="evidence">{_evidence(step)}</div>',
            _block("Result", _result(step)),
        ]
        hidden = "" if is_chosen else " hidden"
        return f'<section class="{step.actor} {state_of(step)}"{hidden}>{"".join(parts)}</section>'

    def _shot(self, step: Step) -> str:
        picture = self._trace.file(step.frame) if step.frame else None
        if not (step.frame and picture):
            return ""
        kind = "png" if step.frame.endswith("png") else "jpeg"
        source = f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
        image = f'<img src="{source}" alt="The screenshot of step {step.seq}">'
        return f"<figure><figcaption>Screenshot</figcaption>{image}</figure>"

    def _screens(self, step: Step) -> str:
        if step.actor == "person":
            self._latest = None
            return _remark(PRIVATE)
        numbers = {"Before": step.before, "After": step.after}
        if step.before is not None and step.before == step.after:
            numbers = {"Before and after, which are the same": step.before}
        taken = {caption: number for caption, number in numbers.items() if number is not None}
        if taken or step.pictures_withheld:
            self._latest = step.after
        elif self._latest is not None and (_only_looks(step) or summaries.has_failed(step)):
            taken = {"The screen, as last pictured": self._latest}
        buttons = escape(msgspec.json.encode(step.buttons).decode())
        figures = [
            f'<figure data-picture="{number}" data-buttons="{buttons}"><figcaption>{caption}</figcaption></figure>'
            for caption, number in taken.items()
            if number in self._kept
        ]
        remarks = [_remark(_pointer(step))]
        if step.pictures_withheld:
            remarks.append(_remark(WITHHELD))
        if len(figures) < len(taken):
            remarks.append(_remark(DROPPED))
        return f'<div class="screens">{"".join(figures)}</div>{"".join(remarks)}'


def _only_looks(step: Step) -> bool:
    action = action_named(step.kind)
    return bool(action and action.effect in (Effect.READ, Effect.MAYBE_INPUT))


def _remark(text: str) -> str:
    return f'<p class="remark">{escape(text)}</p>' if text else ""


def _pointer(step: Step) -> str:
    """Say where the pointer's buttons went down, and where they came up if that was elsewhere."""
    sentences, last_place = [], None
    for event in step.buttons:
        place = f"{event.x},{event.y} on screen {event.screen}"
        if place != last_place:
            sentences.append(f"Pressed at {place}." if event.down else f"Released at {place}.")
        last_place = place
    return " ".join(sentences)


def _error(step: Step) -> str:
    ending = summaries.ending(step)
    if step.actor == "system" and summaries.has_failed(step):
        ending = f"The box died: {step.fields.get('reason', '')}"
    if not ending:
        return ""
    parts = [f"<strong>{escape(plain_text(ending))}</strong>"]
    if step.error and step.error.hint:
        parts.append(f"<p>{escape(step.error.hint)}</p>")
    if step.error and step.error.detail:
        parts.append(f'<pre tabindex="0">{escape(step.error.detail)}</pre>')
    return f'<div class="error">{"".join(parts)}</div>'


def _evidence(step: Step) -> str:
    tree = _block(TREE_TITLES[step.tree.of], step.tree.text, "tree") if step.tree else ""
    logs = "".join(_block(f"Log of {log.source}", log.text, "ends") for log in step.logs)
    return "".join(f"<div>{column}</div>" for column in (tree, logs) if column)


def _block(title: str, text: str, style: str = "") -> str:
    """Return a titled text that scrolls. With the style `ends`, the script scrolls it to its end."""
    if not text.strip():
        return ""
    return f'<h3>{escape(title)}</h3><pre class="{style}" tabindex="0">{escape(text.rstrip())}</pre>'


def _result(step: Step) -> str:
    result = step.result
    if not isinstance(result, dict):
        return _as_text(result)
    if "text" in result:
        return _as_text(result["text"])
    lines = []
    for key, value in result.items():
        if value and key != "exit_code":
            text = _as_text(value)
            lines.append(f"{key}:\n{textwrap.indent(text, '  ')}" if "\n" in text else f"{key}: {text}")
    return "\n".join(lines)


def _as_text(value: object) -> str:
    """Return a text as it is, a list with one item on each line, and anything else as JSON."""
    if isinstance(value, str):
        return plain_text(value)
    if isinstance(value, list):
        return "\n".join(map(_as_text, value))
    return "" if value is None else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
