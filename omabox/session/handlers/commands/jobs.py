"""Commands in the background."""

from omabox.actions.commands import Job, Jobs, StartJob, StopJob, WaitJob
from omabox.errors import TimedOut
from omabox.link.waiting import first_of
from omabox.session.handlers.commands import job_control
from omabox.session.handlers.commands.appearing import Appearance
from omabox.session.handlers.registry import handler
from omabox.session.problems.crashes import signal_in
from omabox.session.session import Session


@handler
async def start_job(session: Session, action: StartJob) -> Job:
    if action.replace:
        await job_control.end_earlier(session, action.argv)
    appearance = await Appearance.begin(session, action.timeout) if action.wait else None
    job = job_control.start(session, action.argv, action.env, action.cwd, backtrace=action.backtrace)
    change = await appearance.wait(job) if appearance else None
    job_control.advise_if_it_needs_x11(session, job)
    return job.report(change)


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
    job.is_awaited = True
    # An ordinary status is the answer that the caller asked for.
    if job.crash and not signal_in(job.crash.status):
        session.problems.forget(job.crash)
    return job.report()


@handler
async def stop_job(session: Session, action: StopJob) -> Job:
    job = session.jobs.get(action.id)
    await job_control.stop(job)
    return job.report()
