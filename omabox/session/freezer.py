"""Pausing the box's apps, so that their files can be copied in a consistent state."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator, Collection

from omabox.session.process_table import all_pids, read_threads
from omabox.system.deadlines import stretched
from omabox.system.signals import send_signal

# A process stops within moments of the signal, unless it is in the middle of a write to disk.
POLL_INTERVAL = 0.002
STOP_TIMEOUT = stretched(10.0)
# The states in /proc/PID/stat of a thread that is stopped, traced, a zombie or dead.
HALTED = set("TtZX")


def _processes() -> dict[int, tuple[int, set[str]]]:
    """Return the parent and the thread states of every process, by pid."""
    found: dict[int, tuple[int, set[str]]] = {}
    for pid in all_pids():
        if threads := [stat.rpartition(b")")[2].split() for stat in read_threads(pid, "stat")]:
            found[pid] = int(threads[0][1]), {fields[0].decode() for fields in threads}
    return found


def _ancestors(pid: int, processes: dict[int, tuple[int, set[str]]]) -> list[int]:
    found: list[int] = []
    while pid in processes and len(found) < len(processes):
        pid = processes[pid][0]
        found.append(pid)
    return found


@contextlib.asynccontextmanager
async def frozen(spared: Collection[int]) -> AsyncIterator[None]:
    """Pause the server's descendants, except `spared`.

    Parents are stopped first and resumed last, so that no shell sees its job stop.
    """
    stopped: list[int] = []
    try:
        async with asyncio.timeout(STOP_TIMEOUT):
            while True:
                processes = await asyncio.to_thread(_processes)
                running = [
                    pid
                    for pid, (_, states) in processes.items()
                    if states - HALTED and pid not in spared and os.getpid() in _ancestors(pid, processes)
                ]
                if not running:
                    break
                for pid in sorted(set(running) - set(stopped), key=lambda pid: len(_ancestors(pid, processes))):
                    stopped.append(pid)
                    send_signal([pid], signal.SIGSTOP)
                # A process that waits in vfork (state D) for a stopped child cannot stop, but cannot write either.
                if all(processes[pid][1] <= HALTED | {"D"} and _has_stopped_child(pid, processes) for pid in running):
                    break
                await asyncio.sleep(POLL_INTERVAL)
        yield
    finally:
        send_signal(reversed(stopped), signal.SIGCONT)


def _has_stopped_child(pid: int, processes: dict[int, tuple[int, set[str]]]) -> bool:
    return any(parent == pid and states == {"T"} for parent, states in processes.values())
