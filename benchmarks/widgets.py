"""Native apps by name: beside a click by pixel, beside a plain walk of the tree, and in very long lists."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import fresh_box
from benchmarks.measure import Result, at_most, faster, medians, timed
from omabox import Box

APPS = Path(__file__).parent.parent / "tests/apps"
FORMS = {"Qt": ["qt_form.py"], "GTK 3": ["gtk_form.py", "3"], "GTK 4": ["gtk_form.py", "4"]}
ROWS = {"a row on show": ("Row 2", "Row 5"), "a row out of view": ("Row 90", "Row 2")}
ROUNDS = 15
# It times itself, so that neither Python's start nor its first contact with the app counts.
PLAIN_WALK = """
import time, pyatspi

def walk(node):
    return node.getRoleName(), node.name, node.getState(), [walk(child) for child in node]

[app] = [app for app in pyatspi.Registry.getDesktop(0) if app.name == "gnome-calculator"]
walk(app)
began = time.perf_counter()
walk(app)
print(time.perf_counter() - began)
"""


def calculator() -> Iterator[Result]:
    with fresh_box() as box:
        box.start(["gnome-calculator"], env={"GSK_RENDERER": "cairo"}, wait=True)
        rect = box.widget.read("7").rect
        assert rect

        def after_a_pause(work: Callable[[], object]) -> float:
            # Otherwise each would be charged for the redrawing that the one before it caused.
            box.wait_still(quiet="100ms")
            return timed(work)

        by_name = partial(after_a_pause, partial(box.widget.click, "7"))
        by_pixel = partial(after_a_pause, partial(box.click, rect.x + rect.width // 2, rect.y + rect.height // 2))
        yield at_most("click by name in gnome-calculator", "by pixel", medians(by_name, by_pixel, ROUNDS), 2.5)
        display = next(each for each in box.widget.snapshot().elements if each.role == "textbox")
        if (display.value or "").count("7") != 2 * (ROUNDS + 1):
            sys.exit("a click was lost")

        def plain_walk() -> float:
            return float(box.run(["/usr/bin/python3", "-c", PLAIN_WALK], check=True).stdout)

        def after_a_change() -> float:
            box.type("7")
            return after_a_pause(box.widget.snapshot)

        for what, ours in (("unchanged", partial(timed, box.widget.snapshot)), ("after a key", after_a_change)):
            times = medians(ours, plain_walk, ROUNDS)
            yield faster(f"snapshot of gnome-calculator, {what}", "a plain walk with pyatspi", times, 3)


def long_lists() -> Iterator[Result]:
    for toolkit, (program, *arguments) in FORMS.items():
        with fresh_box() as box:
            path = box.put(APPS / program, program).path
            windows = []
            for rows in (10_000, 100):
                job = box.start(["/usr/bin/python3", path, *arguments, str(rows)], env={"GSK_RENDERER": "cairo"})
                box.widget.wait("Row 0", window=f"pid:{job.pid}", timeout="5m")
                windows.append(f"pid:{job.pid}")
            for what, rows_clicked in ROWS.items():
                long, short = (partial(_click_rows, box, window, rows_clicked) for window in windows)
                yield at_most(f"click {what} of 10,000, in {toolkit}", "of 100", medians(long, short, 5), 2)


def _click_rows(box: Box, window: str, rows: tuple[str, str]) -> float:
    """Return the mean time of a click. Two rows take turns, since two clicks on one would be a double click."""
    box.wait_still(quiet="500ms", timeout="1m")
    return sum(timed(partial(box.widget.click, row, window=window, timeout="1m")) for row in rows) / len(rows)
