"""Clicking, typing and choosing in a page."""

import os

from omabox.actions.browser import (
    LOAD_TIMEOUT,
    BrowserCheck,
    BrowserClick,
    BrowserDrag,
    BrowserFill,
    BrowserHover,
    BrowserPress,
    BrowserScroll,
    BrowserSelect,
    BrowserType,
    BrowserUpload,
    Outcome,
)
from omabox.elements.browser import forms, input, keys
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.handles import Handle
from omabox.elements.targets import CHECKABLES, CHOOSERS, FIELDS
from omabox.errors import OmaboxError
from omabox.session.handlers.browser.page_action import act, visiting
from omabox.session.handlers.registry import redacting_handler, treat_as_password
from omabox.session.handlers.transfers import place_in_box
from omabox.session.session import Session

SCREENFUL = 0.8


@redacting_handler
async def click(session: Session, action: BrowserClick) -> Outcome:
    modifiers, count = keys.modifier_bits(action.mods), 1 + action.double
    return await act(
        session, action, action.target, lambda browser, it: input.click(browser, it, action.button, count, modifiers)
    )


@redacting_handler
async def hover(session: Session, action: BrowserHover) -> Outcome:
    return await act(session, action, action.target, lambda _, it: input.hover(it))


@redacting_handler
async def fill(session: Session, action: BrowserFill) -> Outcome:
    async def into(browser: Browser, handle: Handle) -> None:
        await _mind_passwords(session, action, handle)
        await forms.fill(browser, handle, action.text, secret=bool(action.secret))

    return await act(session, action, action.target, into, FIELDS)


async def _mind_passwords(session: Session, action: BrowserFill | BrowserType, handle: Handle) -> None:
    if (await handle.run("value") or {}).get("password"):
        treat_as_password(session, action)


async def _strike(session: Session, action: BrowserType | BrowserPress, events: list[Params]) -> Outcome:
    async def into(_: Browser, handle: Handle) -> None:
        if isinstance(action, BrowserType):
            await _mind_passwords(session, action, handle)
        await forms.focus(handle, at_end=isinstance(action, BrowserType))
        await input.strike(handle.page, events)

    if action.target:
        return await act(session, action, action.target, into, FIELDS)
    async with visiting(session, action) as visit:
        await visit.patiently(lambda: input.strike(visit.page, events))
        return await visit.outcome(LOAD_TIMEOUT)


@redacting_handler
async def type_text(session: Session, action: BrowserType) -> Outcome:
    return await _strike(session, action, keys.for_text(action.text))


@redacting_handler
async def press(session: Session, action: BrowserPress) -> Outcome:
    return await _strike(session, action, [event for combo in action.keys for event in keys.for_combo(combo)])


@redacting_handler
async def select(session: Session, action: BrowserSelect) -> Outcome:
    return await act(
        session,
        action,
        action.target,
        lambda browser, it: forms.select(browser, it, action.options, action.timeout),
        CHOOSERS,
    )


@redacting_handler
async def check(session: Session, action: BrowserCheck) -> Outcome:
    return await act(
        session, action, action.target, lambda browser, it: forms.check(browser, it, on=not action.off), CHECKABLES
    )


@redacting_handler
async def upload(session: Session, action: BrowserUpload) -> Outcome:
    files = [os.fsdecode(place_in_box(file)) for file in action.files]
    for given, file in zip(action.files, files, strict=True):
        if not (os.path.isfile(file) and os.access(file, os.R_OK)):
            raise OmaboxError(f"there is no file {given!r}", hint="check the path")
    return await act(session, action, action.target, lambda browser, it: forms.upload(browser, it, files), {"button"})


@redacting_handler
async def drag(session: Session, action: BrowserDrag) -> Outcome:
    async with visiting(session, action, action.target) as visit:

        async def attempt() -> None:
            await input.drag(await visit.find(action.target), await visit.find(action.onto))

        await visit.patiently(attempt)
        return await visit.outcome(LOAD_TIMEOUT)


@redacting_handler
async def scroll(session: Session, action: BrowserScroll) -> Outcome:
    async with visiting(session, action, action.target) as visit:

        async def attempt() -> None:
            view = (await visit.page.call("Page.getLayoutMetrics"))["cssLayoutViewport"]
            width, height = view["clientWidth"], view["clientHeight"]
            spot = {"x": width / 2, "y": height / 2}
            if action.target:
                spot = await (await visit.find(action.target)).spot(enabled=False)
                width, height = min(width, spot["width"]), min(height, spot["height"])
            across, down = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[action.direction]
            distance = action.pixels or SCREENFUL * (width if across else height)
            await input.wheel(visit.page, spot, across * distance, down * distance)

        await visit.patiently(attempt)
        return await visit.outcome(LOAD_TIMEOUT)
