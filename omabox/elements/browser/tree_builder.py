"""Turning Chromium's accessibility tree of one document into a short tree of what a person sees."""

from collections import defaultdict
from typing import Any

import msgspec
from msgspec import Struct

from omabox.elements.browser import naming, sight
from omabox.elements.browser.documents import Document
from omabox.elements.browser.looks import Looks
from omabox.elements.browser.page import Page, Place
from omabox.elements.targets import CHECKABLES, FIELDS, normalize_name
from omabox.elements.tree import Node, walk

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
NOISE = {"InlineTextBox", "ListMarker"}
# A node with one of these roles is replaced by its children.
WRAPPERS = {
    *("generic", "none", "paragraph", "rowgroup", "strong", "emphasis", "code", "time", "mark", "subscript"),
    *("superscript", "insertion", "term", "definition", "sectionheader", "sectionfooter", "caption"),
}
NAMED_BY_CONTENT = {"listitem", "cell", "gridcell", "status", "alert", "blockquote", "tooltip", "deletion"}
LABELLED_CONTAINERS = {
    *("region", "group", "radiogroup", "form", "search", "navigation", "main", "banner", "complementary"),
    *("contentinfo", "article", "figure", "dialog", "alertdialog", "list", "table", "tabpanel", "toolbar"),
}
FLAGS = {"focused", "disabled", "expanded", "selected", "required", "readonly", "modal", "checked", "pressed"}
KEPT_IF_EMPTY = {"page", "cell", "canvas", "iframe", "video", "progressbar"}
WITH_VALUE = FIELDS | {"button", "progressbar", "meter", "separator"}
PICTURES = {"image", "graphics-symbol"}
# A click anywhere in one of these is a click on it.
SINGLE_CONTROLS = CHECKABLES | {"button", "link"}
MAX_CLICKABLE_NAME = 200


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


class TreeBuilder:
    def __init__(self, page: Page, document: Document, inner: dict[int, Node]) -> None:
        """`inner` has the trees of the child frames, by the node id of the element that holds each."""
        self._page, self._document, self._inner = page, document, inner
        self._looks = Looks(document)
        # These need only the layout, and so are done while the browser is still busy with the tree.
        self._unseen, self._icons = document.unseen, self._looks.bare_icons()
        # For each text node, the index of the block that it flows in.
        self._block_of: dict[Node, int] = {}
        self._has_controls: set[Node] = set()

    def build(self, nodes: list[AxNode]) -> Node:
        by_id = {node.node_id: node for node in nodes}
        order = nodes[:1]
        for node in order:
            if not node.role or node.role.value != "StaticText":
                order += [child for name in node.child_ids if (child := by_id.pop(name, None))]
        left_out = self._icons_left_out(order) if self._icons else {}
        made: dict[str, list[Node]] = {}
        for node in reversed(order):
            children = [each for name in node.child_ids for each in made.pop(name, ())]
            for index in left_out.get(node.node, ()):
                self._insert_icon(children, index)
            made[node.node_id] = self._convert(node, children)
        return next((root for root in made[order[0].node_id] if root.role == "page"), None) or Node("page")

    def _icons_left_out(self, nodes: list[AxNode]) -> dict[int, list[int]]:
        """Return the icons that the accessibility tree lacks, by the id of the nearest node around each that it has."""
        ids, in_tree = self._document.nodes.backend_node_id, {node.node for node in nodes}
        left_out = defaultdict(list)
        for index in self._icons:
            if ids[index] not in in_tree:
                holder = next((ids[each] for each in self._document.ancestors(index) if ids[each] in in_tree), 0)
                left_out[holder].append(index)
        return left_out

    def _insert_icon(self, siblings: list[Node], index: int) -> None:
        def comes_before(node: Node) -> bool:
            return not isinstance(node.key, Place) or self._document.index_of.get(node.key.node, -1) < index

        siblings.insert(sum(map(comes_before, siblings)), self._icon(index))

    def _icon(self, index: int) -> Node:
        acts = self._looks.has_own_action(index)
        hint, place = naming.hint_for(self._document, index), self._document.place(self._page, index)
        return Node(
            "clickable" if acts else "image", key=place, interactive=acts, hint=hint, unseen=index in self._unseen
        )

    def _key(self, ax: AxNode, index: int) -> Place | None:
        if index >= 0:
            return self._document.place(self._page, index)
        frame = self._document.frame
        return Place(self._page, frame.id, frame.loader, ax.node) if ax.node else None

    def _convert(self, ax: AxNode, children: list[Node]) -> list[Node]:
        given = "none" if ax.ignored or not ax.role else ax.role.value
        index = self._document.index_of.get(ax.node, -1)
        if given in NOISE or (ax.ignored and index >= 0 and self._document.tag(index) == "::marker"):
            return []
        if given == "LayoutTableRow":
            # Chromium takes a table with no headers for mere layout, but a search should still bring the whole row.
            for cell in children:
                cell.layout_row = cell.layout_row or ax.node
        name = str(ax.name.value or "") if ax.name else ""
        if given in ("StaticText", "LineBreak"):
            return [self._text(ax, name, index)]
        role = ROLES.get(given, given if given.islower() else "generic")
        properties = {each.name: each.value.value for each in ax.properties}
        if properties.get("editable") and properties.get("focusable") and role in WRAPPERS:
            role = "textbox"
        if role == "separator" and not properties.get("focusable"):
            return []
        has_controls = any(
            (child.interactive and child.role != "clickable") or child in self._has_controls for child in children
        )
        node = Node(role, naming.without_glyphs(name), None, _states(properties), self._key(ax, index))
        node.interactive = role in INTERACTIVE
        if index >= 0 and role != "page":
            self._add_looks(node, index, properties, children, has_controls=has_controls)
        if node.role in WRAPPERS:
            if not (node.interactive or node.name or "scrollable" in node.states):
                is_icon = index in self._icons and not any(child.name or child.interactive for child in children)
                return [self._icon(index)] if is_icon else children
            node.role = "clickable" if node.interactive else "group"
        if has_controls:
            self._has_controls.add(node)
        if role in WITH_VALUE:
            self._set_value(node, ax, index, properties)
        if properties.get("editable") == "richtext" and role == "textbox" and not node.value:
            # A document in design mode has its text only as children.
            node.value = " ".join(each.name for each in walk(children) if each.role == "text").strip() or None
        if ax.node in self._inner:
            node.children = self._inner[ax.node].children
            for each in walk(node.children if node.unseen else []):
                each.unseen = True
        elif role not in FIELDS or (role == "combobox" and not properties.get("editable")):
            node.children = self._tidy(node, children, has_controls=has_controls)
        if index >= 0 and not node.name and (node.interactive or role in PICTURES):
            self._set_hint(node, index)
        return [node] if node.name or node.hint or node.children or node.interactive or role in KEPT_IF_EMPTY else []

    def _text(self, ax: AxNode, text: str, index: int) -> Node:
        document = self._document
        node = Node("text", text, key=self._key(ax, index), unseen=index in self._unseen)
        if not text.isascii():
            node.name = naming.GLYPHS.sub("", text)
        self._block_of[node] = document.blocks[index] if index >= 0 else -1
        # A plain span is not in the accessibility tree, even if it is styled as clickable.
        parent = document.nodes.parent_index[index] if index >= 0 else -1
        if parent > 0 and document.tag(parent) == "SPAN" and text.strip() and self._looks.starts_pointer(parent):
            node.role, node.name, node.interactive = "clickable", " ".join(text.split()), True
            node.states = tuple(naming.states_in_markup(document, parent))
        return node

    def _add_looks(
        self, node: Node, index: int, properties: dict[str, Any], children: list[Node], *, has_controls: bool
    ) -> None:
        document = self._document
        if index in self._unseen:
            is_field = node.role in FIELDS | CHECKABLES or document.tag(index) in ("INPUT", "SELECT")
            takes_text = node.role in ("textbox", "searchbox")
            node.unseen = not (is_field and sight.is_styled_control(document, index, takes_text=takes_text))
        if not node.interactive and self._looks.is_shown(index) and index not in self._looks.behind_a_modal:
            node.interactive = self._looks_clickable(index, properties, children, has_controls=has_controls)
            if node.role != "none" and document.style(index, "overflow-y") in ("auto", "scroll"):
                node.states += ("scrollable",)
            if node.interactive and document.tag(index) == "LABEL":
                self._stand_for_hidden_input(node, index)
        if document.nodes.attributes[index] and (node.interactive or node.role in ("listitem", "columnheader")):
            known = set(node.states)
            # What ARIA says goes before what a class suggests.
            if {"selected", "checked", "pressed"} & properties.keys():
                known |= {"selected", "checked"}
            if "expanded" in properties:
                known |= {"expanded", "collapsed"}
            suggested = dict.fromkeys(naming.states_in_markup(document, index))
            node.states += tuple(state for state in suggested if state not in known)

    def _stand_for_hidden_input(self, node: Node, label: int) -> None:
        document, field = self._document, self._looks.hidden_input_of(label)
        if field is not None:
            node.role = (document.attribute(field, "type") or "").lower()
            if field in document.checked:
                node.states += ("checked",)
            if document.attribute(field, "disabled") is not None:
                node.states += ("disabled",)

    def _looks_clickable(
        self, index: int, properties: dict[str, Any], children: list[Node], *, has_controls: bool
    ) -> bool:
        document = self._document
        tag = document.tag(index)
        if not children and not min(document.bounds(index)[2:]):
            return False
        if tag == "LABEL":
            # A label is the only way to click a hidden control. `_tidy` drops the label of a visible one.
            return not has_controls and (index in document.clickable or self._looks.hidden_input_of(index) is not None)
        if self._looks.starts_pointer(index) or document.attribute(index, "draggable") == "true":
            return True
        # A click listener on an ancestor of other controls usually handles their events, by delegation.
        listens = index in document.clickable or bool(properties.get("focusable"))
        return listens and not has_controls and tag not in ("BODY", "HTML", "DIALOG", "IFRAME") and len(children) < 10

    def _set_value(self, node: Node, ax: AxNode, index: int, properties: dict[str, Any]) -> None:
        document = self._document
        value = properties.get("valuetext") or (ax.value.value if ax.value else None)
        if index >= 0 and node.role != "button":
            # The tree's numbers have only seven digits, and lose a form such as 1.50.
            if not isinstance(value, str) or node.role in ("slider", "spinbutton"):
                is_input = document.tag(index) == "INPUT"
                given = document.input_value(index) if is_input else document.attribute(index, "aria-valuenow") or value
                value = document.attribute(index, "aria-valuetext") or given
            if node.role == "textbox" and (drawn := self._looks.editor_text(index)) is not None:
                value = drawn
            if properties.get("multiline"):
                node.states += ("multiline",)
        if value not in (None, "", "\n"):
            node.value = f"{value:.7g}" if isinstance(value, float) else str(value)
        if index >= 0 and (document.attribute(index, "type") or "").lower() == "password":
            node.states += ("password", "filled") if node.value else ("password",)
            node.value = None

    def _set_hint(self, node: Node, index: int) -> None:
        if node.role in PICTURES and not node.interactive:
            node.hint = naming.icon_name(self._document, index)
        elif not any(each.name for each in walk(node.children)):
            node.hint = naming.hint_for(self._document, index)
            node.children = [child for child in node.children if any(each.interactive for each in walk([child]))]

    def _merge_texts(self, children: list[Node]) -> list[Node]:
        merged: list[Node] = []
        for child in children:
            before = merged[-1] if merged else None
            if (
                before
                and before.role == child.role == "text"
                and before.unseen == child.unseen
                and self._block_of.get(before) == self._block_of.get(child)
            ):
                before.name += child.name
            else:
                merged.append(child)
        for child in merged:
            if child.role == "text":
                child.name = " ".join(child.name.split())
        return merged

    def _tidy(self, node: Node, children: list[Node], *, has_controls: bool) -> list[Node]:
        merged = self._merge_texts(children)
        labelled = {normalize_name(child.name) for child in merged if child.role in FIELDS | CHECKABLES or child.value}
        labelled.discard("")
        merged = [
            child
            for child in merged
            if child.role not in ("text", "clickable")
            or ((child.name or child.interactive) and not (labelled and normalize_name(child.name) in labelled))
        ]
        if node.role == "combobox":
            merged = [child for child in merged if child.role != "text" or child.name != node.value]
            for option in merged:
                option.interactive = False
        if has_controls:
            if node.role in ("cell", "gridcell", "row", "listitem", "heading") and not node.interactive:
                node.name = ""
            return merged
        has_one_part = sum(not child.hint for child in merged) == 1
        if not node.name and (node.interactive or (node.role in NAMED_BY_CONTENT and has_one_part)):
            texts = [each for each in walk(merged) if each.name and not each.children]
            is_control = node.role in INTERACTIVE or node.unseen
            content = " ".join(each.name for each in texts if is_control or not each.unseen)
            node.name = content if not node.interactive or len(content) <= MAX_CLICKABLE_NAME else ""
        if node.role == "page" or (node.role == "clickable" and sum(child.interactive for child in merged) > 1):
            return merged
        return [child for child in merged if not _only_repeats(child, node)]


def _only_repeats(child: Node, node: Node) -> bool:
    """Return whether a child adds nothing to the node that it is in."""
    if child.children or child.role not in ("text", "image", "clickable"):
        return False
    if child.hint:
        return node.role in SINGLE_CONTROLS or (node.interactive and not node.name and not child.interactive)
    # A label that the author gave to a container may hold a child's words by chance, as "Room 12" holds "2".
    is_named_by_content = node.interactive or node.role not in LABELLED_CONTAINERS
    is_in_name = child.name in node.name if is_named_by_content else child.name in ("", node.name)
    return is_in_name and (node.interactive or not child.interactive)


def _states(properties: dict[str, Any]) -> tuple[str, ...]:
    states = [
        "mixed" if value == "mixed" else name
        for name, value in properties.items()
        if name in FLAGS and value and value != "false"
    ]
    if properties.get("expanded") is False or (properties.get("hasPopup") == "menu" and "expanded" not in properties):
        states.append("collapsed")
    if properties.get("multiselectable"):
        states.append("multiple")
    if properties.get("invalid", "false") != "false":
        states.append("invalid")
    return tuple(states)
