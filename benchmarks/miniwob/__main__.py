"""Plays the tasks of MiniWoB++ with scripted solvers, and prints a Markdown table of the pages' own rewards."""

import argparse
import os
import sys

from benchmarks.miniwob import pages, report
from benchmarks.miniwob.harness import Harness
from benchmarks.miniwob.scoring import Task
from benchmarks.miniwob.solvers import SOLVERS
from omabox import Box

SEEDS = [1, 2, 3]
SCREEN = "800x600"
# omabox hides a password in all that a box reads afterwards, and one seed gives several tasks the same random text.
PASSWORD_TASKS = {"enter-password", "login-user", "login-user-popup"}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.miniwob", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="what to play; every task by default")
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS, metavar="SEED", help="1, 2 and 3 by default")
    parser.add_argument("--verbose", action="store_true", help="print each episode as it ends")
    arguments = parser.parse_args()
    try:
        known = pages.task_names()
    except FileNotFoundError as error:
        parser.error(str(error))
    if unknown := [task for task in arguments.tasks if task not in known]:
        parser.error(f"no task is named {', '.join(unknown)}; choose from {', '.join(known)}")
    return arguments


def play_in_one_box(tasks: list[Task], arguments: argparse.Namespace) -> None:
    """Play the tasks on every seed, and add the episodes to them."""
    with Box.up(f"wob-{os.getpid()}", net="isolated", size=SCREEN) as box:
        harness = Harness(box)
        for task in tasks:
            for seed in arguments.seeds:
                episode = harness.play(task.name, seed, SOLVERS[task.name])
                task.episodes.append(episode)
                if arguments.verbose:
                    print(report.line(episode), file=sys.stderr, flush=True)


def main() -> None:
    arguments = parse_arguments()
    tasks = [Task(name, []) for name in arguments.tasks or pages.task_names()]
    if together := [task for task in tasks if task.name not in PASSWORD_TASKS]:
        play_in_one_box(together, arguments)
    for task in tasks:
        if task.name in PASSWORD_TASKS:
            play_in_one_box([task], arguments)
    print(report.markdown(tasks))
    sys.exit(0 if report.meets_target(tasks, is_whole_suite=not arguments.tasks) else 1)


main()
