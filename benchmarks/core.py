"""Starting a box, taking a screenshot and typing."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import Result, at_most, faster, medians, timed
from omabox import Box
from omabox.runtimes.hyprland import find_hyprland

NAME = f"benchmark-{os.getpid()}"
OMABOX = [str(Path(sys.executable).with_name("omabox")), "-b", NAME]
OPTIONS = {"size": "1920x1080", "scale": "1", "desktop": "plain", "render": "cpu"}
UP = [*OMABOX, "up", *(f"--{name}={value}" for name, value in OPTIONS.items())]
EMPTY, BUSY = "empty screen", "busy screen"
SCROLLING = "while :; do ls -lR --color=always /usr/share/fonts /usr/share/X11; done"


def fresh_box() -> Box:
    return Box.up(NAME, **OPTIONS)  # type: ignore[arg-type]


def start() -> Iterator[Result]:
    def ours() -> float:
        def up_and_shot() -> None:
            for command in (UP, [*OMABOX, "shot", "-o", "-"]):
                subprocess.run(command, stdout=subprocess.DEVNULL, check=True)

        try:
            return timed(up_and_shot)
        finally:
            subprocess.run([*OMABOX, "down"], check=True)

    def floor() -> float:
        capture = ["sh", "-c", "grim -t ppm - >/dev/null && echo captured"]
        command = ["bash", str(Path(__file__).with_name("bare-box")), str(find_hyprland().prefix.parent), *capture]
        began = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as bare:
            if not bare.stdout or bare.stdout.readline() != b"captured\n":
                sys.exit("bare-box failed")
            return time.perf_counter() - began

    yield at_most("`omabox up`, then `omabox shot`", "`bare-box` to a raw frame", medians(ours, floor, 15), 1.3)


def timed_inside(box: Box, *argv: str) -> float:
    """Timed by a shell in the box, so that a yardstick pays nothing for omabox."""
    script = 'began=$EPOCHREALTIME; "$@" >/dev/null && echo $began $EPOCHREALTIME'
    began, ended = box.run(["bash", "-c", script, "-", *argv], env={"LC_ALL": "C.UTF-8"}, check=True).stdout.split()
    return float(ended) - float(began)


def on_both_screens(measure: Callable[[Box, str], Iterator[Result]]) -> Iterator[Result]:
    with fresh_box() as box:
        yield from measure(box, EMPTY)
        box.start(["foot", "--app-id", "busy", "sh", "-c", SCROLLING])
        box.wait_window("busy")
        yield from measure(box, BUSY)


def shot() -> Iterator[Result]:
    def measure(box: Box, screen: str) -> Iterator[Result]:
        ours, grim = partial(timed, box.shot), partial(timed_inside, box, "grim", "-l", "1", "-")
        least = 6 if screen == BUSY else 10
        yield faster(f"`Box.shot()`, {screen}", "`grim -l 1`", medians(ours, grim, 21), least)

    return on_both_screens(measure)


def run() -> Iterator[Result]:
    def measure(box: Box, screen: str) -> Iterator[Result]:
        times = medians(
            partial(timed, partial(box.run, ["true"])), partial(timed, partial(subprocess.run, ["true"])), 301
        )
        yield at_most(f"`Box.run`, {screen}", "`subprocess.run`", times, 2.5 if screen == BUSY else 3)

    return on_both_screens(measure)
