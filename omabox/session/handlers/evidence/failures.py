"""The apps' logs and the tree at a failure. Reading them leaves refs, `--changed` and unreported problems alone."""

import asyncio

from msgspec.structs import replace

from omabox.actions.evidence import LogEnd, ReadLogEnds, ReadTree, Tree
from omabox.elements import tree
from omabox.elements.retries import comes_true
from omabox.elements.tree import Node, Refs
from omabox.errors import OmaboxError, describe_exit
from omabox.session.handlers.registry import handler
from omabox.session.jobs import RunningJob
from omabox.session.session import Session
from omabox.session.toolkits import toolkit_of
from omabox.system.deadlines import stretched

MOST_JOBS = 4
LOG_BYTES = 16 * 1024
CONSOLE_MESSAGES = 40
TREE_LINES = 400
# How long the Qt apps that are already open get to join a new accessibility bus.
JOIN_TIMEOUT = stretched(1.5)


@handler
async def read_log_ends(session: Session, action: ReadLogEnds) -> list[LogEnd]:
    jobs = [job for job in session.jobs if not job.is_stopped and job.daemon.log.last(1)]
    ends = [_end_of(job) for job in reversed(jobs[-MOST_JOBS:])]
    if action.on_a_page and (console := _end_of_console(session, action.tab)):
        ends.insert(0, console)
    return session.by_name.redactor.masked(ends)  # type: ignore[no-any-return]


def _end_of_console(session: Session, tab: int | None) -> LogEnd | None:
    browser = session.by_name.running_browser
    pages = [page for page in browser.pages if tab in (None, page.number)] if browser else []
    if not (pages and pages[-1].records.console):
        return None
    lines = [f"{each.level} {each.text} {each.source}" for each in pages[-1].records.console]
    return LogEnd(f"the console of tab {pages[-1].number}", "\n".join(lines[-CONSOLE_MESSAGES:]))


def _end_of(job: RunningJob) -> LogEnd:
    output = job.daemon.log.last(LOG_BYTES)
    if len(output) == LOG_BYTES:
        # The cut may have gone through a secret, whose rest would not be recognised.
        output = output.partition(b"\n")[2]
    exited = job.daemon.child.exited
    fate = f", which {describe_exit(exited.result())}" if exited.done() else ""
    return LogEnd(f"{job} ({job.program}){fate}", output.decode(errors="replace"))


@handler
async def read_tree(session: Session, action: ReadTree) -> Tree:
    try:
        roots = await (_page_roots(session, action.tab) if action.on_a_page else _widget_roots(session))
        text = _lines_of(roots)
    except OmaboxError as error:
        text = f"(it could not be read: {error.problem})"
    return Tree("page" if action.on_a_page else "widgets", session.by_name.redactor.masked(text))


def _lines_of(roots: list[Node]) -> str:
    # These refs are thrown away, so that the box's own numbers do not move on.
    taken = tree.snapshot(roots, Refs(), interactive=False, limit=TREE_LINES)
    lines = [tree.line_of(replace(element, ref=None)) for element in taken.elements]
    if taken.truncated:
        lines.append(f"(cut after {len(lines)} lines)")
    return "\n".join(lines) or "(no window is open)"


async def _page_roots(session: Session, tab: int | None) -> list[Node]:
    page = session.by_name.open_browser().page(tab)
    from omabox.elements.browser import reading

    return await reading.read(page)


async def _widget_roots(session: Session) -> list[Node]:
    if not (session.by_name.desktop or session.shell_pid):
        windows = (await session.compositor.scene()).windows
        toolkits = {window.pid: toolkit_of(window.pid) for window in windows}
        toolkits.pop(session.by_name.browser_pid or 0, None)
        if not any(toolkits.values()):
            # There is nothing on the accessibility bus to start it for.
            return [Node("window", window.title, states=("no widgets",)) for window in windows]
        late_joiners = {pid for pid, toolkit in toolkits.items() if toolkit in ("qt", "hidden")}
        await asyncio.shield(_start_the_bus(session, late_joiners))

    from omabox.actions.widgets import WidgetSnapshot
    from omabox.elements.widgets.reading import Scope
    from omabox.session.handlers.widgets.search import Search, roots_of

    search, scope = await Search.of(session, WidgetSnapshot(timeout=0)), Scope()
    return roots_of(await search.windows(scope) + await search.layers(scope))


async def _start_the_bus(session: Session, pids: set[int]) -> None:
    """Start the accessibility bus, and wait for these apps to join it.

    Input waits meanwhile: once there is a bus, `keys` expects to find an app's password fields on it.
    """
    from omabox.session.handlers.widgets.windows import desktop_of

    async def have_joined() -> bool:
        desktop = await desktop_of(session)
        return pids <= set((await desktop.apps()).values())

    if pids:
        async with session.input_lock:
            await comes_true(have_joined, JOIN_TIMEOUT)
