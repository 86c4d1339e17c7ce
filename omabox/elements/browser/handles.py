"""Resolving a target to an element of the live page, and finding the point at which to click it."""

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
    # How error messages name the element.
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
            raise Refusal(f"{self.what} could not be examined: {describe_exception(details)}", hint="")
        return dict(reply["result"])

    async def run(self, verb: str, *arguments: object) -> Any:
        """Call a function of element.js on the element, and return its value."""
        return (await self.invoke(verb, *arguments)).get("value")

    async def spot(self, *, scroll: bool = True, enabled: bool = True, press: bool = False) -> Params:
        """Return an uncovered point of the element and its bounding box, in pixels of the tab's viewport."""
        options = {"scroll": scroll, "enabled": enabled, "press": press}
        found = await self._to_tab_coordinates(await self.run("aim", options))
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
        if found["problem"] == "gone" and self.ref:
            return targets.stale(self.ref)
        if found["problem"] == "covered":
            cover = quoted(found["tag"][:60])
            if found["text"]:
                cover += f" {quoted(found['text'][:100])}"
            return NotYet(f"{self.what} is covered by {cover}", hint="close or dismiss that first")
        hint = "`omabox browser snapshot` may show what the page wants first"
        return NotYet(f"{self.what} is {found['problem']}", hint=hint)


def place_of(refs: Refs, ref: str) -> tuple[Node, Place]:
    node = targets.known(refs, ref)
    if not isinstance(node.key, Place):
        hint = "use a widget command, such as `omabox widget click TARGET`"
        raise OmaboxError(f"{ref} is a widget of an app", hint=hint)
    return node, node.key


async def find(page: Page, refs: Refs, target: str, role: str | None, preferred_roles: Collection[str] = ()) -> Handle:
    ref = target if REF.fullmatch(target) else None
    if ref:
        node, _ = place_of(refs, target)
    else:
        try:
            node = targets.pick(await reading.read(page), refs, target, role, preferred_roles)
        except NotYet:
            if role or not (shown := await _matching_text_nodes(page, target)):
                raise
            node = targets.pick(shown, refs, target, None)
    place = node.key
    if not isinstance(place, Place):
        raise NotYet(f"{targets.describe(node)} is drawn by a style, and takes no action", hint="name what holds it")
    if frame := page.frame_of(place):
        with contextlib.suppress(Refusal):
            return await Handle.of(page, frame, place.node, targets.describe(node), ref)
    raise targets.stale(ref) if ref else NotYet(f"{targets.describe(node)} keeps changing", hint="")


async def _matching_text_nodes(page: Page, target: str) -> list[Node]:
    """Return the visible text nodes that match, which the accessibility tree may have merged or hidden."""
    wanted = targets.normalize_name(target)
    return [
        Node(
            "text",
            " ".join(text.split()),
            key=Place(page, each.frame.id, each.frame.loader, each.nodes.backend_node_id[index]),
        )
        for each in (await documents.capture(page, documents.TEXT_STYLES)).all_documents()
        for index, text in each.texts()
        if each.nodes.node_type[index] == documents.TEXT_NODE and targets.normalize_name(text) == wanted
    ]


def release(page: Page) -> None:
    for session in {frame.session for frame in page.frames.values()}:
        page.send("Runtime.releaseObjectGroup", session, objectGroup=GROUP)
