"""Asking the active window where its caret can be, and how tall that is."""

import asyncio
import contextlib
import fcntl
import struct
import termios

from omabox.actions.widgets import WidgetSnapshot
from omabox.actions.windows import Window
from omabox.elements.browser import finding, handles, reading
from omabox.elements.targets import FIELDS
from omabox.elements.tree import walk
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT
from omabox.elements.widgets.reading import Scope
from omabox.elements.widgets.widget import Widget
from omabox.errors import OmaboxError
from omabox.session.handlers.baselines.carets import Field
from omabox.session.handlers.baselines.pages import ShownPage
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session
from omabox.session.terminals import open_terminal, terminals_of
from omabox.session.toolkits import toolkit_of
from omabox.system.deadlines import stretched

DEADLINE = stretched(10.0)
# A caret may be a little shorter than its line. No letter fills this much of one.
SHARE_OF_A_LINE = 0.9
# In logical pixels, for a field that does not tell the height of its lines.
LEAST_CARET_HEIGHT = 14
# Rows, columns, width and height.
TERMINAL_SIZE = struct.Struct("4H")


async def focused_field(session: Session, window: Window, scale: float) -> Field | None:
    """Return the window's field that has the keyboard, in pixels of its screen. It is None if the app does not say."""
    with contextlib.suppress(TimeoutError, OmaboxError):
        async with asyncio.timeout(DEADLINE):
            if window.pid == session.by_name.browser_pid:
                return await _of_page(await ShownPage.of(session, window), scale)
            in_app = await _of_app(session, window, scale) if toolkit_of(window.pid) else None
            return in_app or _of_terminal(window, scale)
    return None


async def _of_page(shown: ShownPage, scale: float) -> Field | None:
    for node in walk(await reading.read(shown.page)):
        if "focused" in node.states and node.role in FIELDS and (region := await shown.region_of(node)):
            try:
                font_size = await (await finding.handle_of(shown.page, node)).run("fontSize")
            finally:
                handles.release(shown.page)
            # A caret is taller than the font's size, and a letter is not.
            return Field(region, scale, font_size * shown.zoom + 1)
    return None


async def _of_app(session: Session, window: Window, scale: float) -> Field | None:
    search = await Search.of(session, WidgetSnapshot(window=window.address, timeout=SKIP_APP_TIMEOUT))
    for tree in await search.windows(Scope()):
        for node in walk(tree.roots):
            if isinstance(node.key, Widget) and node.rect and node.role in FIELDS and "focused" in node.states:
                line = await node.key.accessible.line_height()
                least_height = line / node.key.space.zoom * SHARE_OF_A_LINE if line else LEAST_CARET_HEIGHT
                return Field(node.rect, scale, least_height * scale)
    return None


def _of_terminal(window: Window, scale: float) -> Field | None:
    for number in terminals_of(window.pid):
        with contextlib.suppress(OSError):
            with open_terminal(number) as terminal:
                size = fcntl.ioctl(terminal, termios.TIOCGWINSZ, bytes(TERMINAL_SIZE.size))
            rows, columns, width, height = TERMINAL_SIZE.unpack(size)
            if rows and columns and width and height:
                cell = width // columns, height // rows
                return Field(window.region, scale, cell[1] * SHARE_OF_A_LINE, cell)
    return None
