"""What the trace's pictures cost, and how long a fork takes."""

import contextlib
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.core import NAME, OMABOX, OPTIONS, fresh_box
from benchmarks.keys import APPS, TYPED, by_omabox
from benchmarks.measure import Result, at_most, medians, timed
from omabox import Box

ROUNDS = 21
CLICKS = 10
COMMANDS = 100
WORDS = ["lorem ", "ipsum ", "dolor ", "sit ", "amet ", "consectetur ", "adipiscing ", "elit ", "sed ", "do\n"]
# Each click changes the number on the button.
QT_COUNTER = """from PyQt6.QtWidgets import QApplication, QPushButton, QWidget
app, window = QApplication([]), QWidget()
button = QPushButton("0", window, accessibleName="Count")
button.setGeometry(0, 0, 400, 200)
button.clicked.connect(lambda: button.setText(str(int(button.text()) + 1)))
window.show()
app.exec()
"""
PAGE_COUNTER = "data:text/html,<button aria-label=Count onclick='this.innerText++' style='font-size:5em'>0</button>"


def _compared(name: str, boxes: tuple[Box, Box], work: Callable[[Box], float]) -> Result:
    def measure(box: Box) -> float:
        # Each side starts at rest, so that neither pays for the other's last picture.
        seconds = work(box)
        box.wait_still(quiet=0.5)
        return seconds

    first_seq = boxes[0].trace()[-1].seq
    times = medians(partial(measure, boxes[0]), partial(measure, boxes[1]), ROUNDS)
    if len({step.after for step in boxes[0].trace() if step.seq > first_seq}) < ROUNDS:
        sys.exit(f"{name}: too few pictures were kept, so the screen cannot have changed")
    return at_most(name, "with no pictures", times, 1.1)


def _clicks(click: Callable[[Box], object]) -> Callable[[Box], float]:
    """Time clicks that follow one another at once, so that each meets the work that the one before has left."""
    return lambda box: timed(lambda: [click(box) for _ in range(CLICKS)]) / CLICKS


def _words(box: Box) -> float:
    def type_and_receive() -> None:
        for word in WORDS:
            box.type(word)
        if box.run(["cat", TYPED], timeout=30).stdout != "".join(WORDS):
            sys.exit("omabox lost characters")

    return timed(type_and_receive)


@contextlib.contextmanager
def _showing(boxes: tuple[Box, Box], argv: list[str]) -> Iterator[None]:
    jobs = [box.start(argv, wait=True) for box in boxes]
    yield
    for box, job in zip(boxes, jobs, strict=True):
        box.stop_job(job.id)


def pictures() -> Iterator[Result]:
    with fresh_box() as kept, Box.up(f"{NAME}-off", no_trace_pictures=True, **OPTIONS) as off:  # type: ignore[arg-type]
        boxes = kept, off
        with _showing(boxes, ["/usr/bin/python3", "-c", QT_COUNTER]):
            yield _compared("a click by pixel", boxes, _clicks(lambda box: box.click(200, 130)))
            yield _compared("a click by name, in Qt", boxes, _clicks(lambda box: box.widget.click("Count")))
        for box in boxes:
            box.run(["mkfifo", TYPED], check=True)
        for app in ("foot", "GTK"):
            with _showing(boxes, APPS[app]):
                yield _compared(f"1,000 characters into {app}", boxes, by_omabox)
                yield _compared(f"ten words into {app}, a call for each", boxes, _words)
        for box in boxes:
            box.browser.open(PAGE_COUNTER)
        yield _compared("a click by name, on a page", boxes, _clicks(lambda box: box.browser.click("Count")))
        yield _compared("one such click, after a pause", boxes, lambda box: timed(partial(box.browser.click, "Count")))


def fork() -> Iterator[Result]:
    def omabox(*words: str) -> None:
        subprocess.run([*OMABOX, *words], stdout=subprocess.DEVNULL, check=True)

    def commands() -> float:
        with fresh_box():
            return sum(timed(partial(omabox, "run", "--", "echo", str(number))) for number in range(COMMANDS))

    def its_fork() -> float:
        took = timed(partial(omabox, "fork", "--name", f"{NAME}-fork"))
        forked = Box.get(f"{NAME}-fork")
        replayed = sum(step.kind == "run" for step in forked.trace())
        forked.down()
        if replayed != COMMANDS:
            sys.exit(f"the fork ran {replayed} of {COMMANDS} commands")
        return took

    first, forked = medians(commands, its_fork, 7)
    yield at_most(f"`omabox fork` of {COMMANDS} `run -- echo`, with its start", "the commands", (forked, first), 2)
