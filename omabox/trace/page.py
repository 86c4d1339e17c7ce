"""A trace as one page, which holds its pictures and needs no network.

All text is escaped here. The page's one script only chooses a step and draws its pictures.
"""

from html import escape
from pathlib import Path

import msgspec

from omabox.text.content_policy import hash_source
from omabox.text.escaping import as_one_line
from omabox.trace import pictures, summaries
from omabox.trace.format import Step
from omabox.trace.page_step import StepDetails, state_of
from omabox.trace.store import Trace

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
LONGEST_SUMMARY = 120
KEYS = "<kbd>↑</kbd><kbd>↓</kbd> step <kbd>n</kbd><kbd>p</kbd> failure <kbd>←</kbd><kbd>→</kbd> before, after"


def render(trace: Trace, first_seq: int = 0) -> str:
    """Return the page. It opens at the first failure, for which steps before `first_seq` do not count."""
    trace.await_evidence()
    steps, about = trace.steps(), trace.about
    files = list(pictures.read(trace))
    details = StepDetails(trace, {picture.number for file in files for picture in file})
    chosen = _opening_step([step for step in steps if step.seq >= first_seq] or steps[-1:])
    script = _asset("page.js")
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}; script-src {hash_source(script)}">
<title>{escape(about.name)} · omabox trace</title>
<style>{_asset("page.css")}</style>
<header><h1><b>▣ omabox</b> {escape(about.name)}</h1>
<p>{escape(about.created)} · {_count(len(steps), "step")}</p>{_failures(steps)}<p class="keys">{KEYS}</p></header>
<nav aria-label="Steps"><ol>{"".join(_row(step, is_chosen=step is chosen) for step in steps)}</ol></nav>
<main>{"".join(details.section(step, is_chosen=step is chosen) for step in steps)}</main>
<script type="application/json" id="pictures">{msgspec.json.encode(files).decode()}</script>
<script>{script}</script></html>
"""


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def _opening_step(steps: list[Step]) -> Step | None:
    """Return the first failure, or else the last step that has a picture, or else the last that a caller made."""
    for step in steps:
        if summaries.has_failed(step):
            return step
    pictured = [step for step in steps if step.after is not None]
    called = [step for step in steps if step.actor != "system"]
    if candidates := pictured or called:
        return candidates[-1]
    return steps[0] if steps else None


def _failures(steps: list[Step]) -> str:
    count = sum(map(summaries.has_failed, steps))
    if not count:
        return '<p class="verdict">no failures</p>'
    return f'<button class="verdict failed" id="next-failure">{_count(count, "failure")}</button>'


def _row(step: Step, *, is_chosen: bool) -> str:
    asked = as_one_line(summaries.asked(step)[:LONGEST_SUMMARY])
    ending = as_one_line(summaries.ending(step)[:LONGEST_SUMMARY])
    ending_line = f"<em>{escape(ending)}</em>" if ending else ""
    current = ' aria-current="step"' if is_chosen else ' tabindex="-1"'
    return (
        f'<li><a href="#{step.seq}" class="{step.actor} {state_of(step)}"{current}><span class="seq">{step.seq}</span> '
        f"<span><b>{escape(step.kind)}</b> <code>{escape(asked)}</code></span> "
        f"<small>{summaries.duration(step)}</small> {ending_line}</a></li>"
    )
