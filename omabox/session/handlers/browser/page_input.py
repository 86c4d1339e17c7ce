"""Clicking, typing and choosing in a page."""

from omabox.actions.browser import (
    LOAD_DEADLINE,
    BrowserCheck,
    BrowserClick,
    BrowserDrag,
    BrowserFill,
    BrowserHover,
    BrowserPress,
    BrowserScroll,
    BrowserSelect,
    BrowserSelectText,
    BrowserType,
    Outcome,
)
from omabox.elements.browser import (
    checks,
    choices,
    dragging,
    effects,
    fields,
    finding,
    following,
    handles,
    input,
    keyboard,
    keys,
)
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.following import ReadBack
from omabox.elements.browser.handles import Handle
from omabox.elements.targets import CHECKABLES, CHOOSERS, FIELDS, Query
from omabox.session.handlers.browser.page_action import act, acting_on_page
from omabox.session.handlers.registry import redacting_handler
from omabox.session.session import Session
from omabox.session.shown_secrets import guard_typed_text

SCREENFUL = 0.8


@redacting_handler
async def click(session: Session, action: BrowserClick) -> Outcome:
    modifiers = keys.modifier_bits(action.mods)
    count = 2 if action.double else 1
    return await act(
        session, action, lambda browser, handle: input.click(browser, handle, action.button, count, modifiers)
    )


@redacting_handler
async def hover(session: Session, action: BrowserHover) -> Outcome:
    async def perform(_: Browser, handle: Handle) -> None:
        await input.hover(handle)

    return await act(session, action, perform)


@redacting_handler
async def fill(session: Session, action: BrowserFill) -> Outcome:
    async def perform(browser: Browser, handle: Handle) -> ReadBack | None:
        await _redact_if_password(session, action, handle)
        return await fields.fill(browser, handle, action.text, secret=bool(action.secret))

    return await act(session, action, perform, FIELDS)


async def _redact_if_password(session: Session, action: BrowserFill | BrowserType, handle: Handle) -> None:
    held = await handle.run("value") or {}
    await guard_typed_text(session, action, is_password_field=bool(held.get("password")))


@redacting_handler
async def type_text(session: Session, action: BrowserType) -> Outcome:
    async def perform(browser: Browser, handle: Handle) -> None:
        await _redact_if_password(session, action, handle)
        await keyboard.type_text(browser, handle, action.text, secret=bool(action.secret))

    return await act(session, action, perform, FIELDS)


@redacting_handler
async def press(session: Session, action: BrowserPress) -> Outcome:
    events = [event for combo in action.keys for event in keys.for_combo(combo)]
    if action.has_target():
        return await act(session, action, lambda browser, handle: keyboard.press(browser, handle, events), FIELDS)
    async with acting_on_page(session, action) as page_action:

        async def attempt() -> None:
            await effects.watch(page_action.page, "keys")
            await input.send_keys(page_action.page, events)

        await page_action.retry(attempt)
        return await page_action.outcome(LOAD_DEADLINE)


@redacting_handler
async def select(session: Session, action: BrowserSelect) -> Outcome:
    async def perform(browser: Browser, handle: Handle) -> ReadBack | None:
        return await choices.select(browser, handle, action.options, action.timeout)

    return await act(session, action, perform, CHOOSERS | {"radiogroup", "tablist"})


@redacting_handler
async def check(session: Session, action: BrowserCheck) -> Outcome:
    return await act(
        session, action, lambda browser, handle: checks.check(browser, handle, on=not action.off), CHECKABLES
    )


@redacting_handler
async def select_text(session: Session, action: BrowserSelectText) -> Outcome:
    if not action.has_target():
        action.role = "page"

    async def perform(browser: Browser, handle: Handle) -> None:
        await fields.select_text(browser, handle, action.text, action.occurrence)

    return await act(session, action, perform, FIELDS)


@redacting_handler
async def drag(session: Session, action: BrowserDrag) -> Outcome:
    async with acting_on_page(session, action) as page_action:
        browser, page = page_action.browser, page_action.page

        async def attempt() -> tuple[Handle, Handle]:
            source = await page_action.find()
            # A role that only narrows the names applies to both.
            onto = Query(action.onto, action.role if action.target else None)
            destination = await finding.find(page, browser.refs, onto)
            await dragging.drag(source, destination, action.side)
            return source, destination

        source, destination = await page_action.retry(attempt)
        await following.settle(browser, page, LOAD_DEADLINE)
        had_effect = await page_action.within_time(dragging.had_effect(browser, source, destination, action.side))
        outcome = await page_action.report()
        outcome.no_effect = not (had_effect or outcome.lines() or page.activity.has_requests)
        return outcome


@redacting_handler
async def scroll(session: Session, action: BrowserScroll) -> Outcome:
    across, down = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}[action.direction]
    async with acting_on_page(session, action) as page_action:
        page = page_action.page

        async def attempt() -> None:
            view = (await page.call("Page.getLayoutMetrics"))["cssLayoutViewport"]
            handle = await page_action.find() if action.has_target() else None
            if handle:
                spot = await handle.spot(enabled=False)
            else:
                spot = await handles.run_in(page, page.frames[page.target], "scrollingSpot", bool(across))
            side = min(view["clientWidth"], spot["width"]) if across else min(view["clientHeight"], spot["height"])
            distance = action.pixels or SCREENFUL * side
            # The scroll event of bringing the target into view comes with the next frame.
            if handle:
                await input.next_frames(page)
            await effects.watch(page, "wheel", handle)
            await input.wheel(page, spot, across * distance, down * distance)

        await page_action.retry(attempt)
        return await page_action.outcome(LOAD_DEADLINE)
