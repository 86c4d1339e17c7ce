"""Reading a page, waiting for it, and running scripts in it."""

import asyncio
import base64
import contextlib
import io
import json
from typing import Any

from PIL import Image

from omabox.actions.browser import (
    LOAD_TIMEOUT,
    BrowserConsole,
    BrowserEval,
    BrowserRequests,
    BrowserShot,
    BrowserSnapshot,
    BrowserText,
    BrowserWait,
    ConsoleMessage,
    Evaluated,
    Outcome,
    PageText,
    Request,
)
from omabox.actions.elements import Element, Snapshot, quoted
from omabox.actions.screen import Picture, View
from omabox.actions.values import Region
from omabox.compositor.patterns import searcher
from omabox.elements import targets, tree
from omabox.elements.browser import documents, following, handles, reading
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.page import DialogOpen, Page, describe_exception
from omabox.elements.targets import NotYet
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.session.handlers.browser.page_action import PageAction, visiting
from omabox.session.handlers.registry import handler, redacting_handler
from omabox.session.session import Session

LONGEST_TEXT = 100_000
LARGEST_VALUE = 16 * 1024 * 1024
TALLEST_SHOT = 16384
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
    async with visiting(session, action, action.within) as visit:
        page, refs = visit.page, visit.browser.refs

        async def attempt() -> Snapshot:
            roots = whole = await reading.read(page)
            since = page.last_tree if action.changed else None
            if action.within:
                roots = [root := targets.subtree(whole, refs, action.within, action.role)]
                since = since and [node for node in tree.walk(since) if node.key == root.key]
            page.last_tree = whole
            return tree.snapshot(roots, refs, interactive=action.interactive, limit=action.limit, since=since)

        with contextlib.suppress(DialogOpen):
            return await visit.patiently(attempt)
        dialog = page.dialog
        element = Element(0, "dialog", dialog.message, states=(dialog.kind,)) if dialog else Element(0, "dialog", "")
        return Snapshot(f"{element}\n(answer it with `omabox browser dialog accept` or `dismiss`)", [element])


@redacting_handler
async def text(session: Session, action: BrowserText) -> PageText:
    async with visiting(session, action, action.target) as visit:

        async def attempt() -> str:
            handle = await visit.find(action.target) if action.target else None
            whole = await documents.capture(visit.page, documents.TEXT_STYLES)
            if not handle:
                return whole.text()
            if (await handle.run("facts"))["tag"] in ("input", "textarea", "select") and (
                held := await handle.run("value")
            ):
                if held["password"]:
                    raise OmaboxError(f"{handle.what} holds a password", hint="a snapshot says whether it is filled")
                return str(held["text"])
            for document in whole.everywhere():
                if document.frame is handle.frame and handle.node_id in document.index_of:
                    return document.text(document.index_of[handle.node_id])
            raise handle.obstacle({"problem": "gone"})

        shown = await visit.patiently(attempt)
        return PageText(shown[:LONGEST_TEXT], len(shown) > LONGEST_TEXT)


def _checked(reply: Params) -> Params:
    if details := reply.get("exceptionDetails"):
        first, _, rest = describe_exception(details)[:2000].partition("\n")
        raise OmaboxError(f"the script threw {quoted(first)}", hint="correct it", detail=rest)
    return dict(reply["result"])


async def _evaluate(page: Page, script: str, handle: handles.Handle | None = None) -> Any:
    session, arguments = handle.frame.session if handle else page.session, []
    common: Params = {"objectGroup": handles.GROUP, "userGesture": True, "awaitPromise": True}
    if handle:
        # In the page's own world, where its scripts' variables are.
        found = await page.call("DOM.resolveNode", session, backendNodeId=handle.node_id, objectGroup=handles.GROUP)
        arguments = [{"objectId": found["object"]["objectId"]}]
        source = f"function () {{ return ({script}\n) }}"
        reply = await page.call("Runtime.callFunctionOn", session, functionDeclaration=source, **arguments[0], **common)
    else:
        reply = await page.call("Runtime.evaluate", expression=script, replMode=True, **common)
    if "objectId" not in (result := _checked(reply)):
        return result.get("value", result.get("unserializableValue"))
    reply = await page.call(
        "Runtime.callFunctionOn",
        session,
        objectId=result["objectId"],
        functionDeclaration=AS_JSON,
        arguments=arguments,
        **common,
    )
    if len(encoded := _checked(reply)["value"]) > LARGEST_VALUE:
        raise OmaboxError(f"the value is over the limit of {LARGEST_VALUE >> 20} MiB", hint="return less")
    return json.loads(encoded, parse_int=lambda digits: int(digits) if len(digits) < 19 else float(digits))


@handler
async def evaluate(session: Session, action: BrowserEval) -> Evaluated:
    async with visiting(session, action, target := action.target) as visit:
        visit.page.check_answers()
        handle = await visit.patiently(lambda: visit.find(target)) if target else None
        value = None
        try:
            with contextlib.suppress(DialogOpen):
                async with asyncio.timeout(action.timeout):
                    value = await _evaluate(visit.page, action.script, handle)
        except TimeoutError:
            visit.page.send("Runtime.terminateExecution")
            raise TimedOut(f"the script did not end in {action.timeout:g}s", hint="raise --timeout") from None
        return Evaluated(value, session.by_name.redactor.masked(await visit.outcome(LOAD_TIMEOUT)))


async def _shows(visit: PageAction, wanted: str) -> bool:
    shown = (await documents.capture(visit.page, documents.TEXT_STYLES)).text()
    if " ".join(wanted.split()).casefold() in " ".join(shown.split()).casefold():
        return True
    return any(node.role != "page" for node in targets.matches(await reading.read(visit.page), wanted, None))


@redacting_handler
async def wait(session: Session, action: BrowserWait) -> Outcome:
    if not (action.text or action.url or action.script):
        raise UsageError("there is nothing to wait for", hint="give a text, --url or --js")
    search = searcher(action.url or "")
    async with visiting(session, action) as visit:
        page, still = visit.page, "still " * action.gone

        async def attempt() -> None:
            hint = "see `omabox browser snapshot`, or raise --timeout"
            if action.url and search(page.url) == action.gone:
                page.check_answers()
                raise NotYet(f"the URL is {still}{page.url[:500]}", hint=hint)
            if action.text and await _shows(visit, action.text) == action.gone:
                raise NotYet(
                    f"the page {'still shows' if action.gone else 'does not show'} {quoted(action.text)}", hint=hint
                )
            if (
                action.script
                and (await _evaluate(page, action.script) not in (None, False, 0, "", "NaN")) == action.gone
            ):
                raise NotYet(f"the script is {still}{'true' if action.gone else 'false'}", hint=hint)

        await visit.patiently(attempt, TimedOut)
        return await following.report(visit.browser, page)


@redacting_handler
async def shot(session: Session, action: BrowserShot) -> Picture:
    async with visiting(session, action, action.target) as visit:
        await visit.browser.show(page := visit.page)

        async def attempt() -> bytes:
            spot = await (await visit.find(action.target)).spot(enabled=False) if action.target else None
            metrics, options = await page.call("Page.getLayoutMetrics"), {}
            area, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
            if spot:
                area = {"x": spot["left"] + view["pageX"], "y": spot["top"] + view["pageY"]}
                area |= {"width": spot["width"], "height": spot["height"]}
            if area["height"] > TALLEST_SHOT and (spot or action.full):
                session.notices.append(f"the picture is cut at {TALLEST_SHOT} pixels of the page")
            if spot or action.full:
                sides = {side: min(area[side], TALLEST_SHOT) for side in ("width", "height")}
                options = {"clip": area | sides | {"scale": 1}, "captureBeyondViewport": True}
            taken = await page.call("Page.captureScreenshot", format=action.format, optimizeForSpeed=True, **options)
            return base64.b64decode(taken["data"])

        image = await visit.patiently(attempt)
        Image.MAX_IMAGE_PIXELS = None  # Only its header is read.
        size = Image.open(io.BytesIO(image)).size
        return Picture(View(0, None, Region(0, 0, *size), *size), action.format, image)


@redacting_handler
async def console(session: Session, action: BrowserConsole) -> list[ConsoleMessage]:
    messages = list(kept := session.by_name.open_browser().page(action.tab).console)
    if action.clear:
        kept.clear()
    return messages


@redacting_handler
async def requests(session: Session, action: BrowserRequests) -> list[Request]:
    made = session.by_name.open_browser().page(action.tab).requests.values()
    return [request for request in made if request.failed or not action.failed]
