"""Reading a page, waiting for it, and running scripts in it."""

import asyncio
import base64
import contextlib
import io
import json
from typing import Any

from PIL import Image

from omabox.actions.browser import (
    LOAD_DEADLINE,
    BrowserConsole,
    BrowserEval,
    BrowserRequests,
    BrowserShot,
    BrowserSnapshot,
    BrowserText,
    BrowserWait,
    ConsoleMessage,
    Dialog,
    Evaluated,
    Outcome,
    PageText,
    Request,
)
from omabox.actions.elements import Element, Snapshot, quoted
from omabox.actions.screen import Picture, View
from omabox.actions.values import Region
from omabox.compositor.patterns import searcher
from omabox.elements import excerpts, targets, tree
from omabox.elements.browser import handles, pdf, reading
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.finding import PageSearch
from omabox.elements.browser.page import DialogOpen, Page, describe_exception
from omabox.elements.browser.shown_text import content_of, shown_text
from omabox.elements.retries import NotYet
from omabox.elements.targets import Query
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.browser.page_action import acting_on_page
from omabox.session.handlers.registry import handler, redacting_handler
from omabox.session.session import Session

MAX_TEXT_LENGTH = 100_000
MAX_VALUE_SIZE = 16 * 1024 * 1024
MAX_SHOT_SIDE = 16384
AS_JSON = """async function (...given) {
  const value = await (typeof this === "function" ? this(...given) : this)
  const plain = (_, each) => typeof each === "bigint" ? `${each}`
    : each instanceof Node ? each.outerHTML ?? each.textContent
    : each instanceof Map ? Object.fromEntries(each)
    : each instanceof Set || each instanceof NodeList ? [...each] : each
  return JSON.stringify(value, plain) ?? "null"
}"""


@redacting_handler
async def snapshot(session: Session, action: BrowserSnapshot) -> Snapshot:
    async with acting_on_page(session, action) as page_action:
        page, refs = page_action.page, page_action.browser.refs

        async def attempt() -> Snapshot:
            search = await PageSearch.of(page, refs)
            roots = whole = search.roots
            since = page.last_tree if action.changed else None
            if action.within:
                root = await search.one(Query(action.within, action.role, preferred_roles=tree.LANDMARKS))
                roots = [root]
                if since:
                    since = [node for node in tree.walk(since) if node.key == root.key]
            page.last_tree = whole
            if action.find:
                roots = excerpts.around_text(roots, action.find)
                since = since and excerpts.around_text(since, action.find)
            taken = tree.snapshot(roots, refs, interactive=action.interactive, limit=action.limit, since=since)
            return excerpts.with_note_if_empty(taken, action.find) if action.find and not action.changed else taken

        with contextlib.suppress(DialogOpen):
            taken, dialog = await asyncio.gather(page_action.retry(attempt), page_action.prompts.current(page))
            if pdf.holders(page):
                taken.text += "\n(a PDF is on show; read it with `omabox browser text`)"
            return _with_dialog(dialog, taken) if dialog else taken
        return _with_dialog(page.dialog or Dialog("", ""), Snapshot("", []))


def _with_dialog(dialog: Dialog, taken: Snapshot) -> Snapshot:
    element = Element(0, "dialog", dialog.message, states=(dialog.kind,))
    return Snapshot(f"{element}\n({dialog.hint})\n{taken.text}".rstrip(), [element, *taken.elements], taken.truncated)


@redacting_handler
async def text(session: Session, action: BrowserText) -> PageText:
    async with acting_on_page(session, action) as page_action:

        async def attempt() -> str:
            if not action.has_target():
                return await shown_text(page_action.page)
            content = await content_of(await page_action.find())
            if content.is_partial:
                session.notices.append("the editor draws only the lines near its view; scroll it for the others")
            return content.text

        shown = await page_action.retry(attempt)
        return PageText(shown[:MAX_TEXT_LENGTH], len(shown) > MAX_TEXT_LENGTH)


def _result_or_raise(reply: Params) -> Params:
    if details := reply.get("exceptionDetails"):
        first, _, rest = describe_exception(details)[:2000].partition("\n")
        raise OmaboxError(f"the script threw {quoted(first)}", hint="", detail=rest)
    return dict(reply["result"])


async def _evaluate(page: Page, script: str, handle: handles.Handle | None = None) -> Any:
    session = handle.frame.session if handle else page.session
    arguments = []
    common: Params = {"objectGroup": handles.GROUP, "userGesture": True, "awaitPromise": True}
    if handle:
        # Resolve it in the page's main world, so that the script can see the page's variables.
        found = await page.call("DOM.resolveNode", session, backendNodeId=handle.node_id, objectGroup=handles.GROUP)
        arguments = [{"objectId": found["object"]["objectId"]}]
        source = f"function () {{ return ({script}\n) }}"
        reply = await page.call("Runtime.callFunctionOn", session, functionDeclaration=source, **arguments[0], **common)
    else:
        reply = await page.call("Runtime.evaluate", expression=script, replMode=True, **common)
    result = _result_or_raise(reply)
    if "objectId" not in result:
        return result.get("value", result.get("unserializableValue"))
    reply = await page.call(
        "Runtime.callFunctionOn",
        session,
        objectId=result["objectId"],
        functionDeclaration=AS_JSON,
        arguments=arguments,
        **common,
    )
    encoded = _result_or_raise(reply)["value"]
    if len(encoded) > MAX_VALUE_SIZE:
        raise OmaboxError(f"the value is over the limit of {MAX_VALUE_SIZE >> 20} MiB", hint="return less")
    return json.loads(encoded, parse_int=lambda digits: int(digits) if len(digits) < 19 else float(digits))


@handler
async def evaluate(session: Session, action: BrowserEval) -> Evaluated:
    async with acting_on_page(session, action) as page_action:
        page_action.page.check_responsive()
        handle = await page_action.retry(page_action.find) if action.has_target() else None
        value = None
        try:
            with contextlib.suppress(DialogOpen):
                async with asyncio.timeout(action.timeout):
                    value = await _evaluate(page_action.page, action.script, handle)
        except TimeoutError:
            page_action.page.send("Runtime.terminateExecution")
            raise TimedOut(f"the script did not end in {action.timeout:g}s", hint="raise --timeout") from None
        return Evaluated(value, session.by_name.redactor.masked(await page_action.outcome(LOAD_DEADLINE)))


async def _draws(page: Page, wanted: str) -> bool:
    return " ".join(wanted.split()).casefold() in " ".join((await shown_text(page)).split()).casefold()


async def _has_element_named(page: Page, name: str) -> bool:
    found = targets.matches(await reading.read(page), name, None)
    return any(node.role != "page" and not node.unseen for node in found)


@redacting_handler
async def wait(session: Session, action: BrowserWait) -> Outcome:
    search = searcher(action.url or "")
    async with acting_on_page(session, action) as page_action:
        page = page_action.page
        still = "still " if action.gone else ""

        async def attempt() -> bool:
            """Return whether the text was found only as a name."""
            hint = "see `omabox browser snapshot`, or raise --timeout"
            if action.url and search(page.url) == action.gone:
                page.check_responsive()
                raise NotYet(f"the URL is {still}{page.url[:500]}", hint=hint)
            is_drawn = by_name = False
            if action.text:
                is_drawn = await _draws(page, action.text)
                by_name = not is_drawn and await _has_element_named(page, action.text)
            if action.text and (is_drawn or by_name) == action.gone:
                if action.text.isdecimal():
                    hint = "that is a text to wait for, and not a time; to let the page rest, use `omabox wait still`"
                raise NotYet(
                    f"the page {'still shows' if action.gone else 'does not show'} {quoted(action.text)}", hint=hint
                )
            if action.script:
                is_true = await _evaluate(page, action.script) not in (None, False, 0, "", "NaN")
                if is_true == action.gone:
                    raise NotYet(f"the script is {still}{'true' if action.gone else 'false'}", hint=hint)
            return by_name

        by_name = await page_action.retry(attempt, TimedOut)
        outcome = await page_action.report()
        outcome.by_name = by_name
        return outcome


@redacting_handler
async def shot(session: Session, action: BrowserShot) -> Picture:
    async with acting_on_page(session, action) as page_action:
        page = page_action.page
        await page_action.browser.show(page)

        async def attempt() -> bytes:
            spot = await (await page_action.find()).spot(enabled=False) if action.has_target() else None
            metrics, options = await page.call("Page.getLayoutMetrics"), {}
            area, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
            if spot:
                area = {"x": spot["left"] + view["pageX"], "y": spot["top"] + view["pageY"]}
                area |= {"width": spot["width"], "height": spot["height"]}
            if area["height"] > MAX_SHOT_SIDE and (spot or action.full):
                session.notices.append(f"the picture is cut at {MAX_SHOT_SIDE} pixels of the page")
            if spot or action.full:
                sides = {side: min(area[side], MAX_SHOT_SIDE) for side in ("width", "height")}
                options = {"clip": area | sides | {"scale": 1}, "captureBeyondViewport": True}
            taken = await page.call("Page.captureScreenshot", format=action.format, optimizeForSpeed=True, **options)
            return base64.b64decode(taken["data"])

        try:
            image = await page_action.retry(attempt)
        except OmaboxError as error:
            if (action.target or "").lower().endswith((".png", ".jpg", ".jpeg")):
                error.reword(error.problem, "to name the picture's file, use -o FILE", "")
            raise
        Image.MAX_IMAGE_PIXELS = None  # Only its header is read.
        size = Image.open(io.BytesIO(image)).size
        return Picture(View(0, None, Region(0, 0, *size), *size), action.format, image)


@redacting_handler
async def console(session: Session, action: BrowserConsole) -> list[ConsoleMessage]:
    kept = session.by_name.open_browser().page(action.tab).console
    messages = list(kept)
    if action.clear:
        kept.clear()
    return messages


@redacting_handler
async def requests(session: Session, action: BrowserRequests) -> list[Request]:
    made = session.by_name.open_browser().page(action.tab).requests.values()
    return [request for request in made if request.failed or not action.failed]
