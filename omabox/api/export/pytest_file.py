"""The whole file: its imports, the box's options and the test."""

import re
import textwrap
from typing import Any

from msgspec import Struct

from omabox.actions.baselines import CompareShot
from omabox.actions.elements import quoted
from omabox.api.export.source import INDENT, Source
from omabox.api.export.steps import Body
from omabox.api.repeatable_steps import steps_with_effect
from omabox.box.options import spec
from omabox.errors import OmaboxError
from omabox.trace.format import Header
from omabox.trace.store import Trace

# These suit a machine, and say nothing of the app.
MACHINES_OPTIONS = ("idle", "render", "cpus", "memory")


class PytestFile(Struct):
    text: str
    # What was left out, and what the test needs.
    notes: list[str]
    # False if a step could not be written. The test then fails at its place.
    complete: bool


def export(trace: Trace) -> PytestFile:
    header = trace.header()
    source = Source(header.worktree)
    body = Body(trace, source)
    for step in steps_with_effect(trace):
        body.add(step)
    statements = body.statements()
    if not statements:
        problem = f"the trace of {header.name!r} has no step that a test could repeat"
        raise OmaboxError(problem, hint="start an app and drive it first; see `omabox trace`")
    notes = body.notes
    if compared := [str(step.seq) for step in trace.steps() if step.kind == CompareShot.action_name]:
        notes.append(f"a trace keeps no baseline, so use to_match_screenshot in place of step {', '.join(compared)}")
    if "expect" not in source.imports:
        notes.append("the session has no wait or --expect, so the test checks only that its steps can be done")
    mark = source.call("@pytest.mark.box", **_options(header))
    if source.secrets:
        notes.append(f"the test needs these in its environment: {', '.join(sorted(source.secrets))}")
    name = re.sub(r"[^a-z0-9]+", "_", header.name.lower())
    lines = [INDENT + line for statement in statements for line in statement.split("\n")]
    test = "\n".join([mark, f"def test_{name}(box):", *lines])
    return PytestFile(f"{_top(source)}\n\n\n{test}\n", notes, not body.has_gaps)


def _options(header: Header) -> dict[str, Any]:
    """Return the options that made the box what it was. The size is always given, since clicks may rest on it."""
    given = {}
    for name, field in spec.option_fields().items():
        value = header.options.get(name, field.default)
        is_wanted = spec.options()[name].is_inherited and name not in MACHINES_OPTIONS
        if is_wanted and (value != field.default or name == "size"):
            given[name] = value
    if "ro_bind" in given:
        given["ro_bind"] = [place if place == dest else f"{place}:{dest}" for place, dest in given["ro_bind"]]
    return given


def _top(source: Source) -> str:
    about = "Written by `omabox trace --pytest`."
    if source.worktree:
        about += " Run pytest from the root of the repository."
    if source.secrets:
        about += f" It needs {', '.join(quoted(name)[1:-1] for name in sorted(source.secrets))} in its environment."
    paragraphs = [
        '"""' + textwrap.fill(about, 97, break_long_words=False) + '"""',
        "\n".join(f"import {module}" for module in ("os", "re") if module in source.imports),
        "import pytest",
        "from omabox import expect" if "expect" in source.imports else "",
        "REPO = os.getcwd()" if source.uses_repo else "",
    ]
    return "\n\n".join(filter(None, paragraphs))
