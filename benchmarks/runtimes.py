"""How long a box takes to start on each runtime of this machine that is ready."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from benchmarks.core import OMABOX, UP
from benchmarks.measure import Result, medians, milliseconds, timed
from omabox import OmaboxError
from omabox.runtimes import images
from omabox.runtimes.imaged import vendor


def start_on(runtime: str) -> float:
    try:
        return timed(partial(subprocess.run, [*UP, "--runtime", runtime], stdout=subprocess.DEVNULL, check=True))
    finally:
        subprocess.run([*OMABOX, "down"], check=False)


def runtimes() -> Iterator[Result]:
    # Not e2b, which would bill for it.
    for runtime in ("docker", "podman", "nerdctl", "kubernetes", "smolvm", "microsandbox"):
        try:
            vendor(runtime).check(runtime)
            images.find(None)
        except OmaboxError as error:
            print(f"{runtime} is not timed: {error}", file=sys.stderr)
            continue
        ours, theirs = medians(partial(start_on, runtime), partial(start_on, "bubblewrap"), 5)
        yardstick = f"bubblewrap, {milliseconds(theirs)}"
        yield Result(
            f"`up` on {runtime}", milliseconds(ours), yardstick, f"{ours / theirs:.1f}x the time", "none", True
        )
