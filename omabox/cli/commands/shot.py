"""shot, where it may compare with a baseline. The keeper carries out any other shot, as a routine command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import msgspec

from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.fields import Option
from omabox.actions.meanings import Duration, HostPathToWrite
from omabox.actions.reports import Report
from omabox.actions.screen import Shot
from omabox.api import tree_baselines
from omabox.api.baselines import Comparison
from omabox.api.locators import Scope
from omabox.cli.handwritten import command
from omabox.cli.invocation import Invocation
from omabox.errors import UsageError
from omabox.grammar.declared import OUTPUT, declared_command
from omabox.grammar.reach import WITHIN_A_BOX
from omabox.host.time_limits import limited

TIMEOUT_HELP = f"Give up after this long. With --compare, try for this long; {TARGET_TIMEOUT:g}s by default."


class BaselineOptions(msgspec.Struct):
    compare: Annotated[
        HostPathToWrite | None,
        Option(
            "Exit with 1, and print a diff's path, unless it comes to match this .png or .txt file.",
            metavar="FILE",
        ),
    ] = None
    update: Annotated[bool, Option("Write that file if it differs or is missing.")] = False
    mask: Annotated[
        Sequence[str],
        Option("Ignore every match of a ref, a name or an id, or 'X,Y WxH' of the picture.", metavar="TARGET|REGION"),
    ] = ()
    evidence: Annotated[
        HostPathToWrite | None, Option("Leave the pictures of a difference in this folder.", metavar="DIR")
    ] = None


@command("shot", WITHIN_A_BOX)
def shot(
    call: Invocation,
    asked: Shot,
    baseline: BaselineOptions,
    to_file: Annotated[HostPathToWrite | None, Option(OUTPUT.help, *OUTPUT.flags, metavar="FILE")] = None,
    timeout: Annotated[Duration | None, Option(TIMEOUT_HELP)] = None,
) -> Report:
    """Take a screenshot of a screen, a window or a region, or compare one with a baseline."""
    if baseline.compare is None:
        if baseline != BaselineOptions():
            raise UsageError("--update, --mask and --evidence are for a comparison", hint="add --compare FILE")
        with limited("shot", timeout):
            return call.carry_out(declared_command("shot"), msgspec.structs.asdict(asked) | {OUTPUT.name: to_file})
    if asked.fit or asked.changed or asked.marks or to_file:
        raise UsageError("--compare does not go with --fit, --changed, --marks or --output", hint="leave those out")
    return _compare(call, asked, baseline, TARGET_TIMEOUT if timeout is None else timeout)


def _compare(call: Invocation, asked: Shot, baseline: BaselineOptions, timeout: float) -> Report:
    if Path(baseline.compare or "").suffix.lower() == tree_baselines.SUFFIX:
        return _report(_compare_tree(call, asked, baseline, timeout))
    result = call.box.compare_shot(
        baseline.compare or "",
        update=baseline.update,
        mask=baseline.mask,
        screen=asked.screen,
        window=asked.window,
        region=asked.region,
        element=asked.widget,
        timeout=timeout,
        evidence=baseline.evidence,
    )
    return _report(result)


def _compare_tree(call: Invocation, asked: Shot, baseline: BaselineOptions, timeout: float) -> Comparison:
    if asked.region or asked.screen:
        raise UsageError("a tree has no region or screen", hint="choose its part with --window or --widget")
    is_of_page = not (asked.window or asked.widget) and bool(call.box.browser.tabs())
    return tree_baselines.compare_tree(
        Scope(call.box, is_of_page, asked.window),
        asked.widget,
        Path(baseline.compare or ""),
        masks=baseline.mask,
        update=baseline.update,
        timeout=timeout,
        evidence=Path(baseline.evidence) if baseline.evidence else None,
    )


def _report(result: Comparison) -> Report:
    pictures = {"expected": result.expected, "actual": result.actual, "diff": result.diff}
    paths = {kind: str(path) if path else None for kind, path in pictures.items()}
    report = Report({"outcome": result.outcome, "passed": result.passed, "summary": result.summary, **paths})
    if not result.passed:
        report.text, report.exit_code = paths["diff"] or "", 1
        report.text_notes = ["\n".join([result.summary, *result.paths(), "if the change is meant, add --update"])]
    return report
