"""The window in which Chromium asks for a file: GTK's dialog, which is its own or the portal's."""

import asyncio
import contextlib
import os

from omabox.actions.transfers import Clipping
from omabox.actions.windows import CloseWindow, Window
from omabox.elements.browser.page import Page
from omabox.elements.retries import comes_true
from omabox.errors import OmaboxError
from omabox.session.handlers.input.keyboard import press_combos, type_text
from omabox.session.handlers.windows.windows import bring_forward, close_window
from omabox.session.motion import Watch
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

OPEN_TIMEOUT = stretched(15.0)
CLOSE_TIMEOUT = stretched(8.0)
SETTLE_TIMEOUT = stretched(3.0)
# An empty field never gives a selection.
SELECTION_TIMEOUT = stretched(1.0)
MAX_ATTEMPTS, MAX_CONFIRMATIONS = 4, 2
BROWSER_TITLES = ("Chromium", "Google Chrome")


async def _dialogs(session: Session) -> list[Window]:
    def is_dialog(window: Window) -> bool:
        if window.pid == session.by_name.browser_pid:
            return not window.title.endswith(BROWSER_TITLES)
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


async def cancel_any(session: Session, page: Page) -> None:
    if window := await window_for(session, page):
        await cancel(session, window)


async def type_into(session: Session, window: Window, text: str) -> None:
    await type_text(session.compositor, await session.compositor.keyboard.layout(), text, window=window.address)


async def _await_still(session: Session, window: Window) -> None:
    """Wait for the dialog to catch up. It drops keys as it changes its view, and Enter as it looks a path up."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(SETTLE_TIMEOUT):
            await (await Watch.begin(session.compositor, window.screen, window.region)).still()


async def _read_field(session: Session) -> str:
    """Return what the dialog's field holds, by selecting it. Chromium's own dialog is not on the accessibility bus."""
    clipboard, held = session.compositor.clipboard, ""

    async def is_selected() -> bool:
        nonlocal held
        with contextlib.suppress(OmaboxError, TimeoutError):
            async with asyncio.timeout(SETTLE_TIMEOUT):
                held = os.fsdecode((await clipboard.get(primary=True)).data)
        return bool(held)

    await clipboard.set(Clipping("text/plain", b""), primary=True)
    await press_combos(session.compositor, "End", "ctrl+a")
    await comes_true(is_selected, SELECTION_TIMEOUT)
    # This closes the list of completions, which takes the dialog's keys and keeps it from closing.
    await press_combos(session.compositor, "Left")
    return held


async def _focus_field(session: Session, window: Window) -> None:
    await bring_forward(session.compositor, window)
    await _await_still(session, window)
    # While the dialog lists recent files, it takes no typed folder.
    await press_combos(session.compositor, "alt+Home", "ctrl+l")
    await _await_still(session, window)


async def suggested_name(session: Session, window: Window) -> str:
    """Return the name that a dialog for saving proposes, or an empty string."""
    await bring_forward(session.compositor, window)
    await _await_still(session, window)
    return await _read_field(session)


async def _type_path(session: Session, window: Window, path: str) -> None:
    held = ""
    for _ in range(MAX_ATTEMPTS):
        if held.startswith(path):
            # The dialog has completed the name.
            await press_combos(session.compositor, "End", *["BackSpace"] * (len(held) - len(path)))
        else:
            # It completes only at the end of its field, and garbles fast typing when it does. So a star follows.
            await press_combos(session.compositor, "ctrl+a", "asterisk", "Home")
            await type_into(session, window, path)
            await press_combos(session.compositor, "End", "BackSpace")
        await _await_still(session, window)
        held = await _read_field(session)
        if held == path or (held == f"{path}/" and os.path.isdir(path)):
            return
    raise OmaboxError(f"the file dialog holds {held[:200]!r} after {path!r} was typed", hint="look with `omabox shot`")


async def choose(session: Session, window: Window, path: str) -> None:
    await _focus_field(session, window)
    # Only a dialog for saving suggests a name. One for opening may fill in the dot that all files in HOME start with.
    if os.path.isfile(path) and await _read_field(session) not in ("", "."):
        raise OmaboxError(f"{path} exists, and saving would replace it", hint="give another path")
    await _type_path(session, window, path)
    # In the dialog that Chromium draws itself, Enter cancels.
    own_key = "alt+o" if os.path.lexists(path) else "alt+s"
    confirming_key = own_key if window.pid == session.by_name.browser_pid else "Return"

    async def has_closed() -> bool:
        dialogs = await _dialogs(session)
        if all(each.address != window.address for each in dialogs):
            return True
        if question := next((each for each in dialogs if each.active and each.address != window.address), None):
            await cancel(session, question)
            raise OmaboxError(f"the file dialog refused {path!r}", hint="give another path")
        return False

    for _ in range(MAX_CONFIRMATIONS):
        # Selecting the field's text has begun another lookup, at whose end the list of completions opens again.
        await _await_still(session, window)
        await press_combos(session.compositor, "Left", confirming_key)
        if await comes_true(has_closed, CLOSE_TIMEOUT):
            return
    raise OmaboxError(
        f"the file dialog did not take {path!r}", hint=naming_the_factor("give the path of a file; see `omabox shot`")
    )
