"""The baselines of `expect`, which have names in place of paths. Each check returns its problem, or None."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from omabox.actions.baselines import CompareShot
from omabox.api import baselines, tree_baselines
from omabox.api.baselines import Comparison, Mask
from omabox.api.locators import Locator, Scope
from omabox.errors import UsageError
from omabox.host import baseline_settings

NAME = re.compile(r"\w[\w .@+\[\]-]{0,99}")


def _path_of(name: str, suffix: str) -> Path:
    if not (isinstance(name, str) and NAME.fullmatch(name)):
        raise UsageError(f"{name!r} is not a name for a baseline", hint="use letters, digits, dots and dashes")
    return baseline_settings.current.folder / f"{name.removesuffix(suffix)}{suffix}"


def _problem_in(result: Comparison) -> str | None:
    if result.passed:
        return None
    return "\n".join([result.summary, *result.paths(), "if the change is meant, run pytest with --omabox-update"])


def check_tree(
    scope: Scope, target: str | None, name: str, masks: Sequence[Locator | str], timeout: float | str
) -> str | None:
    settings, path = baseline_settings.current, _path_of(name, tree_baselines.SUFFIX)
    result = tree_baselines.compare_tree(
        scope, target, path, masks=masks, update=settings.update, timeout=timeout, evidence=settings.evidence
    )
    return _problem_in(result)


def check_picture(scope: Scope, name: str, masks: Sequence[Mask], **fields: Any) -> str | None:
    """Compare a screenshot with a baseline. `fields` are those of CompareShot that give its subject and timeout."""
    settings = baseline_settings.current
    action = CompareShot(update=settings.update, mask=baselines.masks_of(masks), **fields)
    return _problem_in(baselines.compare(scope.box, action, _path_of(name, ".png"), settings.evidence))
