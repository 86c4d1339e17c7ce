"""What a box costs in memory, and in time when nothing happens."""

import contextlib
import re
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.core import NAME, OPTIONS, fresh_box, on_both_screens
from benchmarks.measure import Result
from omabox import Box

MEGABYTE = 1_000_000
IDLE = 20


def processes_under(pid: int) -> list[int]:
    children: list[int] = []
    # A process or a thread may end at any moment.
    with contextlib.suppress(OSError):
        for task in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(OSError):
                children += map(int, (task / "children").read_text().split())
    return [pid, *(each for child in children for each in processes_under(child))]


def own_processes(box: Box) -> list[int]:
    """The keeper, bubblewrap and the server."""
    return processes_under(box.info.pid)[:3]


def cpu_seconds(pids: list[int]) -> float:
    threads = (thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir())
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def share_of_a_core(name: str, pids: list[int]) -> Result:
    before = cpu_seconds(pids)
    time.sleep(IDLE)
    share = (cpu_seconds(pids) - before) / IDLE * 100
    return Result(name, f"{len(pids)} processes", "", f"{share:.2f}% of a core", "under 0.5%", share < 0.5)


def memory(name: str, pids: list[int], limit: int, boxes: int = 1) -> Result:
    rollups = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    megabytes = sum(map(int, re.findall(r"^Pss: +(\d+)", rollups, re.MULTILINE))) * 1024 / MEGABYTE / boxes
    return Result(
        name,
        f"{len(pids) // boxes} processes",
        "",
        f"{megabytes:.0f} MB PSS",
        f"at most {limit} MB",
        megabytes <= limit,
    )


def footprint() -> Iterator[Result]:
    def after_work(box: Box, screen: str) -> Iterator[Result]:
        for _ in range(20):
            box.shot()
            box.click(100, 100)
            box.run(["true"])
        yield memory(f"omabox's own, after 20 shots, {screen}", own_processes(box), 70)

    yield from on_both_screens(after_work)
    with fresh_box() as box:
        box.wait_still(quiet=2)
        yield share_of_a_core("an idle box", processes_under(box.info.pid))
    with contextlib.ExitStack() as stack:
        boxes = [stack.enter_context(Box.up(f"{NAME}-{number}", **OPTIONS)) for number in range(10)]  # type: ignore[arg-type]
        for box in boxes:
            box.shot()
        yield memory(
            "a whole box, of ten", [pid for box in boxes for pid in processes_under(box.info.pid)], 160, len(boxes)
        )
