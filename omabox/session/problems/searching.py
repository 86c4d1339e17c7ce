"""Searching the jobs' logs for problems, and mentioning new errors before a look is asked for."""

from omabox.actions.problems import Problem
from omabox.session.jobs import RunningJob
from omabox.session.log import LIMIT
from omabox.session.problems.output import entries_in, gist_of
from omabox.session.session import Session

MAX_MENTIONED = 3


def search_logs(session: Session) -> None:
    """Add to the record what the jobs and the shell have printed since the last search."""
    for job in session.jobs:
        _search_log(session, job)
    if session.watched_plugins:
        from omabox.session.shell.checking import search_log

        search_log(session)


def _search_log(session: Session, job: RunningJob) -> None:
    log = job.daemon.log
    output, end = log.lines_since(job.searched)
    if log.dropped > job.searched:
        message = f"{log.dropped - job.searched} bytes were not searched, since a log keeps its last {LIMIT >> 20} MiB"
        session.problems.add(Problem(str(job), "warning", message))
    job.searched = end
    for entry in entries_in(output):
        if entry.severity:
            session.problems.add(Problem(str(job), entry.severity, entry.text))


def mention_new_errors(session: Session) -> None:
    """Leave a short notice of the errors that no caller has heard of. A crash has a notice of its own."""
    search_logs(session)
    past = {str(job) for job in session.jobs if job.crash or job.is_stopped}
    errors = [error for error in session.problems.take_unmentioned() if error.source not in past]
    if errors:
        more = f"  and {len(errors) - MAX_MENTIONED} more" if len(errors) > MAX_MENTIONED else ""
        lines = [f"  {error.source}: {gist_of(error.message)}" for error in errors[:MAX_MENTIONED]]
        notice = "\n".join(filter(None, ["there are new errors; `omabox look` has them in full", *lines, more]))
        session.notices.append(session.by_name.redactor.masked(notice))
