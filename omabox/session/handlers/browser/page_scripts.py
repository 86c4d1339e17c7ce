"""Running the caller's scripts in a page."""

import asyncio
import contextlib
import json
from typing import Any

from omabox.actions.browser import (
    LOAD_DEADLINE,
    BrowserEval,
    Evaluated,
)
from omabox.actions.elements import quoted
from omabox.elements.browser import handles
from omabox.elements.browser.cdp import Params
from omabox.elements.browser.page import DialogOpen, Page
from omabox.elements.browser.records import describe_exception
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.browser.page_action import acting_on_page
from omabox.session.handlers.registry import handler
from omabox.session.session import Session

MAX_VALUE_SIZE = 16 * 1024 * 1024
AS_JSON = """async function (...given) {
  const value = await (typeof this === "function" ? this(...given) : this)
  const plain = (_, each) => typeof each === "bigint" ? `${each}`
    : each instanceof Node ? each.outerHTML ?? each.textContent
    : each instanceof Map ? Object.fromEntries(each)
    : each instanceof Set || each instanceof NodeList ? [...each] : each
  return JSON.stringify(value, plain) ?? "null"
}"""


def _result_or_raise(reply: Params) -> Params:
    if details := reply.get("exceptionDetails"):
        first, _, rest = describe_exception(details)[:2000].partition("\n")
        raise OmaboxError(f"the script threw {quoted(first)}", hint="", detail=rest)
    return dict(reply["result"])


async def run_script(page: Page, script: str, handle: handles.Handle | None = None) -> Any:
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
                    value = await run_script(page_action.page, action.script, handle)
        except TimeoutError:
            page_action.page.send("Runtime.terminateExecution")
            raise TimedOut(f"the script did not end in {action.timeout:g}s", hint="raise --timeout") from None
        return Evaluated(value, session.by_name.redactor.masked(await page_action.outcome(LOAD_DEADLINE)))
