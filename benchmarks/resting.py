"""What an animation costs in a box that nobody looks at, and what waking that box costs."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import fresh_box
from benchmarks.footprint import processes_under
from benchmarks.measure import Result, at_most, medians
from omabox import Box
from omabox.compositor.resting import LINGER

SAMPLE_SECONDS = 3
UNTIL_AT_REST = LINGER + 0.3
AWAKE = "while a call is under way"
SPINNING_PAGE = """data:text/html,<style>@keyframes turn { to { rotate: 1turn } }</style>
<div style="width:600px;height:600px;margin:200px auto;background:teal;animation:turn 3s linear infinite"></div>"""
# It redraws the whole terminal 60 times a second.
FLASHING = r"while :; do for colour in 203040 402030; do printf '\033]11;#%s\a' $colour; sleep 0.016; done; done"
# It writes the time at which a line reaches it to a file.
LINE_TIMES = "while read -r line; do echo $EPOCHREALTIME >/tmp/arrived; done"


def _stay_awake(box: Box, seconds: float) -> None:
    box.run(["sleep", str(seconds)])


def _cpu_share(box: Box, name: str) -> Result:
    def share(pass_time: Callable[[float], None]) -> float:
        pass_time(UNTIL_AT_REST)
        before = _cpu_with_exited_children(box)
        pass_time(SAMPLE_SECONDS)
        return (_cpu_with_exited_children(box) - before) / SAMPLE_SECONDS

    resting, awake = medians(partial(share, time.sleep), partial(share, partial(_stay_awake, box)), 3)
    ratio = resting / awake
    yardstick = f"{AWAKE}, {awake:.0%}"
    return Result(name, f"{resting:.0%} of a core", yardstick, f"{ratio:.2f}x the CPU", "at most 0.5x", ratio <= 0.5)


def _cpu_with_exited_children(box: Box) -> float:
    """Return the CPU seconds of the whole box so far, by /proc/PID/stat."""
    ticks = 0
    for pid in processes_under(box.info.pid):
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _after_rest_and_awake(box: Box, measure: Callable[[], float]) -> tuple[float, float]:
    def after(pass_time: Callable[[float], None]) -> float:
        pass_time(UNTIL_AT_REST)
        return measure()

    return medians(partial(after, time.sleep), partial(after, partial(_stay_awake, box)), 15)


def _until_a_key_arrives(box: Box) -> float:
    began = time.time()
    box.keys("Return")
    read_and_remove = "until [ -s /tmp/arrived ]; do sleep 0.01; done; cat /tmp/arrived; rm /tmp/arrived"
    return float(box.run(["sh", "-c", read_and_remove], check=True).stdout) - began


def resting() -> Iterator[Result]:
    with fresh_box() as box:
        box.browser.open(SPINNING_PAGE)
        yield _cpu_share(box, "an unwatched page with a CSS animation")
    with fresh_box() as box:
        box.start(["foot", "--app-id", "flashing", "sh", "-c", FLASHING])
        box.wait_window("flashing")
        yield _cpu_share(box, "an unwatched terminal that flashes")
        box.start(["foot", "--app-id", "reader", "bash", "-c", LINE_TIMES], env={"LC_ALL": "C.UTF-8"})
        box.wait_window("reader")
        times = _after_rest_and_awake(box, partial(_until_a_key_arrives, box))
        yield at_most("a key, until its app has it, after a rest", "with no rest", times, 1)
