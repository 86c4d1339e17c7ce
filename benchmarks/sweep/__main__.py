"""Works every control of the toolkits' demo programs by name, and prints a Markdown table of what happened."""

import argparse
import shlex
import sys
from typing import Any

from benchmarks.sweep import oracle, report, self_test
from benchmarks.sweep.page import Page
from benchmarks.sweep.programs import PROGRAMS, Program
from benchmarks.sweep.sweeping import Result, Sweep
from benchmarks.sweep.trial import Outcome
from omabox import Box

# At a higher refresh rate, the demos' spinners take most of a core.
SCREEN = "1920x1080@20"
# A link in a demo would otherwise start a browser.
IGNORE_LINKS = r"""
cd
mkdir -p .config .local/share/applications
printf '%s\n' '[Desktop Entry]' Type=Application Name=Nothing 'Exec=true %u' >.local/share/applications/nothing.desktop
printf '%s\n' '[Default Applications]' x-scheme-handler/http{,s}=nothing.desktop >.config/mimeapps.list
"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sweep", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TOOLKIT or PROGRAM", help="what to sweep; everything by default")
    parser.add_argument("--verbose", action="store_true", help="print each control as it is worked")
    parser.add_argument("--prefix", type=shlex.split, default=[], metavar="COMMAND", help="run each program with this")
    parser.add_argument("--ro-bind", action="append", default=[], metavar="PATH", help="show this folder in the box")
    arguments = parser.parse_args()
    known = dict.fromkeys(name for program in PROGRAMS for name in (program.toolkit, program.name))
    if unknown := set(arguments.names) - known.keys():
        parser.error(f"nothing is named {', '.join(unknown)}; choose from {', '.join(known)}")
    return arguments


def is_offered(box: Box, prefix: list[str], program: Program) -> bool:
    """Return whether this version of the toolkit has the demo."""
    if not program.demo:
        return True
    return program.demo in box.run([*prefix, program.argv[0], "--list"], check=True).stdout.split()


def sweep_program(program: Program, arguments: argparse.Namespace, *, test_oracle: bool) -> list[Result]:
    """Sweep a program in a box of its own, so that nothing is left over from another."""
    notices: list[str] = []
    environment = {"GSK_RENDERER": "cairo"}
    options: dict[str, Any] = {"new": True, "net": "isolated", "size": SCREEN, "ro_bind": arguments.ro_bind}
    with Box.up(**options, env=environment, notify=notices.append) as box:
        if not is_offered(box, arguments.prefix, program):
            print(f"This version of {program.argv[0]} has no demo named {program.demo}.\n")
            return []
        oracle.install(box)
        box.run(["bash", "-c", IGNORE_LINKS], check=True)
        if test_oracle:
            verdict = self_test.misaimed_click(Page(box, program, arguments.prefix, ()))
            is_caught = verdict.outcome is Outcome.FALSE_SUCCESS
            print(f"A click misaimed on purpose in {program.name}: {verdict.outcome.value}: {verdict.message}\n")
            if not is_caught and verdict.outcome is not Outcome.UNCHECKED:
                sys.exit("The oracle did not catch it, so its word is worth nothing.")
        results = []
        for result in Sweep(box, arguments.prefix, notices).program(program):
            results.append(result)
            if arguments.verbose:
                print(report.line(result), file=sys.stderr, flush=True)
        return results


def main() -> None:
    arguments = parse_arguments()
    results: list[Result] = []
    for program in PROGRAMS:
        if not arguments.names or {program.toolkit, program.name} & set(arguments.names):
            is_first_of_toolkit = all(each.program.toolkit != program.toolkit for each in results)
            results += sweep_program(program, arguments, test_oracle=is_first_of_toolkit)
    print(report.markdown(results))
    sys.exit(0 if report.meets_target(results) else 1)


main()
