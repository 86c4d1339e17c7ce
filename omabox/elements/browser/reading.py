"""Reading a page as a tree of elements: Chromium's accessibility tree, simplified, plus what looks clickable."""

import asyncio
import contextlib
from typing import Any

import msgspec
from msgspec import Raw, Struct

from omabox.elements.browser import documents
from omabox.elements.browser.cdp import Refusal
from omabox.elements.browser.documents import Document
from omabox.elements.browser.page import Page, Place
from omabox.elements.targets import CHECKABLES, FIELDS, normalize_name
from omabox.elements.tree import Node, numbered, walk

INTERACTIVE = FIELDS | CHECKABLES | {"button", "link", "listbox", "option", "menuitem", "tab", "treeitem"}
ROLES = {
    **dict.fromkeys(["Date", "DateTime", "InputTime", "ColorWell"], "textbox"),
    **dict.fromkeys(["DisclosureTriangle", "DisclosureTriangleGrouped", "PopUpButton", "ToggleButton"], "button"),
    **dict.fromkeys(["Iframe", "IframePresentational"], "iframe"),
    "RootWebArea": "page",
    "StaticText": "text",
    "Canvas": "canvas",
    "Video": "video",
    "Audio": "audio",
}
NOISE = {"InlineTextBox", "ListMarker", "separator"}
# A node with one of these roles is replaced by its children.
WRAPPERS = {
    *("generic", "none", "paragraph", "rowgroup", "strong", "emphasis", "code", "time", "mark", "subscript"),
    *("superscript", "insertion", "term", "definition", "sectionheader", "sectionfooter", "caption"),
}
NAMED_BY_CONTENT = {"listitem", "cell", "gridcell", "status", "alert", "blockquote", "tooltip", "deletion"}
FLAGS = {"focused", "disabled", "expanded", "selected", "required", "readonly", "modal", "checked", "pressed"}
KEPT_IF_EMPTY = {"page", "cell", "canvas", "iframe", "video", "progressbar"}
MAX_CLICKABLE_NAME = 200
STYLES = ["display", "cursor", "overflow-y"]


class Value(Struct, gc=False):
    value: Any = None


class Property(Struct, gc=False):
    name: str
    value: Value


class AxNode(Struct, rename="camel", gc=False):
    node_id: str
    ignored: bool
    role: Value | None = None
    name: Value | None = None
    value: Value | None = None
    properties: list[Property] = []
    child_ids: list[str] = []
    node: int = msgspec.field(name="backendDOMNodeId", default=0)


class AxTree(Struct):
    nodes: list[AxNode]


async def read(page: Page) -> list[Node]:
    page.check_responsive()
    # Send all requests first, so that the browser builds the accessibility trees while we decode the layout.
    layout = asyncio.ensure_future(documents.capture(page, STYLES))
    await asyncio.sleep(0)
    replies = {
        frame.id: page.send("Accessibility.getFullAXTree", frame.session, frameId=frame.id)
        for frame in page.frames.values()
    }
    try:
        return numbered([await _read_document(page, await layout, replies)])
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
    nodes = msgspec.json.decode(await page.await_reply(replies[document.frame.id]), type=AxTree).nodes
    root = _Builder(page, document, inner).build(nodes)
    root.value, root.states = page.url, ()
    return root


class _Builder:
    def __init__(self, page: Page, document: Document, inner: dict[int, Node]) -> None:
        self._page, self._document, self._inner = page, document, inner
        # For each text node, the index of the block that it flows in.
        self._block_of: dict[Node, int] = {}
        self._has_controls: set[Node] = set()

    def build(self, nodes: list[AxNode]) -> Node:
        by_id = {node.node_id: node for node in nodes}
        order = nodes[:1]
        for node in order:
            if not node.role or node.role.value != "StaticText":
                order += [child for name in node.child_ids if (child := by_id.pop(name, None))]
        made: dict[str, list[Node]] = {}
        for node in reversed(order):
            made[node.node_id] = self._convert(node, [each for name in node.child_ids for each in made.pop(name, ())])
        return next((root for root in made[order[0].node_id] if root.role == "page"), None) or Node("page")

    def _key(self, ax: AxNode) -> Place | None:
        frame = self._document.frame
        return Place(self._page, frame.id, frame.loader, ax.node) if ax.node else None

    def _convert(self, ax: AxNode, children: list[Node]) -> list[Node]:
        given = "none" if ax.ignored or not ax.role else ax.role.value
        if given in NOISE:
            return []
        name = str(ax.name.value or "") if ax.name else ""
        index = self._document.index_of.get(ax.node, -1)
        if given in ("StaticText", "LineBreak"):
            return [self._text(ax, name, index)]
        role = ROLES.get(given, given if given.islower() else "generic")
        properties = {each.name: each.value.value for each in ax.properties}
        if properties.get("editable") and properties.get("focusable") and role in WRAPPERS:
            role = "textbox"
        has_controls = any(
            (child.interactive and child.role != "clickable") or child in self._has_controls for child in children
        )
        node = Node(role, " ".join(name.split()), None, _states(properties), self._key(ax), role in INTERACTIVE)
        if not node.interactive and index >= 0 and role != "page":
            node.interactive = self._looks_clickable(index, properties, children, has_controls=has_controls)
            if self._document.style(index, "overflow-y") in ("auto", "scroll") and not ax.ignored:
                node.states += ("scrollable",)
        if role in WRAPPERS:
            if not (node.interactive or node.name or "scrollable" in node.states):
                return children
            node.role = "clickable" if node.interactive else "group"
        if has_controls:
            self._has_controls.add(node)
        if role in FIELDS or role in ("button", "progressbar", "meter"):
            self._set_value(node, ax, index, properties)
        if ax.node in self._inner:
            node.children = self._inner[ax.node].children
        elif role not in FIELDS or (role == "combobox" and not properties.get("editable")):
            node.children = self._tidy(node, children, has_controls=has_controls)
        return [node] if node.name or node.children or node.interactive or role in KEPT_IF_EMPTY else []

    def _text(self, ax: AxNode, text: str, index: int) -> Node:
        node, document = Node("text", text, key=self._key(ax)), self._document
        self._block_of[node] = document.blocks[index] if index >= 0 else -1
        # A plain span is not in the accessibility tree, even if it is styled as clickable.
        parent = document.nodes.parent_index[index] if index >= 0 else -1
        if parent > 0 and document.tag(parent) == "SPAN" and text.strip() and self._starts_pointer(parent):
            node.role, node.name, node.interactive = "clickable", " ".join(text.split()), True
        return node

    def _starts_pointer(self, index: int) -> bool:
        style, parent = self._document.style, self._document.nodes.parent_index[index]
        cursor = style(index, "cursor")
        return cursor in ("pointer", "grab", "move") and style(parent, "cursor") != cursor

    def _looks_clickable(
        self, index: int, properties: dict[str, Any], children: list[Node], *, has_controls: bool
    ) -> bool:
        document = self._document
        tag = document.tag(index)
        if tag == "LABEL":
            # A label is the only way to click a hidden control. `_tidy` drops the label of a visible one.
            return not has_controls and index in document.clickable
        if self._starts_pointer(index) or document.attribute(index, "draggable") == "true":
            return True
        # A click listener on an ancestor of other controls usually handles their events, by delegation.
        listens = index in document.clickable or bool(properties.get("focusable"))
        return listens and not has_controls and tag not in ("BODY", "HTML", "DIALOG", "IFRAME") and len(children) < 10

    def _set_value(self, node: Node, ax: AxNode, index: int, properties: dict[str, Any]) -> None:
        value = properties.get("valuetext") or (ax.value.value if ax.value else None)
        if value not in (None, ""):
            node.value = f"{value:g}" if isinstance(value, float) else str(value)
        if index >= 0 and (self._document.attribute(index, "type") or "").lower() == "password":
            node.states += ("password", "filled") if node.value else ("password",)
            node.value = None

    def _tidy(self, node: Node, children: list[Node], *, has_controls: bool) -> list[Node]:
        merged: list[Node] = []
        for child in children:
            before = merged[-1] if merged else None
            if (
                before
                and before.role == child.role == "text"
                and self._block_of.get(before) == self._block_of.get(child)
            ):
                before.name += child.name
            else:
                merged.append(child)
        for child in merged:
            if child.role == "text":
                child.name = " ".join(child.name.split())
        labelled = {normalize_name(child.name) for child in merged if child.role in FIELDS | CHECKABLES or child.value}
        merged = [
            child
            for child in merged
            if child.role not in ("text", "clickable")
            or ((child.name or child.interactive) and not (labelled and normalize_name(child.name) in labelled))
        ]
        if node.role == "combobox":
            for option in merged:
                option.interactive = False
        if has_controls:
            if node.role in ("cell", "gridcell", "row", "listitem", "heading") and not node.interactive:
                node.name = ""
            return merged
        if not node.name and (node.interactive or (node.role in NAMED_BY_CONTENT and len(merged) == 1)):
            content = " ".join(each.name for each in walk(merged) if each.name and not each.children)
            node.name = content if not node.interactive or len(content) <= MAX_CLICKABLE_NAME else ""
        plain = [child for child in merged if child.role in ("text", "image", "clickable") and not child.children]
        repeats = {child for child in plain if child.name in node.name and (node.interactive or not child.interactive)}
        return [child for child in merged if child not in repeats] if node.role != "page" else merged


def _states(properties: dict[str, Any]) -> tuple[str, ...]:
    states = [
        "mixed" if value == "mixed" else name
        for name, value in properties.items()
        if name in FLAGS and value and value != "false"
    ]
    if properties.get("expanded") is False:
        states.append("collapsed")
    if properties.get("invalid", "false") != "false":
        states.append("invalid")
    return tuple(states)
