"""Turning check boxes, switches and radio buttons on or off, from whatever state they are in."""

from omabox.elements import targets
from omabox.elements.browser import input, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.following import GRACE, ReadBack, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.retries import NotYet, comes_true
from omabox.elements.targets import CHECKABLES
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError

CHOSEN_STATES = {"selected", "checked", "pressed"}


async def check(browser: Browser, handle: Handle, *, on: bool) -> ReadBack | None:
    facts = await handle.run("facts")
    if not facts["connected"]:
        raise handle.obstacle({"problem": "gone"})
    if facts["checked"] is None:
        raise OmaboxError(
            f"{handle.what} is not a check box, a switch or a radio button", hint="use `omabox browser click TARGET`"
        )
    if facts["checked"] == on:
        return None
    if facts["isRadio"] and not on:
        raise OmaboxError(f"{handle.what} cannot be turned off", hint="check another of its group")
    box = await handle.related("checkBox")

    async def state() -> object:
        now = await handle.run("facts")
        return now["checked"] if now["connected"] else await _state_of_successor(handle, on)

    async def toggle(before: object) -> object:
        async def has_changed() -> bool:
            return await unless_interrupted(browser, handle.page, state()) != before

        await input.click(browser, box)
        await comes_true(has_changed, GRACE)
        return await unless_interrupted(browser, handle.page, state())

    # A box with three states may have to pass through the third.
    first = facts["checked"]
    second = await toggle(first)
    if second not in (on, first, None):
        await toggle(second)

    async def read_back() -> None:
        if (now := await state()) != on:
            opposite = "off" if on else "on"
            word = "mixed" if now == "mixed" else opposite
            raise NotYet(f"{handle.what} was clicked, but is still {word}", hint="see `omabox browser snapshot`")

    return read_back


async def _state_of_successor(handle: Handle, default: bool) -> object:
    """Return the state of the one control that has taken a removed one's place, or else `default`."""
    alike = [node for node in walk(await reading.read(handle.page)) if targets.describe(node) == handle.what]
    if len(alike) != 1 or alike[0].role not in CHECKABLES:
        return default
    return "mixed" if "mixed" in alike[0].states else is_chosen(alike[0])


def is_chosen(node: Node) -> bool:
    return not CHOSEN_STATES.isdisjoint(node.states)
