"""Checking the plugins that are being worked on. The shell loads some late, and carries on without a broken one."""

import re
from itertools import chain
from pathlib import Path

from omabox.actions.problems import Problem
from omabox.desktops.omarchy.plugins import Plugin, read_plugin
from omabox.elements.retries import NotYet, retry_to_deadline
from omabox.elements.shell import probe
from omabox.errors import OmaboxError
from omabox.session.session import Session
from omabox.session.shell.qml_errors import problems_in, source_of
from omabox.session.shell.watched import FOLDER, code_files
from omabox.system.deadlines import stretched

PROBE_TIMEOUT = stretched(20.0)
COMMENT = re.compile(r"^\s*//.*", re.MULTILINE)
FILE_NAME = re.compile(r"""["']([\w./-]+\.qml)["']""")


def search_log(session: Session) -> None:
    """Add to the record of problems what the shell has printed since the last search."""
    watched, daemon = session.watched_plugins, session.daemons.get("shell")
    if not (watched and daemon):
        return
    log, position = watched.searched
    output, end = daemon.log.lines_since(position if log is daemon.log else 0)
    watched.searched = daemon.log, end
    for problem in problems_in(output, watched.ids):
        session.problems.add(problem)


async def check_plugins(session: Session) -> list[str]:
    """Record the problems of a shell that has just started. Return the watched plugins that cannot be loaded."""
    assert session.watched_plugins
    ids = session.watched_plugins.ids
    if ids:
        await wait_for_probe()
    faults = {plugin_id: await _faults_of(plugin_id) for plugin_id in ids}
    search_log(session)
    for problem in chain.from_iterable(faults.values()):
        # The shell has printed those that it has come upon itself.
        if not session.problems.has(problem):
            session.problems.add(problem)
    return [plugin_id for plugin_id in ids if faults[plugin_id]]


async def wait_for_probe() -> None:
    async def attempt() -> None:
        try:
            await probe.ask(str, "compile", [])
        except probe.ProbeAbsent as error:
            raise NotYet(error.problem, hint="see `omabox log shell`") from None

    await retry_to_deadline(attempt, PROBE_TIMEOUT)


async def _faults_of(plugin_id: str) -> list[Problem]:
    source = source_of(plugin_id)
    try:
        plugin = read_plugin(FOLDER / plugin_id)
    except OmaboxError as error:
        return [Problem(source, "error", error.problem.removeprefix(f"{FOLDER / plugin_id}/"))]
    if plugin.id != plugin_id:
        return [Problem(source, "error", f"manifest.json: its id is now {plugin.id!r}, so add it anew")]
    if await probe.ask(bool, "rejects", plugin_id):
        return [Problem(source, "error", "manifest.json: the shell has rejected it; see `omabox log shell`")]
    errors = await probe.ask(str, "compile", list(map(str, _files_to_compile(plugin))))
    # An error may be in another plugin, which this one imports.
    found = [Problem(each.source, "error", each.message) for each in problems_in(errors.encode(), [plugin_id])]
    return found or ([Problem(source, "error", errors.strip())] if errors.strip() else [])


def _files_to_compile(plugin: Plugin) -> list[Path]:
    """Return the entry points, and each file that the plugin's code names in a string, as it does for a Loader."""
    files = [plugin.folder / entry for entry in plugin.entry_points]
    # Only code that an entry point leads to counts, since a plugin's own tests may need what the shell lacks.
    reached, unreached = list(filter(Path.is_file, files)), set(code_files(plugin.id)) - set(files)
    for path in reached:
        code = COMMENT.sub("", path.read_text(errors="replace"))
        named = [(path.parent / name).resolve() for name in FILE_NAME.findall(code)]
        words = set(re.findall(r"\w+", code))
        for other in sorted(unreached):
            if other.resolve() in named and other not in files:
                files.append(other)
            if other.resolve() in named or other.stem in words:
                reached.append(other)
                unreached.remove(other)
    return files
