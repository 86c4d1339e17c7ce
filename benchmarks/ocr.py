"""Reading a window by OCR: for the first time, unchanged, and after a small change."""

import statistics
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import NAME, OPTIONS
from benchmarks.measure import Result, at_most, timed
from omabox import Box

TK_FORM = Path(__file__).parent.parent / "tests/apps/tk_form.py"
ROUNDS = 5


def _three_reads() -> tuple[float, float, float]:
    # A box remembers every line that it has read, so a first read needs a new box.
    with Box.up(NAME, xwayland=True, **OPTIONS) as box:  # type: ignore[arg-type]
        # Load the modules beforehand, so that their import does not flatter the ratio.
        box.text(window="layer:waybar")
        box.start(["/usr/bin/python3", box.put(TK_FORM, "form.py").path, "light"], wait=True)
        read = partial(box.text, window="active")
        first, unchanged = timed(read), timed(read)
        box.keys("shift+Tab", "space", wait=True)
        changed = timed(read)
        if "Pressed Approve" not in read().text:
            sys.exit("the change was not read")
        return first, unchanged, changed


def ocr() -> Iterator[Result]:
    rounds = [_three_reads() for _ in range(ROUNDS)]
    first, unchanged, changed = (statistics.median(times) for times in zip(*rounds, strict=True))
    yield at_most("`text` of an unchanged Tk form", "its first read", (unchanged, first), 0.1)
    yield at_most("`text` after one label has changed", "its first read", (changed, first), 0.75)
