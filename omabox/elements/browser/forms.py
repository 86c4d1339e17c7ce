"""Filling fields, choosing options, ticking boxes and uploading files. Each result is verified afterwards."""

import contextlib

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import input, keys, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.following import GRACE, unless_interrupted
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import DialogOpen, Place
from omabox.elements.targets import NotYet, retry
from omabox.elements.tree import walk
from omabox.errors import OmaboxError, UsageError

MAX_OPTIONS_LISTED = 50
EXPECTED_FORMATS = {
    "date": "2030-12-31",
    "time": "23:59",
    "datetime-local": "2030-12-31T23:59",
    "month": "2030-12",
    "week": "2030-W52",
    "color": "#ff8800",
    "range": "a number on its scale",
    "number": "a number",
}


async def fill(browser: Browser, handle: Handle, text: str, *, secret: bool) -> None:
    await handle.spot()
    begun = await handle.run("beginFill", text)
    if begun.get("problem") == "not a field":
        hint = (
            "use `omabox browser click TARGET`, `omabox browser select TARGET OPTION` or `omabox browser check TARGET`"
        )
        raise OmaboxError(f"{handle.what} takes no text", hint=hint)
    if "problem" in begun:
        raise handle.obstacle(begun)
    if kind := begun.get("refused"):
        raise OmaboxError(
            f"{handle.what} is a {kind} field, and would not take that", hint=f"write {EXPECTED_FORMATS[kind]}"
        )
    if begun.get("done"):
        return
    if text:
        await input.insert(handle.page, text)
    else:
        await input.send_keys(handle.page, keys.for_combo("Delete"))
    held = await unless_interrupted(browser, handle.page, handle.run("value"))
    if isinstance(held, dict) and not targets.field_accepted(text, held["text"]):
        shown = "something else" if secret else quoted(held["text"][:200])
        raise OmaboxError(
            f"{handle.what} holds {shown} after the text was put in",
            hint="it may limit or filter what it takes; `omabox browser type TARGET TEXT` sends single keys",
        )


async def focus(handle: Handle, *, at_end: bool = False) -> None:
    await handle.spot()
    if not await handle.run("focus", at_end):
        raise NotYet(f"{handle.what} does not take the focus", hint="name a field or a button")


def _listed(options: list[str]) -> str:
    more = f", and {len(options) - MAX_OPTIONS_LISTED} more" if len(options) > MAX_OPTIONS_LISTED else ""
    return ", ".join(quoted(option[:100]) for option in options[:MAX_OPTIONS_LISTED]) + more


def _no_option(handle: Handle, name: str, options: list[str]) -> NotYet:
    hint = f"choose from {_listed(options)}" if options else "it shows none"
    return NotYet(f"{handle.what} has no option {quoted(name)}", hint=hint)


async def select(browser: Browser, handle: Handle, options: list[str], timeout: float) -> None:
    facts = await handle.run("facts")
    if facts["tag"] != "select":
        for option in options:
            await _select_by_clicks(browser, handle, option, timeout)
        return
    if len(options) > 1 and not facts["multiple"]:
        raise UsageError(f"{handle.what} takes one option", hint="name only one")
    await handle.spot()
    # Set the options by script: Chromium's native drop-down is outside the page, and gets no CDP input.
    with contextlib.suppress(DialogOpen):
        result = await handle.run("select", options)
        if "missing" in result:
            raise _no_option(handle, result["missing"], result["options"])
        if "ambiguous" in result:
            raise UsageError(
                f"{quoted(result['ambiguous'])} is ambiguous", hint=f"use a value: {_listed(result['options'])}"
            )
        if "disabled" in result:
            raise NotYet(f"the option {quoted(result['disabled'])} is disabled", hint="choose another")


async def _select_by_clicks(browser: Browser, handle: Handle, name: str, timeout: float) -> None:
    page = handle.page
    before = list(walk(await reading.read(page)))
    own = next((node for node in before if isinstance(node.key, Place) and node.key.node == handle.node_id), None)
    is_open = own is not None and ("expanded" in own.states or own.role == "listbox")
    # An option is either a descendant of the control, or appears after the click.
    others = {node.key for node in before} - {node.key for node in walk([own] if own else [])}
    if not is_open:
        await input.click(browser, handle)

    async def choose() -> None:
        nodes = []
        for node in walk(await reading.read(page)):
            may_be_option = node is not own and (node.key not in others or (is_open and node.role == "option"))
            if may_be_option and node.name and isinstance(node.key, Place) and node.key.node != handle.node_id:
                nodes.append(node)
        options = [node for node in nodes if node.interactive] or nodes
        if not any(targets.normalize_name(option.name) == targets.normalize_name(name) for option in options):
            raise _no_option(handle, name, [option.name for option in options])
        for option in options:
            option.children = []
        node = targets.pick(options, browser.refs, name, None, {"option"})
        if not isinstance(node.key, Place) or not (frame := page.frame_of(node.key)):
            raise _no_option(handle, name, [])
        await input.click(browser, await Handle.of(page, frame, node.key.node, targets.describe(node)))

    try:
        await retry(choose, timeout)
    except OmaboxError:
        if not is_open and not page.dialog:
            await input.send_keys(page, keys.for_combo("Escape"))
        raise


async def check(browser: Browser, handle: Handle, *, on: bool) -> None:
    facts = await handle.run("facts")
    if not facts["connected"]:
        raise handle.obstacle({"problem": "gone"})
    if facts["checked"] is None:
        raise OmaboxError(
            f"{handle.what} is not a check box, a switch or a radio button", hint="use `omabox browser click TARGET`"
        )
    if facts["checked"] == on:
        return
    if facts["type"] == "radio" and not on:
        raise OmaboxError(f"{handle.what} cannot be turned off", hint="check another of its group")
    await input.click(browser, handle)

    async def changed() -> None:
        now = await unless_interrupted(browser, handle.page, handle.run("facts"))
        if isinstance(now, dict) and now["connected"] and now["checked"] != on:
            raise NotYet(
                f"{handle.what} was clicked, but is still {'off' if on else 'on'}", hint="see `omabox browser snapshot`"
            )

    await retry(changed, GRACE)


async def upload(browser: Browser, handle: Handle, files: list[str]) -> None:
    page = handle.page
    facts = await handle.run("facts")
    if facts["type"] != "file":
        handle = await _chooser_field(browser, handle)
        facts = await handle.run("facts")
    else:
        await handle.spot()
    if len(files) > 1 and not facts["multiple"]:
        raise UsageError(f"{handle.what} takes one file", hint="name only one")
    field = (await handle.invoke("control", by_value=False))["objectId"]
    with contextlib.suppress(DialogOpen):
        await page.call("DOM.setFileInputFiles", handle.frame.session, files=files, objectId=field)


async def _chooser_field(browser: Browser, handle: Handle) -> Handle:
    """Click the element, intercept the file chooser that it opens, and return the file field behind that."""
    page, session = handle.page, handle.frame.session
    await page.call("Page.setInterceptFileChooserDialog", session, enabled=True)
    try:
        page.unreported.chooser = None
        await input.click(browser, handle)
        await browser.until(lambda: page.unreported.chooser, GRACE)
    finally:
        page.send("Page.setInterceptFileChooserDialog", session, enabled=False)
    chooser, page.unreported.chooser = page.unreported.chooser, None
    with contextlib.suppress(Refusal):
        if chooser and chooser[1] and (frame := page.frames.get(chooser[0])):
            return await Handle.of(page, frame, chooser[1], handle.what)
    raise OmaboxError(f"{handle.what} was clicked, and asked for no file", hint="name the page's file field or button")
