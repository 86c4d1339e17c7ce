"""Prints a Markdown table of ratios: python -m benchmarks [NAME...]"""

import compileall
import os
import sys
from pathlib import Path

import omabox
from benchmarks import (
    by_name,
    commands,
    core,
    footprint,
    keys,
    live_page,
    ocr,
    peek,
    resting,
    runtimes,
    traces,
    transfers,
    verdicts,
    widgets,
)

BENCHMARKS = {
    "start": core.start,
    "shot": core.shot,
    "typing": keys.typing,
    "run": core.run,
    "commands": commands.commands,
    "footprint": footprint.footprint,
    "resting": resting.resting,
    "files": transfers.files,
    "saving": transfers.saving,
    "peek": peek.peek,
    "echo": live_page.echo,
    "runtimes": runtimes.runtimes,
    "browser": by_name.browser,
    "long-pages": by_name.long_pages,
    "calculator": widgets.calculator,
    "long-lists": widgets.long_lists,
    "ocr": ocr.ocr,
    "jobs": verdicts.jobs,
    "look": verdicts.look,
    "trace-pictures": traces.pictures,
    "fork": traces.fork,
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"no benchmark named {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")
    # An installed copy has its bytecode; a checkout may not.
    compileall.compile_dir(Path(omabox.__file__).parent, quiet=1)
    print(f"{os.cpu_count()} cores, 1920x1080, the plain desktop on the cpu renderer\n")
    print("| What | omabox | Yardstick | Figure | Target |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or BENCHMARKS:
        for result in BENCHMARKS[name]():
            print(result.row(), flush=True)


main()
