"""A tab's documents as they are laid out, across frames, processes and shadow roots."""

import asyncio
import contextlib
import re
from collections.abc import Iterator
from functools import cached_property

import msgspec
from msgspec import Struct

from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import Frame, Page

TEXT_NODE = 3
# A frame from another site may hang by itself, and is then left out.
FRAME_DEADLINE = 3.0


class Sparse(Struct):
    index: list[int] = []
    value: list[int] = []


class Nodes(Struct, rename="camel"):
    """A document's nodes as parallel lists, in document order. Each string is an index into `Capture.strings`."""

    parent_index: list[int]
    node_type: list[int]
    node_name: list[int]
    node_value: list[int]
    backend_node_id: list[int]
    attributes: list[list[int]]
    is_clickable: Sparse


class Layout(Struct, rename="camel"):
    node_index: list[int]
    styles: list[list[int]]
    text: list[int]


class Captured(Struct, rename="camel"):
    frame_id: int
    nodes: Nodes
    layout: Layout


class Capture(Struct):
    documents: list[Captured]
    strings: list[str]


class Document:
    def __init__(self, frame: Frame, captured: Captured, strings: list[str], styles: list[str]) -> None:
        self.frame, self.nodes, self._layout = frame, captured.nodes, captured.layout
        self._strings, self._styles = [*strings, ""], {name: at for at, name in enumerate(styles)}
        self.index_of = dict(zip(self.nodes.backend_node_id, range(len(self.nodes.backend_node_id)), strict=True))
        self.clickable = set(self.nodes.is_clickable.index)
        self._styles_of = dict(zip(self._layout.node_index, self._layout.styles, strict=True))
        # The documents of child frames, by the node id of the element that holds each.
        self.inner: dict[int, Document] = {}

    def style(self, index: int, name: str) -> str:
        """Return a node's computed style, or an empty string if the node is not laid out."""
        values = self._styles_of.get(index)
        return self._strings[values[self._styles[name]]] if values else ""

    def tag(self, index: int) -> str:
        return self._strings[self.nodes.node_name[index]]

    def attribute(self, index: int, name: str) -> str | None:
        pairs = self.nodes.attributes[index]
        found = (self._strings[pairs[at + 1]] for at in range(0, len(pairs), 2) if self._strings[pairs[at]] == name)
        return next(found, None)

    @cached_property
    def blocks(self) -> list[int]:
        """Return, for each node, the index of the nearest box around it that starts a line or a cell."""
        blocks: list[int] = []
        for index, parent in enumerate(self.nodes.parent_index):
            is_text = self.nodes.node_type[index] == TEXT_NODE
            inline = parent >= 0 and (is_text or self.style(index, "display") in ("inline", "contents", ""))
            blocks.append(blocks[parent] if inline else index)
        return blocks

    def texts(self, root: int = 0) -> Iterator[tuple[int, str]]:
        """Yield the index and text of each visible text node or frame under `root`. It needs TEXT_STYLES captured."""
        parents = self.nodes.parent_index
        for index in range(root, len(parents)):
            if index > root and parents[index] < root:
                return
            if self.style(index, "visibility") != "visible":
                continue
            if inner := self.inner.get(self.nodes.backend_node_id[index]):
                yield index, f"\n{inner.text()}\n"
            elif self.nodes.node_type[index] == TEXT_NODE:
                text = self._strings[self.nodes.node_value[index]]
                if self.style(index, "white-space-collapse") == "collapse":
                    text = re.sub(r"\s+", " ", text)
                yield index, text
            elif self.tag(index) == "BR":
                yield index, "\n"

    def _line_of(self, block: int) -> int:
        while self.style(block, "display").startswith("inline"):
            block = self.blocks[self.nodes.parent_index[block]]
        return block

    def _separator(self, earlier: int, later: int) -> str:
        one, other = self._line_of(earlier), self._line_of(later)
        if one == other:
            return " "
        in_one_row = self.nodes.parent_index[one] == self.nodes.parent_index[other]
        return "\t" if in_one_row and self.style(one, "display") == "table-cell" else "\n"

    def text(self, root: int = 0) -> str:
        parts, last = ["\n"], 0
        for index, text in self.texts(root):
            block = self.blocks[index]
            if block != last:
                parts.append(parts.pop().rstrip(" ") + self._separator(last, block))
            if self.style(index, "white-space-collapse") == "collapse" and parts[-1][-1:].isspace():
                text = text.lstrip(" ")
            if text:
                parts.append(text)
            last = block
        return "\n".join(line.rstrip() for line in "".join(parts).split("\n") if line.strip())

    def all_documents(self) -> Iterator["Document"]:
        yield self
        for inner in self.inner.values():
            yield from inner.all_documents()


TEXT_STYLES = ["display", "visibility", "white-space-collapse"]


async def owner_of(page: Page, frame: Frame) -> tuple[Frame, int]:
    """Return the frame's parent, and the id of the node in the parent that holds the frame."""
    if not (parent := page.frames.get(frame.parent or "")):
        raise Refusal("the frame has gone", hint="see `omabox browser snapshot`")
    return parent, (await page.call("DOM.getFrameOwner", parent.session, frameId=frame.id))["backendNodeId"]


async def capture(page: Page, styles: list[str]) -> Document:
    """Capture the tab's layout, and return the main document with those of its frames nested in it."""
    page.check_responsive()
    frames = dict(page.frames)
    documents: dict[str, Document] = {}

    async def of_process(session: str) -> None:
        raw = await page.await_reply(page.send("DOMSnapshot.captureSnapshot", session, computedStyles=styles))
        whole = msgspec.json.decode(raw, type=Capture)
        for captured in whole.documents:
            if frame := frames.get(whole.strings[captured.frame_id]):
                documents[frame.id] = Document(frame, captured, whole.strings, styles)

    async def of_other_process(session: str) -> None:
        with contextlib.suppress(Refusal, TimeoutError):
            async with asyncio.timeout(FRAME_DEADLINE):
                await of_process(session)

    async def place(document: Document) -> None:
        with contextlib.suppress(Refusal, KeyError):
            parent, node = await owner_of(page, document.frame)
            documents[parent.id].inner[node] = document

    others = {frame.session for frame in frames.values()} - {page.session}
    await asyncio.gather(of_process(page.session), *map(of_other_process, others))
    await asyncio.gather(*(place(document) for document in documents.values() if document.frame.parent))
    if page.frames[page.target] is not frames[page.target] or page.target not in documents:
        raise Refusal("the page changed while it was read", hint="")
    return documents[page.target]
