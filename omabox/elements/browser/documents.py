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
    """In document order. Each string is an index into a table."""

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
        # By the node id of the element that holds each.
        self.inner: dict[int, Document] = {}

    def style(self, index: int, name: str) -> str:
        """Empty for what is not laid out."""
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
        """For each node, the nearest box around it that starts a line or a cell."""
        blocks: list[int] = []
        for index, parent in enumerate(self.nodes.parent_index):
            is_text = self.nodes.node_type[index] == TEXT_NODE
            inline = parent >= 0 and (is_text or self.style(index, "display") in ("inline", "contents", ""))
            blocks.append(blocks[parent] if inline else index)
        return blocks

    def texts(self, root: int = 0) -> Iterator[tuple[int, str]]:
        """The index and the words of each visible text or frame under a node. It needs the styles of TEXT_STYLES."""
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
                yield (
                    index,
                    text if self.style(index, "white-space-collapse") != "collapse" else re.sub(r"\s+", " ", text),
                )
            elif self.tag(index) == "BR":
                yield index, "\n"

    def _line_of(self, block: int) -> int:
        while self.style(block, "display").startswith("inline"):
            block = self.blocks[self.nodes.parent_index[block]]
        return block

    def _between(self, earlier: int, later: int) -> str:
        one, other = self._line_of(earlier), self._line_of(later)
        in_one_row = self.nodes.parent_index[one] == self.nodes.parent_index[other]
        return " " if one == other else "\t" if in_one_row and self.style(one, "display") == "table-cell" else "\n"

    def text(self, root: int = 0) -> str:
        parts, last = ["\n"], 0
        for index, text in self.texts(root):
            if (block := self.blocks[index]) != last:
                parts.append(parts.pop().rstrip(" ") + self._between(last, block))
            collapses = self.style(index, "white-space-collapse") == "collapse" and parts[-1][-1:].isspace()
            parts += filter(None, [text.lstrip(" ") if collapses else text])
            last = block
        return "\n".join(line.rstrip() for line in "".join(parts).split("\n") if line.strip())

    def everywhere(self) -> Iterator["Document"]:
        yield self
        for inner in self.inner.values():
            yield from inner.everywhere()


TEXT_STYLES = ["display", "visibility", "white-space-collapse"]


async def owner_of(page: Page, frame: Frame) -> tuple[Frame, int]:
    """The frame above, and the node there that holds this one."""
    if not (parent := page.frames.get(frame.parent or "")):
        raise Refusal("the frame has gone", hint="take a new snapshot")
    return parent, (await page.call("DOM.getFrameOwner", parent.session, frameId=frame.id))["backendNodeId"]


async def capture(page: Page, styles: list[str]) -> Document:
    """The main document, which holds the others."""
    page.check_answers()
    frames = dict(page.frames)
    documents: dict[str, Document] = {}

    async def of_process(session: str) -> None:
        raw = await page.answer_to(page.send("DOMSnapshot.captureSnapshot", session, computedStyles=styles))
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
        raise Refusal("the page changed while it was read", hint="try again")
    return documents[page.target]
