"""Baselines of trees, which are text files of the host."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omabox.api.baselines import Comparison, Evidence, read_baseline, write_baseline
from omabox.api.locators import Locator, Scope
from omabox.errors import TimedOut
from omabox.text.text_files import decode_text

SUFFIX = ".txt"


def compare_tree(
    scope: Scope,
    target: str | None,
    baseline: Path,
    *,
    masks: Sequence[Locator | str],
    update: bool,
    timeout: float | str,
    evidence: Path | None,
) -> Comparison:
    """Try until the tree of a target, or of all in the scope, matches the file. Write what comes of it."""
    fields: dict[str, Any] = {"target": target, "mask": _targets_of(scope, masks), "timeout": timeout}

    def read_tree() -> bytes:
        return f"{scope.expect_that('tree', read=True, **fields)}\n".encode()

    baseline = Path(os.path.abspath(baseline))
    expected, place = read_baseline(baseline), Evidence(scope.box, baseline, evidence)
    if expected is None and os.environ.get("CI") and not update:
        problem = f"the baseline {baseline} is missing, and CI is set"
        return Comparison("missing", problem, actual=place.write("actual", read_tree()))
    if expected is None:
        return write_baseline(scope.box, baseline, read_tree(), "it was missing, so nothing was compared")
    try:
        scope.expect_that("tree", decode_text(expected, baseline), **fields)
    except TimedOut as error:
        problem, difference = str(error), error.detail
    else:
        return Comparison("matched", f"the tree matches {baseline.name}", baseline)
    if update:
        return write_baseline(scope.box, baseline, read_tree(), "the tree differed")
    actual = None
    # There may be no tree to read, which the problem then says.
    with contextlib.suppress(TimedOut):
        actual = place.write("actual", read_tree())
    diff = place.write("diff", f"{difference}\n".encode())
    return Comparison("differs", problem, place.write("expected", expected), actual, diff)


def _targets_of(scope: Scope, masks: Sequence[Locator | str]) -> list[str]:
    targets = []
    for mask in [masks] if isinstance(masks, str | Locator) else masks:
        if isinstance(mask, Locator):
            scope.check_holds(mask)
        targets.append(mask.target if isinstance(mask, Locator) else mask)
    return targets
