"""Sending keys to an element, and checking that they arrived."""

from omabox.elements import targets
from omabox.elements.browser import effects, input, keys
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.following import next_task, unless_interrupted
from omabox.elements.browser.handles import Handle, describe_element
from omabox.errors import OmaboxError


async def press(browser: Browser, handle: Handle, events: list[Params]) -> None:
    await handle.check("focus", "keys")
    await effects.watch(handle.page, "keys", handle)
    await input.send_keys(handle.page, events)
    await check_arrival(browser, handle)


async def type_text(browser: Browser, handle: Handle, text: str, *, secret: bool) -> None:
    room = (await handle.check("focus", "text"))["room"]
    if not text:
        return
    await effects.watch(handle.page, "keys", handle)
    if room is not None and room < len(text):
        # The page needs time to move the focus on to the next field.
        for character in text:
            await input.send_keys(handle.page, keys.for_text(character))
            await unless_interrupted(browser, handle.page, next_task(handle.page))
    else:
        await input.send_keys(handle.page, keys.for_text(text))
    held = await check_arrival(browser, handle)
    if held is not None and text.isprintable() and text.strip() and not targets.field_accepted(text, held):
        shown = targets.describe_held(held, secret=secret)
        raise OmaboxError(
            f"{handle.what} holds {shown} after the keys were typed", hint="it limits or filters what it takes"
        )


async def check_arrival(browser: Browser, handle: Handle) -> str | None:
    """Raise unless the keys reached the element. Return what the fields that took them hold, if that can be told."""
    verdict = await unless_interrupted(browser, handle.page, handle.run("keysVerdict"))
    if not isinstance(verdict, dict):
        return None
    if verdict["stray"]:
        raise OmaboxError(
            f"the page moved the focus from {handle.what} to {describe_element(verdict['stray'])}, "
            f"so {'the rest of the keys were' if verdict['arrived'] else 'the keys were'} held back",
            hint="see `omabox browser snapshot`",
        )
    if not verdict["arrived"]:
        raise OmaboxError(f"the keys did not reach {handle.what}", hint="look with `omabox shot`")
    text: str | None = verdict["text"]
    return text
