"""Choosing the options of a drop-down or a list."""

import contextlib

from omabox.actions.elements import quoted
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.custom_lists import SNAPSHOT_HINT, CustomList, listed, no_option, takes_one
from omabox.elements.browser.following import ReadBack
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen
from omabox.elements.retries import NotYet
from omabox.errors import UsageError


async def select(browser: Browser, handle: Handle, names: list[str], timeout: float) -> ReadBack | None:
    facts = await handle.run("facts")
    if facts["kind"] != "select":
        return await CustomList(browser, handle, names, timeout).choose()
    if len(names) > 1 and not facts["multiple"]:
        raise takes_one(handle)
    await handle.check("usable")
    # Set the options by script: Chromium's native drop-down is outside the page, and gets no CDP input.
    with contextlib.suppress(DialogOpen):
        result = await handle.run("select", names)
        if "missing" in result:
            raise no_option(handle, result["missing"], result["options"])
        if "ambiguous" in result:
            raise UsageError(
                f"{quoted(result['ambiguous'])} is ambiguous", hint=f"use a value: {listed(result['options'])}"
            )
        if "disabled" in result:
            raise NotYet(f"the option {quoted(result['disabled'])} is disabled", hint="choose another")

        async def read_back() -> None:
            held = await handle.run("value")
            if held and held["text"] != result["value"]:
                raise NotYet(f"the page changed {handle.what} to {quoted(held['text'][:200])}", hint=SNAPSHOT_HINT)

        return read_back
    return None
