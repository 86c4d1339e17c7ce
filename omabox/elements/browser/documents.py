"""A tab's documents as they are laid out, across frames, processes and shadow roots."""

import asyncio
import contextlib
import re
from collections.abc import Collection, Iterator
from functools import cached_property

import msgspec
from msgspec import Struct

from omabox.elements.browser import sight
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.page import Frame, Page, Place
from omabox.system.deadlines import stretched

ELEMENT_NODE, TEXT_NODE = 1, 3
# A frame from another site may hang by itself, and is then left out.
FRAME_DEADLINE = stretched(3.0)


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
    input_checked: Sparse
    input_value: Sparse
    pseudo_type: Sparse


class Layout(Struct, rename="camel"):
    node_index: list[int]
    styles: list[list[int]]
    # Each is x, y, width and height, from the corner of the document.
    bounds: list[tuple[float, float, float, float]]


class Captured(Struct, rename="camel"):
    frame_id: int
    nodes: Nodes
    layout: Layout
    scroll_offset_y: float = 0


class Capture(Struct):
    documents: list[Captured]
    strings: list[str]


class Document:
    def __init__(self, frame: Frame, captured: Captured, strings: list[str], styles: list[str]) -> None:
        self.frame, self.nodes, self.layout = frame, captured.nodes, captured.layout
        self._strings, self._styles = [*strings, ""], {name: at for at, name in enumerate(styles)}
        self.index_of = dict(zip(self.nodes.backend_node_id, range(len(self.nodes.backend_node_id)), strict=True))
        self.clickable = set(self.nodes.is_clickable.index)
        self.checked = set(self.nodes.input_checked.index)
        self._pseudo_elements = set(self.nodes.pseudo_type.index)
        self._input_values = dict(zip(self.nodes.input_value.index, self.nodes.input_value.value, strict=True))
        self._styles_of = dict(zip(self.layout.node_index, self.layout.styles, strict=True))
        # The first box is the viewport's.
        self.view_bottom = captured.scroll_offset_y + (self.layout.bounds[0][3] if self.layout.bounds else 0)
        # The documents of child frames, by the node id of the element that holds each.
        self.inner: dict[int, Document] = {}
        # Its text, if that is not in its nodes, as with a PDF.
        self.other_text: str | None = None

    def style(self, index: int, name: str) -> str:
        """Return a node's computed style, or an empty string if the node is not laid out."""
        values = self._styles_of.get(index)
        return self._strings[values[self._styles[name]]] if values else ""

    def style_position(self, name: str) -> int:
        return self._styles[name]

    def string_index(self, text: str) -> int | None:
        return self._strings.index(text) if text in self._strings else None

    def is_laid_out(self, index: int) -> bool:
        return index in self._styles_of

    @cached_property
    def _bounds(self) -> dict[int, tuple[float, float, float, float]]:
        # A pseudo-element has a second box, for its text.
        return dict(zip(reversed(self.layout.node_index), reversed(self.layout.bounds), strict=True))

    def bounds(self, index: int) -> tuple[float, float, float, float]:
        return self._bounds.get(index, (0, 0, 0, 0))

    @cached_property
    def unseen(self) -> dict[int, int]:
        return sight.find_unseen(self)

    def place(self, page: Page, index: int) -> Place:
        ids = self.nodes.backend_node_id
        if index in self._pseudo_elements:
            return Place(page, self.frame.id, self.frame.loader, ids[self.nodes.parent_index[index]], ids[index])
        return Place(page, self.frame.id, self.frame.loader, ids[index])

    def is_text(self, index: int) -> bool:
        return self.nodes.node_type[index] == TEXT_NODE

    def node_text(self, index: int) -> str:
        return self._strings[self.nodes.node_value[index]] if self.is_text(index) else ""

    def input_value(self, index: int) -> str:
        return self._strings[self._input_values.get(index, -1)]

    def ancestors(self, index: int) -> Iterator[int]:
        while (index := self.nodes.parent_index[index]) >= 0:
            yield index

    @cached_property
    def _ends(self) -> list[int]:
        """Return, for each node, the index after that of its last descendant."""
        parents = self.nodes.parent_index
        ends = list(range(1, len(parents) + 1))
        for index in range(len(parents) - 1, 0, -1):
            ends[parents[index]] = max(ends[parents[index]], ends[index])
        return ends

    def descendants(self, index: int) -> range:
        return range(index + 1, self._ends[index])

    def child_elements(self, index: int) -> list[int]:
        children, child = [], index + 1
        while child < self._ends[index]:
            if self.nodes.node_type[child] == ELEMENT_NODE:
                children.append(child)
            child = self._ends[child]
        return children

    def with_tag(self, tag: str) -> list[int]:
        wanted = self.string_index(tag)
        return [index for index, name in enumerate(self.nodes.node_name) if name == wanted]

    def having(self, names: Collection[str], value: str) -> list[int]:
        """Return the elements on which one of these attributes has the value."""
        wanted = self.string_index(value)
        if wanted is None:
            return []
        candidates = (index for index, pairs in enumerate(self.nodes.attributes) if wanted in pairs)
        return [index for index in candidates if any(self.attribute(index, name) == value for name in names)]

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
        for index in (root, *self.descendants(root)):
            if self.style(index, "visibility") != "visible" or index in self.unseen:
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
        if self.other_text is not None:
            return self.other_text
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


TEXT_STYLES = ["display", "visibility", "white-space-collapse", *sight.STYLES]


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
