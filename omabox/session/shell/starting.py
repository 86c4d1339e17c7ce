"""Starting the shell again, and telling what is wrong with its plugins."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from omabox.actions.problems import Problem, errors_first, has_error
from omabox.desktops.omarchy import shell_config
from omabox.errors import DesktopFailed, OmaboxError
from omabox.link.pipes import CHUNK
from omabox.link.waiting import in_background
from omabox.session.programs import start_programs, stop_programs
from omabox.session.session import Session
from omabox.session.shell.checking import check_plugins
from omabox.session.shell.qml_errors import source_of
from omabox.system import box_paths

CONFIG = Path(box_paths.HOME, shell_config.PLACE)
MAX_LISTED = 20


def change_config(change: Callable[[shell_config.Config], None]) -> None:
    """Change the box's shell.json. It is written only if that makes a difference, since the shell watches it."""
    config = shell_config.parse(CONFIG.read_bytes()) if CONFIG.is_file() else None
    if config is None:
        hint = "mend it, or take the box down and up again"
        raise OmaboxError(f"the box's ~/{shell_config.PLACE} is missing, or is not JSON of version 1", hint=hint)
    before = shell_config.encoded(config)
    change(config)
    if shell_config.encoded(config) != before:
        draft = CONFIG.with_suffix(".new")
        draft.write_bytes(shell_config.encoded(config))
        draft.replace(CONFIG)


async def restart(session: Session, change: Callable[[shell_config.Config], None] = lambda config: None) -> list[str]:
    """Start the shell afresh, and record its plugins' problems. Return the watched ones that cannot be loaded."""
    watched = session.watched_plugins
    assert watched

    def with_probe(config: shell_config.Config) -> None:
        change(config)
        # A command in the box may have replaced the file.
        shell_config.enable_probe(config)

    async with session.desktop_lock:
        change_config(with_probe)
        await stop_programs(session, session.plan.desktop.programs)
        session.problems.forget_sources(list(map(source_of, watched.ids)))
        watched.note_start()
        await start_programs(session, session.plan.desktop.programs)
        return await check_plugins(session)


def plugin_problems(session: Session) -> list[Problem]:
    """Return the recorded problems of plugins. They stay in the record, for the next look."""
    return [problem for problem in session.problems.mention_all() if problem.source.startswith(source_of(""))]


def listing(problems: list[Problem]) -> str:
    return "\n".join(f"  {problem}" for problem in errors_first(problems)[:MAX_LISTED])


def raise_for_errors(session: Session) -> None:
    """Fail if a plugin that is being worked on has an error. Mere warnings become a notice."""
    problems = plugin_problems(session)
    if has_error(problems):
        raise DesktopFailed("the shell runs, but a plugin has errors", hint="", detail=listing(problems))
    if problems:
        session.notices.append(f"the shell's plugins have warnings:\n{listing(problems)}")


async def check_first_start(session: Session) -> None:
    """Fail if a plugin cannot be loaded. An error while it runs is only told, so that the box is there to look at."""
    broken = await check_plugins(session)
    problems = plugin_problems(session)
    if broken:
        raise DesktopFailed("a plugin failed to load", hint="", detail=listing(problems))
    if problems:
        session.notices.append(f"the shell's plugins have problems:\n{listing(problems)}")


def answer_start_requests(session: Session) -> None:
    """Start the shell whenever Omarchy's own scripts would, so that its log and its errors are still followed."""
    os.mkfifo(box_paths.SHELL_REQUESTS)
    # Being open for writing too, it never reaches an end of file.
    pipe = os.open(box_paths.SHELL_REQUESTS, os.O_RDWR | os.O_NONBLOCK)

    async def start() -> None:
        try:
            await restart(session)
            raise_for_errors(session)
        except OmaboxError as error:
            session.notices.append(str(error))

    def on_request() -> None:
        os.read(pipe, CHUNK)
        in_background(start())

    asyncio.get_running_loop().add_reader(pipe, on_request)
