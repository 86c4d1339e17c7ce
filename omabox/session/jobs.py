"""The commands that run in the background."""

from dataclasses import dataclass

from omabox.actions.commands import Job
from omabox.actions.values import utc_text
from omabox.errors import OmaboxError
from omabox.session.processes import Daemon

FINISHED_KEPT = 50


@dataclass(frozen=True)
class RunningJob:
    id: int
    argv: list[str]
    daemon: Daemon
    started: str

    def report(self) -> Job:
        pid, code = self.daemon.child.pid, self.daemon.child.exit_code
        return Job(self.id, pid, self.argv, "running" if code is None else "exited", code, self.started)


class JobTable:
    def __init__(self) -> None:
        self._jobs: dict[int, RunningJob] = {}

    def add(self, argv: list[str], daemon: Daemon) -> RunningJob:
        number = max(self._jobs, default=0) + 1
        finished = [job for job in self._jobs.values() if job.daemon.child.exited.done()]
        for job in finished[:-FINISHED_KEPT]:
            del self._jobs[job.id]
        started = utc_text()
        job = self._jobs[number] = RunningJob(number, argv, daemon, started)
        return job

    def get(self, number: int) -> RunningJob:
        if number not in self._jobs:
            raise OmaboxError(f"there is no job {number}", hint="see `omabox jobs`")
        return self._jobs[number]

    def report(self) -> list[Job]:
        return [job.report() for job in self._jobs.values()]
