"""Reading the logs of jobs and of the desktop, and waiting for a line in them."""

import asyncio
import time

from omabox.actions.base import Done
from omabox.actions.commands import LogLine, ReadLog, WaitLog
from omabox.compositor.patterns import searcher
from omabox.elements.retries import comes_true
from omabox.errors import OmaboxError, TimedOut
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.session.handlers.commands.job_control import needs_x11, x11_notice
from omabox.session.handlers.registry import handler, redacting_handler
from omabox.session.jobs import RunningJob
from omabox.session.log import LIMIT, Log
from omabox.session.session import Session
from omabox.system.deadlines import stretched
from omabox.text.escaping import printed_lines, shortened

MAX_LINE_LENGTH = 2000
# A followed log goes on with the next one of its name, if its program is started again within this time.
RESTART_TIMEOUT = stretched(3.0)


def _find_log(session: Session, name: str) -> tuple[Log, asyncio.Future[int]]:
    """Return the named log, and a future that is done when its program has exited."""
    if name == "net":
        if not session.fence:
            hint = "start the box with `omabox up --net isolated`"
            raise OmaboxError("this box is not isolated, so nothing is refused", hint=hint)
        return session.fence.log, asyncio.Future()
    daemon = session.jobs.get(int(name)).daemon if name.isdecimal() else session.daemons.get(name)
    if not daemon:
        raise OmaboxError(
            f"there is no log named {name!r}", hint=f"name box, net, {', '.join(session.daemons)} or a job's id"
        )
    return daemon.log, daemon.child.exited


@handler
async def read_log(session: Session, action: ReadLog, channel: Channel) -> Done:
    name = action.source.lower()
    log, ended = _find_log(session, name)
    position = 0

    async def is_replaced() -> bool:
        return name in session.daemons and session.daemons[name].log is not log

    while True:
        last = not action.follow or ended.done()
        data = log.since(position)
        skipped, position = log.dropped - position, log.length
        if skipped > 0:
            note = f"{skipped} bytes are left out: a log keeps its last {LIMIT >> 20} MiB"
            await channel.send(Kind.NOTE, note.encode())
        await channel.send(Kind.DATA, data)
        if last and action.follow and not name.isdecimal() and await comes_true(is_replaced, RESTART_TIMEOUT):
            (log, ended), position = _find_log(session, name), 0
        elif last:
            job = session.jobs.get(int(action.source)) if action.source.isdecimal() else None
            if job and needs_x11(session, job):
                await channel.send(Kind.NOTE, x11_notice(job).encode())
            return Done()
        await first_of(log.longer_than(position), ended)


def _latest_of_each_command(session: Session) -> list[RunningJob]:
    """Leave out the jobs that were stopped or started again, whose lines tell nothing about the present."""
    return [job for job in session.jobs if not job.daemon.log.has_ended or session.jobs.is_latest(job)]


@redacting_handler
async def wait_log(session: Session, action: WaitLog) -> LogLine:
    search, end = searcher(action.pattern), time.monotonic() + action.timeout
    jobs = [job for job in _latest_of_each_command(session) if not job.is_stopped]
    if action.job is not None:
        jobs = [session.jobs.get(action.job)]
    if not jobs:
        raise OmaboxError("there is no job whose output to search", hint="start one with `omabox run -d -- CMD`")
    positions = dict.fromkeys(jobs, 0)
    while True:
        changes = [job.daemon.log.next_change for job in jobs if not job.daemon.log.has_ended]
        for job in reversed(jobs):
            output = job.daemon.log.since(positions[job])
            # A line that has no end yet, such as a prompt, is searched again each time that it grows.
            positions[job] = job.daemon.log.length - len(output.rpartition(b"\n")[2])
            if (line := next(filter(search, printed_lines(output)), None)) is not None:
                return LogLine(job.id, shortened(line, MAX_LINE_LENGTH))
        if not changes or time.monotonic() >= end:
            raise _not_printed(action, jobs, have_ended=not changes)
        await first_of(*(change.wait() for change in changes), timeout=end - time.monotonic())


def _not_printed(action: WaitLog, jobs: list[RunningJob], *, have_ended: bool) -> OmaboxError:
    who = str(jobs[0]) if len(jobs) == 1 else f"the {len(jobs)} jobs"
    detail = jobs[-1].daemon.log.tail(6)
    hint = f"{jobs[-1]} ends with this:" if detail else f"{jobs[-1]} has printed nothing"
    if have_ended:
        return OmaboxError(f"{who} ended with no line that matches {action.pattern!r}", hint=hint, detail=detail)
    if not detail:
        hint += "; if it buffers its output, start it as `stdbuf -oL CMD`"
    problem = f"{who} printed no line that matches {action.pattern!r} in {action.timeout:g}s"
    return TimedOut(problem, hint=hint, detail=detail)
