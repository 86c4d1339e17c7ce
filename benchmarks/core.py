"""Starting a box, taking a screenshot and typing."""

import os
import random
import string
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

    yield at_most("`omabox up`, then `omabox shot`", "`bare-box` to a raw frame", medians(ours, floor, 9), 2)


def timed_inside(box: Box, *argv: str) -> float:
    """Timed by a shell in the box, so that a yardstick pays nothing for omabox."""
    script = 'began=$EPOCHREALTIME; "$@" >/dev/null && echo $began $EPOCHREALTIME'
    began, ended = box.run(["bash", "-c", script, "-", *argv], env={"LC_ALL": "C.UTF-8"}, check=True).stdout.split()
    return float(ended) - float(began)


def shot() -> Iterator[Result]:
    with fresh_box() as box:
        ours, grim = partial(timed, box.shot), partial(timed_inside, box, "grim", "-l", "1", "-")
        yield faster("`Box.shot()`, empty screen", "`grim -l 1`", medians(ours, grim, 21), 2)
        box.start(["foot", "sh", "-c", SCROLLING])
        box.wait_window("foot")
        yield faster("`Box.shot()`, scrolling terminal", "`grim -l 1`", medians(ours, grim, 21), 2)


def typing() -> Iterator[Result]:
    text = "".join(random.Random(1).choices(string.ascii_letters + string.digits + " .,", k=1000))

    def into_a_terminal(box: Box, send: Callable[[str], object], *, exact: bool) -> float:
        """From the call until the program in the terminal has the whole line."""
        box.run(["sh", "-c", "rm -f /tmp/typed; mkfifo /tmp/typed"], check=True)
        job = box.start(["foot", "sh", "-c", "head -n1 > /tmp/line; cat /tmp/line > /tmp/typed"], wait=True)
        began = time.perf_counter()
        send(text + "\n")
        received = box.run(["cat", "/tmp/typed"], timeout=60).stdout
        took = time.perf_counter() - began
        if exact and received != text + "\n":
            sys.exit(f"omabox lost characters: the terminal got {len(received) - 1} of {len(text)}")
        box.wait_job(job.id)
        box.wait_still()
        return took

    with fresh_box() as box:
        ours = partial(into_a_terminal, box, box.type, exact=True)
        wtype = partial(into_a_terminal, box, lambda line: box.run(["wtype", line], check=True), exact=False)
        yield faster("1,000 characters into foot, none lost", "`wtype`", medians(ours, wtype, 3), 3)
