"""Timing two things side by side, and reporting how they compare."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    name: str
    ours: str
    yardstick: str
    figure: str
    target: str
    met: bool

    def row(self) -> str:
        verdict = "met" if self.met else "MISSED"
        return f"| {self.name} | {self.ours} | {self.yardstick} | {self.figure} | {self.target}: {verdict} |"


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def medians(ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> tuple[float, float]:
    """They take turns, so that a busy machine slows both alike. The first round warms caches and is dropped."""
    pairs = [(ours(), theirs()) for _ in range(rounds + 1)][1:]
    return statistics.median(pair[0] for pair in pairs), statistics.median(pair[1] for pair in pairs)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{int(seconds < 0.01)}f} ms"


def at_most(name: str, yardstick: str, times: tuple[float, float], limit: float) -> Result:
    ratio = times[0] / times[1]
    theirs = f"{yardstick}, {milliseconds(times[1])}"
    return Result(name, milliseconds(times[0]), theirs, f"{ratio:.2f}x the time", f"at most {limit:g}x", ratio <= limit)


def faster(name: str, yardstick: str, times: tuple[float, float], least: float) -> Result:
    ratio = times[1] / times[0]
    theirs = f"{yardstick}, {milliseconds(times[1])}"
    return Result(name, milliseconds(times[0]), theirs, f"{ratio:.1f}x faster", f"at least {least:g}x", ratio >= least)
