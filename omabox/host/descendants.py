"""Finding the processes below this one."""

import os
from collections.abc import Container

from omabox.host.processes import live_process


def descendants(spared: Container[int] = ()) -> list[int]:
    """Return the pids of our descendants, parents first. A spared process is left out, with all that is below it."""
    children: dict[int, list[int]] = {}
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        if pid not in spared and (process := live_process(pid)):
            children.setdefault(process.parent, []).append(pid)
    found = [os.getpid()]
    for pid in found:
        found += children.pop(pid, [])
    return found[1:]
