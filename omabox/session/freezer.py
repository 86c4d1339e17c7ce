"""Holding the box's apps still, so that their files can be copied as they are at one moment."""

import asyncio
import contextlib
import os
import signal
from collections.abc import AsyncIterator, Collection
from pathlib import Path

# A process stops within moments of the signal, unless it is in the middle of a write to disk.
STOPPING = 0.002
LONGEST_STOPPING = 10.0


def _processes() -> dict[int, tuple[int, set[str]]]:
    """Each one's parent, and the states of its threads."""
    found: dict[int, tuple[int, set[str]]] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):
            threads = [(task / "stat").read_bytes().rpartition(b")")[2].split() for task in (path / "task").iterdir()]
            found[int(path.name)] = int(threads[0][1]), {fields[0].decode() for fields in threads}
    return found


def _ancestors(pid: int, processes: dict[int, tuple[int, set[str]]]) -> list[int]:
    found: list[int] = []
    while pid in processes and len(found) < len(processes):
        found.append(pid := processes[pid][0])
    return found


def _signal(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


@contextlib.asynccontextmanager
async def frozen(spared: Collection[int]) -> AsyncIterator[None]:
    """Parents stop first and go on last, so that no shell sees its job stop."""
    stopped: list[int] = []
    try:
        async with asyncio.timeout(LONGEST_STOPPING):
            while True:
                processes = await asyncio.to_thread(_processes)
                moving = [pid for pid, (_, states) in processes.items() if states - set("TtZX")]
                moving = [pid for pid in moving if os.getpid() in _ancestors(pid, processes)]
                if not (moving := [pid for pid in moving if pid not in spared]):
                    break
                for pid in sorted(set(moving) - set(stopped), key=lambda pid: len(_ancestors(pid, processes))):
                    stopped.append(pid)
                    _signal(pid, signal.SIGSTOP)
                # One that waits in vfork for a stopped child cannot stop, and cannot write either.
                if all(processes[pid][1] <= set("TtZXD") and _has_stopped_child(pid, processes) for pid in moving):
                    break
                await asyncio.sleep(STOPPING)
        yield
    finally:
        for pid in reversed(stopped):
            _signal(pid, signal.SIGCONT)


def _has_stopped_child(pid: int, processes: dict[int, tuple[int, set[str]]]) -> bool:
    return any(parent == pid and states == {"T"} for parent, states in processes.values())
