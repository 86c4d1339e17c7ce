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
from omabox.session.handlers.browser.page_action import act, acting_on_page
from omabox.session.handlers.registry import redacting_handler, treat_as_password
from omabox.session.handlers.transfers import place_in_box
from omabox.session.session import Session

SCREENFUL = 0.8


@redacting_handler
async def click(session: Session, action: BrowserClick) -> Outcome:
    modifiers = keys.modifier_bits(action.mods)
    count = 2 if action.double else 1
    return await act(
        session,
        action,
        action.target,
        lambda browser, handle: input.click(browser, handle, action.button, count, modifiers),
    )


@redacting_handler
async def hover(session: Session, action: BrowserHover) -> Outcome:
    return await act(session, action, action.target, lambda _, handle: input.hover(handle))


@redacting_handler
async def fill(session: Session, action: BrowserFill) -> Outcome:
    async def perform(browser: Browser, handle: Handle) -> None:
        await _redact_if_password(session, action, handle)
        await forms.fill(browser, handle, action.text, secret=bool(action.secret))

    return await act(session, action, action.target, perform, FIELDS)


async def _redact_if_password(session: Session, action: BrowserFill | BrowserType, handle: Handle) -> None:
    if (await handle.run("value") or {}).get("password"):
        treat_as_password(session, action)


async def _send_keys(session: Session, action: BrowserType | BrowserPress, events: list[Params]) -> Outcome:
    async def perform(_: Browser, handle: Handle) -> None:
        if isinstance(action, BrowserType):
            await _redact_if_password(session, action, handle)
        await forms.focus(handle, at_end=isinstance(action, BrowserType))
        await input.send_keys(handle.page, events)

    if action.target:
        return await act(session, action, action.target, perform, FIELDS)
    async with acting_on_page(session, action) as page_action:
        await page_action.retry(lambda: input.send_keys(page_action.page, events))
        return await page_action.outcome(LOAD_TIMEOUT)


@redacting_handler
async def type_text(session: Session, action: BrowserType) -> Outcome:
    return await _send_keys(session, action, keys.for_text(action.text))


@redacting_handler
async def press(session: Session, action: BrowserPress) -> Outcome:
    return await _send_keys(session, action, [event for combo in action.keys for event in keys.for_combo(combo)])


@redacting_handler
async def select(session: Session, action: BrowserSelect) -> Outcome:
    return await act(
        session,
        action,
        action.target,
        lambda browser, handle: forms.select(browser, handle, action.options, action.timeout),
        CHOOSERS,
    )


@redacting_handler
async def check(session: Session, action: BrowserCheck) -> Outcome:
    return await act(
        session,
        action,
        action.target,
        lambda browser, handle: forms.check(browser, handle, on=not action.off),
        CHECKABLES,
    )


@redacting_handler
async def upload(session: Session, action: BrowserUpload) -> Outcome:
    files = [os.fsdecode(place_in_box(file)) for file in action.files]
    for given, file in zip(action.files, files, strict=True):
        if not (os.path.isfile(file) and os.access(file, os.R_OK)):
            raise OmaboxError(f"there is no file {given!r}", hint="check the path")
    return await act(
        session, action, action.target, lambda browser, handle: forms.upload(browser, handle, files), {"button"}
    )


@redacting_handler
async def drag(session: Session, action: BrowserDrag) -> Outcome:
    async with acting_on_page(session, action, action.target) as page_action:

        async def attempt() -> None:
            await input.drag(await page_action.find(action.target), await page_action.find(action.onto))

        await page_action.retry(attempt)
        return await page_action.outcome(LOAD_TIMEOUT)


@redacting_handler
async def scroll(session: Session, action: BrowserScroll) -> Outcome:
    async with acting_on_page(session, action, action.target) as page_action:

        async def attempt() -> None:
            view = (await page_action.page.call("Page.getLayoutMetrics"))["cssLayoutViewport"]
            width, height = view["clientWidth"], view["clientHeight"]
            spot = {"x": width / 2, "y": height / 2}
            if action.target:
                spot = await (await page_action.find(action.target)).spot(enabled=False)
                width, height = min(width, spot["width"]), min(height, spot["height"])
            across, down = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[action.direction]
            distance = action.pixels or SCREENFUL * (width if across else height)
            await input.wheel(page_action.page, spot, across * distance, down * distance)

        await page_action.retry(attempt)
        return await page_action.outcome(LOAD_TIMEOUT)
