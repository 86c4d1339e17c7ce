"""Saving and loading the browser's cookies and local storage."""

import asyncio

from omabox.actions import storage_state
from omabox.actions.browser_tools import BrowserLoadState, BrowserSaveState, MovedState, SavedState
from omabox.actions.storage_state import StorageState
from omabox.elements.browser import cookies, local_storage
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.registry import handler
from omabox.session.session import Session


@handler
async def save_state(session: Session, action: BrowserSaveState) -> SavedState:
    browser = await session.by_name.browser(session)
    left_out: list[str] = []
    try:
        async with asyncio.timeout(action.timeout):
            state = StorageState(await cookies.read(browser.cdp), await local_storage.read_all(browser, left_out))
    except TimeoutError:
        raise TimedOut(f"the state was not read in {action.timeout:g}s", hint="raise --timeout") from None
    return SavedState(len(state.cookies), len(state.origins), sorted(set(left_out)), state.text())


@handler
async def load_state(session: Session, action: BrowserLoadState) -> MovedState:
    state, left_out = storage_state.parse(action.state), storage_state.other_parts(action.state)
    current = []
    for cookie in state.cookies:
        if cookies.has_expired(cookie):
            left_out.append(f"the cookie {cookie}, which has expired")
        else:
            current.append(cookie)
    origins = [origin for origin in state.origins if origin.local_storage]
    browser = await session.by_name.browser(session)
    try:
        async with asyncio.timeout(action.timeout), session.input_lock:
            rejected = [f"the cookie {cookie}" for cookie in await cookies.write(browser.cdp, current)]
            rejected += await local_storage.write_all(browser.cdp, origins)
    except TimeoutError:
        raise TimedOut(f"only part of the state was loaded in {action.timeout:g}s", hint="raise --timeout") from None
    if rejected:
        raise OmaboxError(
            "Chromium rejected part of the state, and took the rest",
            hint="correct these or remove them",
            detail="\n".join(
                [*(f"rejected: {what}" for what in rejected), *(f"left out: {what}" for what in left_out)]
            ),
        )
    return MovedState(len(current), len(origins), left_out)
