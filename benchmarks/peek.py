"""How closely peek follows a moving screen, and what it costs on a still one."""

import contextlib
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.core import NAME, OMABOX, SCROLLING, fresh_box
from benchmarks.footprint import own_processes, share_of_a_core
from benchmarks.measure import Result
from omabox import Box
from omabox.box import registry

PERIODS, PERIOD = 5, 5
LEAST_SHARE = 0.95
# The number of frames that Hyprland has drawn, from the trailer of its newest buffer.
FRAMES_DRAWN = "tail -c 24 $XDG_RUNTIME_DIR/omabox/frames/BOX-0 | od -An -N8 -tu8"


def frames_drawn(box: Box) -> int:
    # It reads 0 while that buffer is being redrawn.
    while not (serial := int(box.run(["sh", "-c", FRAMES_DRAWN], check=True).stdout)):
        pass
    return serial


def window_of(log: Path) -> int:
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if b"omabox-window" in (process / "cmdline").read_bytes() and (process / "fd/2").readlink() == log:
                return int(process.name)
    raise SystemExit("peek's window is gone")


def peek() -> Iterator[Result]:
    # The stand-in for the user's desktop is small, since it too is drawn on the CPU.
    with Box.up(f"{NAME}-desktop", size="480x300", desktop="plain", render="cpu") as desktop, fresh_box() as box:
        runtime = f"/proc/{own_processes(desktop)[-1]}/root/run/box"
        # With WAYLAND_DEBUG the window logs each frame that it hands over. With no signature it asks no Hyprland.
        env = os.environ | {"WAYLAND_DISPLAY": f"{runtime}/wayland-1", "WAYLAND_DEBUG": "client"}
        env.pop("HYPRLAND_INSTANCE_SIGNATURE", None)
        subprocess.run([*OMABOX, "peek"], env=env, stderr=subprocess.DEVNULL, check=True)
        log = registry.running(NAME).log
        pids = [window_of(log), *own_processes(box)]
        desktop.wait_still()
        yield share_of_a_core("peek of a still screen", pids)

        # Without numbered lines, the loop often draws the same picture twice, and peek has nothing new to show.
        box.start(["foot", "sh", "-c", f"({SCROLLING}) | cat -n"])
        box.wait_window("foot")

        def counts() -> tuple[int, int]:
            # The box is asked first, since that takes a while and the log does not.
            drawn = frames_drawn(box)
            return len(re.findall(rb"\.attach\(", log.read_bytes())), drawn

        def rates() -> tuple[float, float]:
            first, began = counts(), time.monotonic()
            # The call keeps the stand-in from resting, which a real desktop never does.
            desktop.run(["sleep", str(PERIOD)])
            last, seconds = counts(), time.monotonic() - began
            return (last[0] - first[0]) / seconds, (last[1] - first[1]) / seconds

        # The first period has the terminal's opening in it, and is dropped.
        periods = [rates() for _ in range(PERIODS + 1)][1:]
        shown, drawn = (statistics.median(side) for side in zip(*periods, strict=True))
        ratio = statistics.median(period[0] / period[1] for period in periods)
        yield Result(
            "peek of a scrolling terminal",
            f"{shown:.1f} frames/s",
            f"the box, {drawn:.1f}",
            f"{ratio:.2f}x the box's rate",
            f"at least {LEAST_SHARE}x",
            ratio >= LEAST_SHARE,
        )
