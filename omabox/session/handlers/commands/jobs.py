"""Commands in the background, and the logs of those and of the desktop."""

import asyncio
import contextlib

from omabox.actions.base import Done
from omabox.actions.commands import Job, Jobs, ReadLog, StartJob, StopJob, WaitJob
from omabox.actions.values import Change
from omabox.errors import OmaboxError, TimedOut
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.link.waiting import first_of
from omabox.session.handlers.registry import handler
from omabox.session.jobs import RunningJob
from omabox.session.log import LIMIT, Log
from omabox.session.motion import Watch
from omabox.session.out_of_memory import starting_an_app
from omabox.session.session import Session
from omabox.session.x11_advice import CURE, SEARCHED_LENGTH, advice_for, lacked_x11, may_draw_off_screen

# How long after the first motion a job's window may still open.
WINDOW_OPEN_TIMEOUT = 5.0


@handler
async def start_job(session: Session, action: StartJob) -> Job:
    watch = None
    if action.wait:
        watch = await Watch.begin(session.compositor, (await session.compositor.scene()).focused_screen)
    with starting_an_app():
        daemon = session.processes.start_daemon(action.argv[0], action.argv, session.env | action.env, cwd=action.cwd)
    job = session.jobs.add(action.argv, daemon)
    change = await _wait_until_drawn(session, job, watch, action.timeout) if watch else None
    daemon.child.exited.add_done_callback(lambda _: _leave_x11_notice(session, job))
    report = job.report()
    report.change = change
    return report


def _lacked_x11(session: Session, log: Log) -> bool:
    return lacked_x11(log.since(log.length - SEARCHED_LENGTH), session.env)


def _x11_notice(job: RunningJob) -> str:
    return advice_for(f"job {job.id} ({job.daemon.child.program})")


def _leave_x11_notice(session: Session, job: RunningJob) -> None:
    """Tell the next caller, who is probably waiting for the job's window."""
    if _lacked_x11(session, job.daemon.log):
        session.notices.append(_x11_notice(job))


async def _wait_until_drawn(session: Session, job: RunningJob, watch: Watch, timeout: float) -> Change:
    async def opened() -> list[str] | None:
        return (await watch.change()).opened or None

    async def appears_and_settles() -> None:
        while not await watch.moves_within(timeout):
            pass
        # The motion may be another window's. If nothing opens, assume that the job is a tray icon or the like.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(min(WINDOW_OPEN_TIMEOUT, timeout / 2)):
                await watch.compositor.ipc.until(opened)
        await watch.still()

    showing = asyncio.ensure_future(appears_and_settles())
    exited = job.daemon.child.exited
    try:
        async with asyncio.timeout(timeout):
            await first_of(showing, exited)
            # Java exits with success after this failure.
            if exited.done() and _lacked_x11(session, job.daemon.log):
                raise job.daemon.failure("because it needs X11", hint=CURE)
            # A launcher may exit at once, with success, and leave its app to draw.
            if exited.done() and exited.result() != 0:
                raise job.daemon.failure(hint=f"see `omabox jobs log {job.id}`")
            await showing
    except TimeoutError:
        state = f"the screen did not settle: {watch.describe_motion()}" if watch.last_motion else "it drew nothing"
        hint = f"see `omabox jobs log {job.id}` and `omabox shot`"
        is_unseen = not watch.last_motion and may_draw_off_screen(job.daemon.child.pid, session.env)
        if is_unseen or _lacked_x11(session, job.daemon.log):
            hint = f"it may need X11: {CURE}; or {hint}"
        raise TimedOut(f"job {job.id} was started, but in {timeout:g}s {state}", hint=hint) from None
    finally:
        showing.cancel()
    return await watch.change()


@handler
async def list_jobs(session: Session, action: Jobs) -> list[Job]:
    return session.jobs.report()


@handler
async def wait_job(session: Session, action: WaitJob) -> Job:
    job = session.jobs.get(action.id)
    if not await first_of(job.daemon.child.exited, timeout=action.timeout):
        raise TimedOut(
            f"job {job.id} is still running after {action.timeout:g}s",
            hint=f"end it with `omabox jobs stop {job.id}`",
        )
    return job.report()


@handler
async def stop_job(session: Session, action: StopJob) -> Job:
    job = session.jobs.get(action.id)
    job.daemon.child.terminate()
    await job.daemon.child.wait()
    return job.report()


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
    log, ended = _find_log(session, action.source.lower())
    position = 0
    while True:
        last = not action.follow or ended.done()
        data = log.since(position)
        skipped, position = log.dropped - position, log.length
        if skipped > 0:
            note = f"{skipped} bytes are left out: a log keeps its last {LIMIT >> 20} MiB"
            await channel.send(Kind.NOTE, note.encode())
        await channel.send(Kind.DATA, data)
        if last:
            if action.source.isdecimal() and _lacked_x11(session, log):
                await channel.send(Kind.NOTE, _x11_notice(session.jobs.get(int(action.source))).encode())
            return Done()
        await first_of(log.longer_than(position), ended)
