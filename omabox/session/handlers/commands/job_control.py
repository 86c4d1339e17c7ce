"""Starting and ending a job, and noticing that it has crashed."""

import os
import re
import signal
from pathlib import Path

from omabox.elements.retries import comes_true
from omabox.errors import TimedOut
from omabox.session.handlers.commands import backtraces
from omabox.session.jobs import JOB_VARIABLE, RunningJob
from omabox.session.out_of_memory import starting_an_app
from omabox.session.problems.crashes import REQUESTS_TO_END, Crash, signal_in
from omabox.session.processes import STOP_GRACE
from omabox.session.session import Session
from omabox.session.x11_advice import SEARCHED_LENGTH, advice_for, lacked_x11
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.system.signals import send_signal

# These make a job's output tell more, and sooner. The box's and the caller's own variables come before them.
JOB_ENV = {
    # Python would hold back what it prints to a pipe.
    "PYTHONUNBUFFERED": "1",
    # Python then prints its stack as it dies of a signal.
    "PYTHONFAULTHANDLER": "1",
    # By default, nothing tells Qt's warnings from other output.
    "QT_MESSAGE_PATTERN": "%{if-warning}Qt warning: %{endif}%{if-critical}Qt critical: %{endif}"
    "%{if-fatal}Qt fatal: %{endif}%{if-category}%{category}: %{endif}%{message}",
}
NO_TERMINAL = re.compile(
    rb"(?i)error opening terminal|not a (tty|terminal)|inappropriate ioctl|could not find terminal"
)
TERMINAL_ADVICE = "a program for a terminal needs one, as in `foot CMD`"
# foot exits with 1 if its program dies of any signal, as it does when the window is closed.
TERMINAL_CHILD_KILLED = re.compile(rb"terminal\.c:\d+: \w+ exited with signal (\d+)")
# How long a killed job's processes and windows may take to go.
END_TIMEOUT = stretched(10.0)


def start(session: Session, argv: list[str], env: dict[str, str], cwd: str | None, *, backtrace: bool) -> RunningJob:
    env = JOB_ENV | session.env | env | {JOB_VARIABLE: str(session.jobs.next_id)}
    command, gdb_log = backtraces.under_gdb(argv, env) if backtrace else (argv, None)
    with starting_an_app():
        daemon = session.processes.start_daemon(argv[0], command, env, cwd=cwd)
    job = session.jobs.add(argv, daemon)
    daemon.child.exited.add_done_callback(lambda exited: _note_exit(session, job, exited.result(), gdb_log))
    return job


def needs_x11(session: Session, job: RunningJob) -> bool:
    return lacked_x11(job.daemon.log.last(SEARCHED_LENGTH), session.env)


def x11_notice(job: RunningJob) -> str:
    return advice_for(f"{job} ({job.daemon.child.program})")


def advise_if_it_needs_x11(session: Session, job: RunningJob) -> None:
    """Once the job has exited for lack of X11, tell the next caller, who is probably waiting for its window."""

    def advise(_: object) -> None:
        if needs_x11(session, job):
            session.notices.append(x11_notice(job))

    job.daemon.child.exited.add_done_callback(advise)


def _note_exit(session: Session, job: RunningJob, status: int, gdb_log: Path | None) -> None:
    killed_in_terminal = TERMINAL_CHILD_KILLED.search(job.daemon.log.last(1024))
    if status and killed_in_terminal:
        status = -int(killed_in_terminal[1])
    cause = signal_in(status)
    was_killed_on_request = cause == signal.SIGKILL and cause in job.signals_sent
    if status and not (job.is_stopped or was_killed_on_request or cause in REQUESTS_TO_END):
        job.crash = Crash.of(str(job), job.program, status, job.daemon.log)
        if gdb_log and cause:
            job.crash.afterword = backtraces.read(gdb_log)
        elif NO_TERMINAL.search(job.crash.last_output):
            job.crash.afterword = f"({TERMINAL_ADVICE})"
        session.problems.add_crash(job.crash)
    if gdb_log:
        gdb_log.unlink(missing_ok=True)
    job.has_exited = True


async def stop(job: RunningJob) -> None:
    job.is_stopped = True
    job.daemon.child.terminate()
    await job.daemon.child.wait()


async def end_earlier(session: Session, argv: list[str]) -> None:
    """End the jobs with this command, and wait until all their processes and windows have gone.

    Otherwise an app with a single instance would hand over to its old self.
    """
    for job in session.jobs:
        if job.argv == argv and (pids := job.pids()):
            await _end_wholly(session, job, pids)


async def _end_wholly(session: Session, job: RunningJob, pids: set[int]) -> None:
    async def has_exited() -> bool:
        return not any(os.path.exists(f"/proc/{pid}") for pid in pids)

    async def has_gone() -> bool:
        scene = await session.compositor.scene()
        return await has_exited() and not any(each.pid in pids for each in scene.surfaces)

    job.is_stopped = True
    # Some may have left the job's process group.
    send_signal(pids, signal.SIGTERM)
    send_signal(pids, signal.SIGCONT)
    if not await comes_true(has_exited, STOP_GRACE):
        send_signal(pids, signal.SIGKILL)
    send_signal(job.pids(), signal.SIGKILL)
    if not await comes_true(has_gone, END_TIMEOUT):
        raise TimedOut(
            f"{job} has the same command, and did not end", hint=naming_the_factor("take the box down and up again")
        )
