"""The window in which Chromium asks for a file: GTK's dialog, which is its own or the portal's."""

import asyncio
import contextlib
import os

from omabox.actions.windows import CloseWindow, Window
from omabox.elements.browser.page import Page
from omabox.elements.targets import comes_true
from omabox.errors import OmaboxError
from omabox.session.handlers.input.keyboard import type_text
from omabox.session.handlers.windows.windows import bring_forward, close_window
from omabox.session.motion import Watch
from omabox.session.session import Session

OPEN_TIMEOUT = 15.0
CLOSE_TIMEOUT = 8.0
SETTLE_TIMEOUT = 3.0
BROWSER_TITLES = ("Chromium", "Google Chrome")


async def _dialogs(session: Session) -> list[Window]:
    def is_dialog(window: Window) -> bool:
        if window.pid == session.by_name.browser_pid:
            return window.floating and not window.title.endswith(BROWSER_TITLES)
        return "portal" in window.app_class

    return list(filter(is_dialog, (await session.compositor.scene()).windows))


async def await_window(session: Session) -> Window | None:
    async def newest() -> Window | None:
        return max(await _dialogs(session), key=lambda window: window.active, default=None)

    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(OPEN_TIMEOUT):
            return await session.compositor.ipc.until(newest)
    return None


async def window_for(session: Session, page: Page) -> Window | None:
    """Return the dialog that the page has asked for. If a person has closed it, the request is forgotten."""
    if not (chooser := page.chooser):
        return None
    if chooser.window:
        window = next((each for each in await _dialogs(session) if each.address == chooser.window), None)
    else:
        window = await await_window(session)
    if window:
        chooser.window = window.address
    else:
        page.chooser = None
    return window


async def cancel(session: Session, window: Window) -> None:
    await close_window(session, CloseWindow(window.address))


async def press(session: Session, *combos: str) -> None:
    keyboard = session.compositor.keyboard
    layout = await keyboard.layout()
    await keyboard.send_keys(layout, [layout.combo(combo) for combo in combos], as_text=False)


async def type_into(session: Session, window: Window, text: str) -> None:
    await type_text(session.compositor, await session.compositor.keyboard.layout(), text, window=window.address)


async def choose(session: Session, window: Window, path: str) -> None:
    """Type a path and confirm it. One that ends in a slash is put before the name that the dialog suggests."""
    await bring_forward(session.compositor, window)
    if os.path.isdir(path) and not path.endswith("/"):
        # While the dialog lists recent files, it takes no typed folder.
        await press(session, "alt+Home")
    await press(session, "ctrl+l", "Home" if path.endswith("/") else "ctrl+a")
    watch = await Watch.begin(session.compositor, window.screen)
    await type_into(session, window, path)
    if not path.endswith("/"):
        # This drops what the dialog has added to complete the name.
        await press(session, "Delete")
    # The dialog ignores Enter until it has looked the path up. A second Enter could go to whatever follows it.
    with contextlib.suppress(TimeoutError):
        await watch.settle(SETTLE_TIMEOUT)
    await press(session, "Return")

    async def has_closed() -> bool:
        dialogs = await _dialogs(session)
        if all(each.address != window.address for each in dialogs):
            return True
        if question := next((each for each in dialogs if each.active and each.address != window.address), None):
            await cancel(session, question)
            raise OmaboxError(f"the file dialog refused {path!r}, or would replace it", hint="give another path")
        return False

    if not await comes_true(has_closed, CLOSE_TIMEOUT):
        raise OmaboxError(f"the file dialog did not take {path!r}", hint="give the path of a file; see `omabox shot`")
