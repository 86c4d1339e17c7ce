"""The text of a look: each window's elements with their refs, or a terminal's lines."""

from typing import Any

from omabox.actions.elements import Snapshot
from omabox.actions.look import Look
from omabox.actions.problems import Problem
from omabox.actions.windows import Layer, Window
from omabox.compositor.scene import Scene
from omabox.errors import BoxDied, OcrMissing, OmaboxError
from omabox.session.handlers.text import terminal
from omabox.session.session import Session
from omabox.system.deadlines import stretched
from omabox.text.escaping import one_line

# How long an app gets to answer. One that has just started gets twice that, to join the accessibility bus.
ANSWER_TIMEOUT = stretched(5.0)


async def read_surfaces(
    session: Session, action: Look, scene: Scene, surfaces: list[Window | Layer], problems: list[Problem]
) -> str:
    """Return each window's text under its heading. One that cannot be read adds to the problems."""
    lines = []
    for surface in surfaces:
        if isinstance(surface, Window) and not surface.visible and action.window is None:
            lines.append(f"{surface} [hidden]")
            continue
        try:
            lines += [str(surface), *await _read(session, action, scene, surface)]
        except BoxDied:
            raise
        except OmaboxError as error:
            if _is_open(await session.compositor.scene(), surface):
                lines.append(f"{surface} [not read]")
                problems.append(Problem("look", "warning" if isinstance(error, OcrMissing) else "error", str(error)))
    if session.by_name.desktop and action.window is None and not action.find:
        session.by_name.desktop.remember_as_whole([surface.address for surface in surfaces])
    return "\n".join(lines)


def _is_open(scene: Scene, surface: Window | Layer) -> bool:
    return any(each.address == surface.address for each in scene.surfaces)


async def _read(session: Session, action: Look, scene: Scene, surface: Window | Layer) -> list[str]:
    """Return the lines for one window, indented so that none can pass for a heading."""
    if isinstance(surface, Window) and terminal.has_binding(surface):
        return _terminal_lines(await terminal.terminal_text(session, surface), action)
    taken = await _snapshot(session, action, scene, surface)
    lines = taken.text.split("\n")
    roots = [element for element in taken.elements if element.depth == 0]
    if len(roots) == 1 and roots[0].role == "window" and not roots[0].states:
        # The heading says the same.
        return [line if line.startswith(" ") else f"  {line}" for line in lines[1:]]
    return [f"  {line}" for line in lines]


def _terminal_lines(text: str, action: Look) -> list[str]:
    lines = [f"  {one_line(line.expandtabs())}" for line in text.splitlines() if line]
    if wanted := action.find:
        return [line for line in lines if wanted.casefold() in line.casefold()]
    left_out = len(lines) - action.limit
    return lines if left_out <= 0 else [f"  ({left_out} lines are left out; raise --limit)", *lines[left_out:]]


async def _snapshot(session: Session, action: Look, scene: Scene, surface: Window | Layer) -> Snapshot:
    options: dict[str, Any] = {"interactive": action.interactive, "limit": action.limit, "find": action.find}
    options["timeout"] = ANSWER_TIMEOUT * (2 if action.argv else 1)
    browser = session.by_name.running_browser
    if isinstance(surface, Window) and browser and surface.pid == session.by_name.browser_pid:
        from omabox.actions.browser import BrowserSnapshot
        from omabox.session.handlers.browser import page_reading
        from omabox.session.handlers.text.page import tab_in

        tab = await tab_in(browser, scene, surface)
        return await page_reading.snapshot(session, BrowserSnapshot(tab=tab, **options))
    from omabox.actions.widgets import WidgetSnapshot
    from omabox.session.handlers.widgets import reading
    from omabox.session.handlers.widgets.search import selector_of

    return await reading.snapshot(session, WidgetSnapshot(window=selector_of(surface), **options))
