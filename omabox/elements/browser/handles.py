"""An element of the live page: calling our scripts on it, and finding the point at which to click it."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import documents
from omabox.elements.browser.cdp import Params, Refusal
from omabox.elements.browser.page import Frame, Page
from omabox.elements.browser.records import describe_exception
from omabox.elements.retries import NotYet
from omabox.errors import OmaboxError

SOURCES = "\n".join(file.read_text() for file in sorted(Path(__file__).with_name("scripts").glob("*.js")))
LIBRARY = f"""(() => {{
const verbs = {{}}
{SOURCES}
globalThis.omaboxCall = (node, verb, args) => verbs[verb](targetOf(node), ...args)
}})()"""
CALL = "function (verb, ...args) { return omaboxCall(this instanceof Node ? this : document, verb, args) }"
STOP_WATCHING = "omaboxCall(document, 'stopWatching', [])"
GROUP = "omabox"


async def world_of(page: Page, frame: Frame) -> int:
    """Return the id of the frame's isolated world, with our scripts loaded in it."""
    if frame.world is None:
        made = await page.call("Page.createIsolatedWorld", frame.session, frameId=frame.id, worldName=GROUP)
        frame.world = made["executionContextId"]
        page.send("Runtime.evaluate", frame.session, expression=LIBRARY, contextId=frame.world)
    return frame.world


async def _invoke(page: Page, frame: Frame, what: str, on: Params, arguments: tuple[object, ...]) -> Params:
    given = [{"objectId": each.object_id} if isinstance(each, Handle) else {"value": each} for each in arguments]
    reply = await page.call(
        "Runtime.callFunctionOn", frame.session, functionDeclaration=CALL, arguments=given, awaitPromise=True, **on
    )
    if details := reply.get("exceptionDetails"):
        logging.warning("%s failed in a page: %s", arguments[0], describe_exception(details))
        raise Refusal(f"{what} cannot be used by name", hint="use `omabox shot` and `omabox click X Y`")
    return dict(reply["result"])


async def run_in(page: Page, frame: Frame, verb: str, *arguments: object) -> Any:
    """Call a function of our scripts on a frame's document, and return its value."""
    on = {"executionContextId": await world_of(page, frame), "returnByValue": True}
    return (await _invoke(page, frame, "the page", on, (verb, *arguments))).get("value")


@dataclass(frozen=True)
class Handle:
    page: Page
    frame: Frame
    node_id: int
    object_id: str
    # How error messages name the element.
    what: str = "the frame"
    ref: str | None = None
    # Where to aim within the element, if the target is its ::before or ::after.
    part: Params | None = None

    @classmethod
    async def of(
        cls, page: Page, frame: Frame, node_id: int, what: str = "the frame", ref: str | None = None
    ) -> "Handle":
        world = await world_of(page, frame)
        found = await page.call(
            "DOM.resolveNode", frame.session, backendNodeId=node_id, executionContextId=world, objectGroup=GROUP
        )
        return cls(page, frame, node_id, found["object"]["objectId"], what, ref)

    async def run(self, verb: str, *arguments: object, precedes_input: bool = False) -> Any:
        """Call a function of our scripts on the element, and return its value.

        With `precedes_input`, the call counts as a user's gesture. Our input comes so fast that a page's request for a
        file picker could otherwise reach the browser before the news of that input, and be refused.
        """
        on = {"objectId": self.object_id, "returnByValue": True, "userGesture": precedes_input}
        return (await _invoke(self.page, self.frame, self.what, on, (verb, *arguments))).get("value")

    async def check(self, verb: str, *arguments: object) -> Params:
        """Call a function of our scripts that returns an object, and raise if that object names a problem."""
        result: Params = await self.run(verb, *arguments)
        if "problem" in result:
            raise self.obstacle(result)
        return result

    async def related(self, verb: str) -> "Handle":
        """Return a handle of the element that a function of our scripts returns."""
        found = await _invoke(self.page, self.frame, self.what, {"objectId": self.object_id}, (verb,))
        return Handle(self.page, self.frame, self.node_id, found["objectId"], self.what, self.ref, self.part)

    async def spot(self, *, scroll: bool = True, enabled: bool = True, press: bool = False) -> Params:
        """Return an uncovered point of the element and its bounding box, in pixels of the tab's viewport."""
        options = {"scroll": scroll, "enabled": enabled, "press": press, "part": self.part}
        found = await self._to_tab_coordinates(await self.run("aim", options, precedes_input=press))
        if "problem" in found and scroll and self.frame.parent:
            # The element may be in view within its frame, while the frame is out of view.
            found = await self._to_tab_coordinates(await self.run("aim", options | {"centre": True}))
        if "problem" in found:
            raise self.obstacle(found)
        return found

    async def _to_tab_coordinates(self, found: Params) -> Params:
        frame = self.frame
        while frame.parent and "problem" not in found:
            frame, holder = await documents.owner_of(self.page, frame)
            found = await (await Handle.of(self.page, frame, holder)).run("outward", found)
        return found

    def obstacle(self, found: Params) -> OmaboxError:
        problem = found["problem"]
        if problem == "gone" and self.ref:
            return targets.stale(self.ref)
        if problem == "covered":
            return NotYet(f"{self.what} is covered by {describe_element(found)}", hint="close or dismiss that first")
        hint = "`omabox browser snapshot` may show what the page wants first"
        if problem == "unfocused":
            holder = f", which is on {describe_element(found)}" if "tag" in found else ""
            return NotYet(f"{self.what} does not take the focus{holder}", hint=hint)
        return NotYet(f"{self.what} is {problem}", hint=hint)


def describe_element(found: Params) -> str:
    """Return an element's tag and text for an error, from what the scripts' `describe` returned."""
    tag = quoted(found["tag"][:60])
    return f"{tag} {quoted(found['text'][:100])}" if found["text"] else tag


def release(page: Page) -> None:
    """Undo what an action has left in the page. A page that waits on a dialog does so once that is answered."""
    for frame in page.frames.values():
        if frame.world is not None:
            page.send("Runtime.evaluate", frame.session, expression=STOP_WATCHING, contextId=frame.world)
    for session in {frame.session for frame in page.frames.values()}:
        page.send("Runtime.releaseObjectGroup", session, objectGroup=GROUP)
