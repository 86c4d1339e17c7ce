"""What the command line adds to a call, against starting Python."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import NAME, fresh_box
from benchmarks.measure import Result, at_most, medians, timed
from omabox import Box
from omabox.host.launcher import own_command

ROUNDS = 40
PAGE = "data:text/html,<label>Name <input></label><button>Save</button>"


def _calls(box: Box) -> dict[str, Callable[[], object]]:
    return {
        "windows": box.windows,
        "run -- true": lambda: box.run(["true"]),
        "click 5 5": lambda: box.click(5, 5),
        "keys shift": lambda: box.keys("shift"),
        "shot": box.shot,
        "browser snapshot": box.browser.snapshot,
    }


def _time_of(command: list[str]) -> float:
    return timed(lambda: subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True))


def _command(line: str) -> list[str]:
    return [*own_command(), "-b", NAME, *line.split()]


def _added_time(line: str, call: Callable[[], object]) -> float:
    return _time_of(_command(line)) - timed(call)


def _resident_megabytes(pid: int) -> float:
    (kilobytes,) = re.findall(r"^VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    return int(kilobytes) * 1024 / 1e6


def commands() -> Iterator[Result]:
    with fresh_box() as box:
        box.browser.open(PAGE)
        box.wait_still()
        for call in [*_calls(box).values()] * ROUNDS:
            call()
        before = _resident_megabytes(box.info.pid)
        for line, call in _calls(box).items():
            times = medians(partial(_added_time, line, call), partial(_time_of, [sys.executable, "-c", "pass"]), ROUNDS)
            yield at_most(f"`omabox {line}`, less the call through `Box`", "`python -c pass`", times, 2)
        growth = _resident_megabytes(box.info.pid) - before
    ours, yardstick = f"{before + growth:.1f} MB resident", f"after the same calls through `Box`, {before:.1f} MB"
    yield Result(
        "the keeper after those commands", ours, yardstick, f"{growth:.1f} MB more", "at most 5 MB", growth <= 5
    )
