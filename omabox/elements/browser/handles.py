"""From a target to an element of the live page, and to the point at which a click lands on it."""

import contextlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omabox.actions.elements import quoted
from omabox.elements import targets
from omabox.elements.browser import documents, reading
from omabox.elements.browser.cdp import Params, Refusal
from omabox.elements.browser.page import Frame, Page, Place, describe_exception
from omabox.elements.targets import NotYet
from omabox.elements.tree import REF, Node, Refs
from omabox.errors import OmaboxError

SCRIPT = Path(__file__).with_name("element.js").read_text().partition("\n")[2]
GROUP = "omabox"


async def world_of(page: Page, frame: Frame) -> int:
    if frame.world is None:
        made = await page.call("Page.createIsolatedWorld", frame.session, frameId=frame.id, worldName=GROUP)
        frame.world = made["executionContextId"]
    return frame.world


@dataclass(frozen=True)
class Handle:
    page: Page
    frame: Frame
    node_id: int
    object_id: str
    # For messages.
    what: str = "the frame"
    ref: str | None = None

    @classmethod
    async def of(
        cls, page: Page, frame: Frame, node_id: int, what: str = "the frame", ref: str | None = None
    ) -> "Handle":
        world = await world_of(page, frame)
        found = await page.call(
            "DOM.resolveNode", frame.session, backendNodeId=node_id, executionContextId=world, objectGroup=GROUP
        )
        return cls(page, frame, node_id, found["object"]["objectId"], what, ref)

    async def invoke(self, verb: str, *arguments: object, by_value: bool = True) -> Params:
        reply = await self.page.call(
            "Runtime.callFunctionOn",
            self.frame.session,
            objectId=self.object_id,
            functionDeclaration=SCRIPT,
            arguments=[{"value": each} for each in (verb, *arguments)],
            returnByValue=by_value,
        )
        if details := reply.get("exceptionDetails"):
            raise Refusal(f"{self.what} could not be examined: {describe_exception(details)}", hint="try again")
        return dict(reply["result"])

    async def run(self, verb: str, *arguments: object) -> Any:
        """One of the functions of element.js."""
        return (await self.invoke(verb, *arguments)).get("value")

    async def spot(self, *, scroll: bool = True, enabled: bool = True, press: bool = False) -> Params:
        """A point of the element that nothing covers, and its box, in pixels of the tab's view."""
        options = {"scroll": scroll, "enabled": enabled, "press": press}
        found = await self._in_the_tab(await self.run("aim", options))
        if "problem" in found and scroll and self.frame.parent:
            # It may be in view in its frame, and the frame out of view.
            found = await self._in_the_tab(await self.run("aim", options | {"centre": True}))
        if "problem" in found:
            raise self.obstacle(found)
        return found

    async def _in_the_tab(self, found: Params) -> Params:
        frame = self.frame
        while frame.parent and "problem" not in found:
            frame, holder = await documents.owner_of(self.page, frame)
            found = await (await Handle.of(self.page, frame, holder)).run("outward", found)
        return found

    def obstacle(self, found: Params) -> OmaboxError:
        if found["problem"] == "gone" and self.ref:
            return targets.stale(self.ref)
        if found["problem"] == "covered":
            cover = f"{quoted(found['tag'][:60])}{' ' + quoted(found['text'][:100]) if found['text'] else ''}"
            return NotYet(f"{self.what} is covered by {cover}", hint="close or dismiss that first")
        return NotYet(f"{self.what} is {found['problem']}", hint="take a snapshot to see what the page wants first")


def place_of(refs: Refs, ref: str) -> tuple[Node, Place]:
    node = targets.known(refs, ref)
    if not isinstance(node.key, Place):
        raise OmaboxError(f"{ref} is a widget of an app", hint="use `omabox widget`")
    return node, node.key


async def find(page: Page, refs: Refs, target: str, role: str | None, suited: Collection[str] = ()) -> Handle:
    if ref := target if REF.fullmatch(target) else None:
        node, _ = place_of(refs, target)
    else:
        try:
            node = targets.pick(await reading.read(page), refs, target, role, suited)
        except NotYet:
            if role or not (shown := await _bare_texts(page, target)):
                raise
            node = targets.pick(shown, refs, target, None)
    if not isinstance(place := node.key, Place):
        raise NotYet(f"{targets.describe(node)} is drawn by a style, and takes no action", hint="name what holds it")
    if frame := page.frame_of(place):
        with contextlib.suppress(Refusal):
            return await Handle.of(page, frame, place.node, targets.describe(node), ref)
    raise targets.stale(ref) if ref else NotYet(f"{targets.describe(node)} keeps changing", hint="try again")


async def _bare_texts(page: Page, target: str) -> list[Node]:
    """Words that a person sees, though they are part of a longer text or hidden from screen readers."""
    wanted = targets.loosely(target)
    return [
        Node(
            "text",
            " ".join(text.split()),
            key=Place(page, each.frame.id, each.frame.loader, each.nodes.backend_node_id[index]),
        )
        for each in (await documents.capture(page, documents.TEXT_STYLES)).everywhere()
        for index, text in each.texts()
        if each.nodes.node_type[index] == documents.TEXT_NODE and targets.loosely(text) == wanted
    ]


def release(page: Page) -> None:
    for session in {frame.session for frame in page.frames.values()}:
        page.send("Runtime.releaseObjectGroup", session, objectGroup=GROUP)
