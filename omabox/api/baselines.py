"""Baselines as files of the host: reading one, writing one, and leaving the evidence of a difference."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from omabox.actions.baselines import CompareShot, Locating
from omabox.actions.values import Region
from omabox.api.core import BoxCore
from omabox.api.locators import Locator
from omabox.box import guard_limits
from omabox.errors import OmaboxError, UsageError
from omabox.host import shot_files
from omabox.system import folders

Mask = Region | str | tuple[int, int, int, int] | Locator

LARGEST_BASELINE = 100 * 1024 * 1024


class Comparison(msgspec.Struct, frozen=True):
    """How a picture or a tree compared with its baseline."""

    outcome: Literal["matched", "differs", "missing", "written"]
    summary: str
    # After a difference this is a copy of the baseline, beside the other two. Otherwise it is the baseline, if any.
    expected: Path | None = None
    actual: Path | None = None
    diff: Path | None = None

    @property
    def passed(self) -> bool:
        return self.outcome in ("matched", "written")

    def paths(self) -> list[str]:
        """Return a line for each file that it names."""
        files = {"expected": self.expected, "actual": self.actual, "diff": self.diff}
        return [f"  {kind}: {path}" for kind, path in files.items() if path]


def masks_of(given: Mask | Iterable[Mask]) -> list[str | Locating]:
    """Return one mask, or several, as the action holds them."""
    is_one_region = isinstance(given, tuple) and any(isinstance(each, int) for each in given)
    is_one = is_one_region or isinstance(given, str) or not isinstance(given, Iterable)
    return [_mask_of(each) for each in ([given] if is_one else given)]  # type: ignore[union-attr]


def target_of(element: str | Locator) -> str | Locating:
    if not isinstance(element, Locator):
        return element
    scope = element.scope
    return Locating("page" if scope.page else "widget", element.target, scope.window, scope.tab)


def _mask_of(mask: object) -> str | Locating:
    if isinstance(mask, str | Locator):
        return target_of(mask)
    sides = msgspec.structs.astuple(mask) if isinstance(mask, Region) else mask
    if isinstance(sides, tuple) and [type(side) for side in sides] == [int] * 4 and min(sides[2:]) > 0:
        return str(Region(*sides))
    raise UsageError(f"{mask!r} is not a mask", hint="give a name, or a region such as (10, 20, 300, 200)")


def compare(box: BoxCore, action: CompareShot, baseline: Path, evidence: Path | None) -> Comparison:
    """Carry out the action with the baseline in this file, and write what comes of it."""
    baseline = Path(os.path.abspath(baseline))
    if baseline.suffix.lower() != ".png":
        problem = f"a baseline is a PNG file, and {baseline} is not named as one"
        raise UsageError(problem, hint="end its name in .png")
    action.baseline, action.name = read_baseline(baseline), os.fsencode(baseline.name).decode(errors="replace")
    if action.baseline is None and not os.environ.get("CI"):
        action.update = True
    if action.update:
        guard_limits.writable(baseline)
    result = box.call(action)
    if result.outcome == "matched":
        return Comparison("matched", result.summary, baseline)
    if result.outcome == "taken":
        # A box's answer is never enough to change a file of the host.
        if not action.update:
            raise OmaboxError("the box sent a new baseline that was not asked for", hint="take it down and up again")
        return write_baseline(box, baseline, result.shot.image, result.summary)
    place = Evidence(box, baseline, evidence)
    actual = place.write("actual", result.shot.image)
    if action.baseline is None:
        return Comparison("missing", f"the baseline {baseline} is missing, and CI is set", actual=actual)
    expected, diff = place.write("expected", action.baseline), place.write("diff", result.diff)
    return Comparison("differs", result.summary, expected, actual, diff)


def read_baseline(baseline: Path) -> bytes | None:
    """Return the baseline's content, or None if there is no such file."""
    try:
        size = guard_limits.readable(baseline).stat().st_size
        if not baseline.is_file() or size > LARGEST_BASELINE:
            raise OmaboxError(f"{baseline} is not a file, or is over {LARGEST_BASELINE >> 20} MiB", hint="name another")
        return baseline.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise OmaboxError(f"cannot read the baseline {baseline}: {error.strerror}", hint="check its path") from None


def write_baseline(box: BoxCore, baseline: Path, content: bytes, why: str) -> Comparison:
    try:
        folders.replace_file(guard_limits.writable(baseline), content, 0o666)
    except OSError as error:
        problem = f"cannot write the baseline {baseline}: {error.strerror}"
        raise OmaboxError(problem, hint="keep baselines in a folder that you can write to") from None
    summary = f"wrote the baseline {baseline}: {why}"
    box.notify(summary)
    return Comparison("written", summary, baseline)


class Evidence:
    """Where the files of a failure go: in the given folder, or else among the screenshots."""

    def __init__(self, box: BoxCore, baseline: Path, folder: Path | None) -> None:
        self._is_callers_folder, self._suffix = folder is not None, baseline.suffix.lower()
        if folder:
            self._start = os.path.abspath(folder / baseline.stem)
        else:
            fresh = shot_files.fresh_path(shot_files.default_folder(), f"{box.name}-{baseline.stem}")
            self._start = fresh.removesuffix(".png")

    def write(self, kind: str, content: bytes) -> Path:
        path = Path(f"{self._start}-{kind}{self._suffix}")
        if self._is_callers_folder:
            guard_limits.writable_picture(path)
        try:
            shot_files.save(str(path), content)
        except OSError as error:
            problem = f"the comparison failed, and its evidence cannot be written to {path.parent}: {error.strerror}"
            raise OmaboxError(problem, hint="choose a folder for the evidence that you can write to") from None
        return path
