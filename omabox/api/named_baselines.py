"""The baselines of `expect`, which have names in place of paths. Each check returns its problem, or None."""

import contextlib
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omabox.api.locators import Locator, Scope
from omabox.box import guard_limits
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.host import baseline_settings
from omabox.system import folders
from omabox.text.text_files import read_text_file

NAME = re.compile(r"\w[\w .@+\[\]-]{0,99}")
ADVICE = "if that is right, run pytest with --omabox-update"


def path_of(name: str, suffix: str) -> Path:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise UsageError(f"{name!r} is not a name for a baseline", hint="use letters, digits, dots and dashes")
    return (baseline_settings.current.folder / f"{name.removesuffix(suffix)}{suffix}").absolute()


def _write(path: Path, text: str) -> Path:
    try:
        folders.replace_file(guard_limits.writable(path.absolute()), f"{text}\n".encode(), 0o666)
    except OSError as error:
        raise OmaboxError(f"cannot write {path}: {error.strerror}", hint="use a folder that you can write to") from None
    return path


def check_tree(
    scope: Scope, target: str | None, name: str, masks: Sequence[Locator | str], timeout: float | str
) -> str | None:
    baseline, settings = path_of(name, ".txt"), baseline_settings.current
    fields: dict[str, Any] = {"target": target, "mask": _targets_of(scope, masks), "timeout": timeout}
    expected = read_text_file(guard_limits.readable(baseline)) if baseline.exists() else None
    if expected is None:
        problem, may_write = f"the baseline {baseline} is missing, and CI is set", not os.environ.get("CI")
    else:
        try:
            scope.expect_that("tree", expected, **fields)
        except TimedOut as error:
            problem, may_write = f"{error}\nbaseline: {baseline}", False
        else:
            return None
    if may_write or settings.update:
        _write(baseline, scope.expect_that("tree", read=True, **fields))
        scope.box.notify(f"wrote the baseline {baseline}, and so compared nothing")
        return None
    # There may be no tree to read, which the problem then says.
    with contextlib.suppress(TimedOut):
        actual = scope.expect_that("tree", read=True, **fields)
        problem += f"\nactual:   {_write(settings.evidence / f'{baseline.stem}-actual.txt', actual)}\n{ADVICE}"
    return problem


def _targets_of(scope: Scope, masks: Sequence[Locator | str]) -> list[str]:
    targets = []
    for mask in [masks] if isinstance(masks, str | Locator) else masks:
        if isinstance(mask, Locator):
            scope.check_holds(mask)
        targets.append(mask.target if isinstance(mask, Locator) else mask)
    return targets
