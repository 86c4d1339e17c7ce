"""The table of results, and whether they meet the target."""

from collections import Counter

from benchmarks.sweep.sweeping import Result
from benchmarks.sweep.trial import Outcome

TARGET = 0.95
COLUMNS = (
    *("Toolkit", "Programs", "Controls", "Worked", "Refused", "Unchecked", "False successes"),
    *("Worked without the pointer", "Worked after a restart", "Vetoed, not counted"),
)


def share_worked(results: list[Result]) -> float:
    counted = [each for each in results if each.verdict.outcome is not Outcome.VETOED]
    return sum(each.verdict.outcome is Outcome.WORKED for each in counted) / len(counted) if counted else 0


def meets_target(results: list[Result]) -> bool:
    has_false_success = any(each.verdict.outcome is Outcome.FALSE_SUCCESS for each in results)
    return share_worked(results) >= TARGET and not has_false_success


def line(result: Result) -> str:
    parts = [result.verdict.outcome.value, result.place, result.verdict.message, *result.notices]
    if result.first_try and result.verdict.outcome is Outcome.WORKED:
        parts.append(f"only after a restart; at first, {result.first_try}")
    return ": ".join(part for part in parts if part)


def _row(name: str, results: list[Result]) -> str:
    counts = Counter(each.verdict.outcome for each in results)
    worked = [each for each in results if each.verdict.outcome is Outcome.WORKED]
    cells = (
        name,
        len({each.program for each in results}),
        len(results) - counts[Outcome.VETOED],
        f"{len(worked)} ({share_worked(results):.1%})",
        counts[Outcome.REFUSED],
        counts[Outcome.UNCHECKED],
        counts[Outcome.FALSE_SUCCESS],
        sum(bool(each.notices) for each in worked),
        sum(each.first_try is not None for each in worked),
        counts[Outcome.VETOED],
    )
    return f"| {' | '.join(map(str, cells))} |"


def markdown(results: list[Result]) -> str:
    """Return the table by toolkit, and then each control that did not simply work."""
    lines = [f"| {' | '.join(COLUMNS)} |", "|---" * len(COLUMNS) + "|"]
    for toolkit in dict.fromkeys(each.program.toolkit for each in results):
        lines.append(_row(toolkit, [each for each in results if each.program.toolkit == toolkit]))
    lines += [_row("all", results), ""]
    lines += [f"- {line(each)}" for each in results if each.verdict.outcome is not Outcome.WORKED or each.first_try]
    return "\n".join(lines)
