"""The commands that run in the background."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from omabox.actions.commands import Job
from omabox.actions.values import Change, utc_text
from omabox.errors import OmaboxError
from omabox.session.problems.crashes import Crash
from omabox.session.process_table import Process, family_of, has_variable, living_processes
from omabox.session.processes import Daemon
from omabox.text.escaping import one_line

FINISHED_KEPT = 50
# It holds the job's id. An app that has detached itself, as many editors do, is known by it.
JOB_VARIABLE = "OMABOX_JOB"


@dataclass(eq=False)
class RunningJob:
    id: int
    argv: list[str]
    daemon: Daemon
    started: str
    began: float = field(default_factory=time.monotonic)
    # A caller has asked it to end, so its end is no crash.
    is_stopped: bool = False
    signals_sent: set[int] = field(default_factory=set)
    is_awaited: bool = False
    # It is set only once any crash has been recorded.
    has_exited: bool = False
    crash: Crash | None = None
    # How many bytes of its log have been searched for problems.
    searched: int = 0

    def __str__(self) -> str:
        return f"job {self.id}"

    @property
    def program(self) -> str:
        """Name its program, with the first argument if that may be a script."""
        has_script = len(self.argv) > 1 and not self.argv[1].startswith("-")
        return one_line(" ".join(os.path.basename(word)[:40] for word in self.argv[: 2 if has_script else 1]))

    def pids(self, processes: list[Process] | None = None) -> set[int]:
        """Return its living processes, with any that it has left behind."""
        processes = processes or living_processes()
        orphans = [process for process in processes if process.parent == os.getpid()]
        detached = [each.session for each in orphans if has_variable(each.pid, JOB_VARIABLE, str(self.id))]
        return family_of({self.daemon.child.pid, *detached}, processes)

    def report(self, change: Change | None = None) -> Job:
        pid, code = self.daemon.child.pid, self.daemon.child.exit_code
        job = Job(self.id, pid, self.argv, "running" if code is None else "exited", code, self.started, change)
        job.crash = str(self.crash) if self.crash and self.crash.is_certain else None
        job.awaited = self.is_awaited
        return job


class JobTable:
    def __init__(self) -> None:
        self._jobs: dict[int, RunningJob] = {}

    def __iter__(self) -> Iterator[RunningJob]:
        return iter(list(self._jobs.values()))

    @property
    def next_id(self) -> int:
        return max(self._jobs, default=0) + 1

    def add(self, argv: list[str], daemon: Daemon) -> RunningJob:
        number = self.next_id
        finished = [job for job in self if job.daemon.child.exited.done()]
        for job in finished[:-FINISHED_KEPT]:
            del self._jobs[job.id]
        started = utc_text()
        job = self._jobs[number] = RunningJob(number, argv, daemon, started)
        return job

    def get(self, number: int) -> RunningJob:
        if number not in self._jobs:
            raise OmaboxError(f"there is no job {number}", hint="see `omabox jobs`")
        return self._jobs[number]

    def is_latest(self, job: RunningJob) -> bool:
        """Return whether no job with the same command has been started since."""
        return not any(other.argv == job.argv and other.id > job.id for other in self)

    def led_by(self, pid: int) -> RunningJob | None:
        return next((job for job in reversed(self._jobs.values()) if job.daemon.child.pid == pid), None)

    def report(self) -> list[Job]:
        return [job.report() for job in self]
