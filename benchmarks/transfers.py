"""Moving a large file, and saving a large HOME."""

import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.core import NAME, OMABOX, fresh_box
from benchmarks.footprint import MEGABYTE, own_processes
from benchmarks.measure import Result, at_most, medians, milliseconds, timed
from omabox import Box
from omabox.box import saves

SAMPLING = 0.05


def anonymous_memory(pids: list[int]) -> int:
    """Without the page cache, which the kernel takes back when it needs to."""
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            found = re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            total += sum(map(int, found)) * 1024
    return total


def files() -> Iterator[Result]:
    with fresh_box() as box, tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        block = os.urandom(MEGABYTE)
        with Path(folder, "big").open("wb") as file:
            file.writelines(block for _ in range(1000))
        quiet_shot = statistics.median(timed(box.shot) for _ in range(15))
        pids = own_processes(box)
        for way, arguments in (("put", [f"{folder}/big", "big"]), ("get", ["big", f"{folder}/back"])):
            before = peak = anonymous_memory(pids)
            shots = []
            began = time.perf_counter()
            with subprocess.Popen([*OMABOX, "file", way, *arguments], stdout=subprocess.DEVNULL) as mover:
                while mover.poll() is None:
                    # The command's whole memory counts as added.
                    peak = max(peak, anonymous_memory([*pids, mover.pid]))
                    shots.append(timed(box.shot))
                    time.sleep(SAMPLING)
            if mover.returncode:
                raise SystemExit(f"file {way} failed")
            added, took = (peak - before) / MEGABYTE, milliseconds(time.perf_counter() - began)
            yield Result(f"`file {way}` of 1 GB", took, "", f"{added:.0f} MB more memory", "under 50 MB", added < 50)
            yield at_most(
                f"`Box.shot()` during that {way}", "with no transfer", (statistics.median(shots), quiet_shot), 5
            )
        subprocess.run(["cmp", f"{folder}/big", f"{folder}/back"], check=True)


def saving() -> Iterator[Result]:
    def save(box: Box, megabytes: int) -> float:
        fill = f"rm -rf ~/data; mkdir ~/data; head -c {megabytes * MEGABYTE} /dev/urandom | split -b 500k - ~/data/"
        box.run(["sh", "-c", f"{fill}; sync"], check=True)
        try:
            return timed(partial(box.save, NAME))
        finally:
            saves.remove(NAME)

    with fresh_box() as box:
        times = medians(partial(save, box, 500), partial(save, box, 50), 3)
    yield at_most("`save` of 500 MB", "of 50 MB", times, 12)
