"""Reading a page as a tree of elements, across its frames."""

import asyncio
import contextlib

import msgspec
from msgspec import Raw

from omabox.elements.browser import documents, sight
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.documents import Document
from omabox.elements.browser.page import Page
from omabox.elements.browser.tree_builder import AxTree, TreeBuilder
from omabox.elements.tree import Node, numbered

STYLES = ["display", "visibility", "cursor", *sight.STYLES]


async def read(page: Page) -> list[Node]:
    return (await read_with_layout(page))[0]


async def read_with_layout(page: Page) -> tuple[list[Node], Document]:
    page.check_responsive()
    # Send all requests first, so that the browser builds the accessibility trees while we decode the layout.
    layout = asyncio.ensure_future(documents.capture(page, STYLES))
    await asyncio.sleep(0)
    replies = {
        frame.id: page.send("Accessibility.getFullAXTree", frame.session, frameId=frame.id)
        for frame in page.frames.values()
    }
    try:
        document = await layout
        return numbered([await _read_document(page, document, replies)]), document
    finally:
        layout.cancel()
        for reply in replies.values():
            reply.cancel()


async def _read_document(page: Page, document: Document, replies: dict[str, asyncio.Future[Raw]]) -> Node:
    if document.frame.id not in replies:
        raise Refusal("the page changed while it was read", hint="")
    inner: dict[int, Node] = {}
    for holder, child in document.inner.items():
        with contextlib.suppress(Refusal):
            inner[holder] = await _read_document(page, child, replies)
    builder = TreeBuilder(page, document, inner)
    root = builder.build(msgspec.json.decode(await page.await_reply(replies[document.frame.id]), type=AxTree).nodes)
    root.value, root.states = page.url, ()
    return root
