"""A trace as one page, which holds its frames and runs no script."""

import base64
from html import escape
from pathlib import Path

import msgspec

from omabox.trace import summaries
from omabox.trace.format import Step
from omabox.trace.store import Trace

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render(trace: Trace) -> str:
    steps, about = trace.steps(), trace.about
    failures = sum(bool(summaries.ending(step)) for step in steps)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{escape(about.name)} · omabox trace</title>
<style>{Path(__file__).with_name("page.css").read_text(encoding="utf-8")}</style>
<header><h1><b>▣ omabox</b> {escape(about.name)}</h1>
<p>{escape(about.created)} · {len(steps)} steps · {failures} failed or unfinished</p></header>
<ol>{"".join(_item(trace, step) for step in steps)}</ol></html>
"""


def _item(trace: Trace, step: Step) -> str:
    ending = summaries.ending(step)
    parts = [f'<p class="fault">{escape(ending)}</p>'] if ending else []
    if step.output:
        parts.append(f"<pre>{escape(step.output)}</pre>")
    if step.frame and (picture := trace.file(step.frame)):
        kind = "png" if step.frame.endswith("png") else "jpeg"
        source = f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"
        parts.append(f'<img src="{source}" alt="The screen at step {step.seq}">')
    elif result := _result(step):
        parts.append(f"<details><summary>result</summary><pre>{escape(result)}</pre></details>")
    return (
        f'<li class="{step.actor}"><span class="seq">{step.seq}</span><div><p><b>{escape(step.kind)}</b> '
        f"<code>{escape(summaries.asked(step))}</code></p>{''.join(parts)}</div>"
        f"<small><i>{step.actor}</i> {escape(step.time[11:19])}<br>{summaries.duration(step)}</small></li>"
    )


def _result(step: Step) -> str:
    result = step.result
    if isinstance(result, dict) and "text" in result:
        result = result["text"]
    elif isinstance(result, dict):
        result = {key: value for key, value in result.items() if value and key != "exit_code"}
    if isinstance(result, str):
        return result
    return msgspec.json.format(msgspec.json.encode(result)).decode() if result else ""
