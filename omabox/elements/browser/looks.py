"""What a document's layout shows and its accessibility tree omits: what looks clickable, icons and styled controls."""

import re
from collections import defaultdict
from functools import cached_property

from omabox.elements.browser import naming
from omabox.elements.browser.documents import ELEMENT_NODE, Document

POINTING_CURSOR = re.compile("pointer|grab|move|.*-resize")
EDITOR_CLASSES = {"monaco-editor", "cm-editor", "CodeMirror", "ace_editor"}
EDITOR_LINE_CLASSES = {"view-line", "cm-line", "CodeMirror-line", "ace_line"}
CONTROL_TAGS = {"A", "BUTTON", "INPUT", "SELECT", "TEXTAREA"}
# These have no children, and are either in the accessibility tree or mean nothing.
NEVER_ICONS = {"INPUT", "BR", "HR", "IMG", "TD", "TH", "OPTION", "TEXTAREA", "IFRAME", "CANVAS", "::marker"}


class Looks:
    def __init__(self, document: Document) -> None:
        self._document = document

    def starts_pointer(self, index: int) -> bool:
        """Return whether the element is the outermost one over which the cursor invites a click or a drag."""
        document = self._document
        cursor = document.style(index, "cursor")
        if cursor == "auto" or not POINTING_CURSOR.fullmatch(cursor):
            return False
        return document.style(document.nodes.parent_index[index], "cursor") != cursor

    def has_own_action(self, index: int) -> bool:
        document = self._document
        is_draggable = document.attribute(index, "draggable") == "true"
        return index in document.clickable or is_draggable or self.starts_pointer(index)

    def is_shown(self, index: int) -> bool:
        return self._document.style(index, "visibility") == "visible"

    @cached_property
    def behind_a_modal(self) -> set[int]:
        """Return the nodes that the page has put out of use. A page also hides single icons so, but never controls."""
        document, nodes = self._document, set[int]()
        for index in document.having({"aria-hidden"}, "true"):
            below = document.descendants(index)
            if index not in nodes and any(document.tag(each) in CONTROL_TAGS for each in below):
                nodes.update([index, *below])
        return nodes

    def bare_icons(self) -> list[int]:
        """Return the empty elements that are drawn as an icon, a swatch or a handle."""
        document, nodes = self._document, self._document.nodes
        found = []
        for index in document.layout.node_index:
            if nodes.node_type[index] != ELEMENT_NODE or not nodes.attributes[index]:
                continue
            tag = document.tag(index)
            is_empty = tag == "svg" or all(
                document.tag(each).startswith("::") for each in document.descendants(index)[:3]
            )
            if not is_empty or tag in NEVER_ICONS or min(document.bounds(index)[2:]) < 4 or not self.is_shown(index):
                continue
            if index in self.behind_a_modal:
                continue
            if self.has_own_action(index) or naming.icon_name(document, index):
                found.append(index)
        return list(dict.fromkeys(found))

    @cached_property
    def _inputs_by_id(self) -> dict[str | None, int]:
        return {self._document.attribute(index, "id"): index for index in self._document.with_tag("INPUT")}

    def hidden_input_of(self, label: int) -> int | None:
        """Return the check box or radio button that a label stands for, if only the label is drawn."""
        document = self._document
        if wanted := document.attribute(label, "for"):
            field = self._inputs_by_id.get(wanted)
        else:
            field = next((each for each in document.descendants(label) if document.tag(each) == "INPUT"), None)
        if field is None or self.is_shown(field):
            return None
        return field if (document.attribute(field, "type") or "").lower() in ("checkbox", "radio") else None

    def _has_class(self, index: int, classes: set[str]) -> bool:
        return not classes.isdisjoint((self._document.attribute(index, "class") or "").split())

    def editor_text(self, field: int) -> str | None:
        """Return the lines that a code editor has drawn, or None if the field is not an editor's."""
        document = self._document
        editor = next((each for each in document.ancestors(field) if self._has_class(each, EDITOR_CLASSES)), None)
        if editor is None or document.tag(field) == "INPUT":
            return None
        by_height: dict[float, list[str]] = defaultdict(list)
        for line in document.descendants(editor):
            is_line = self._has_class(line, EDITOR_LINE_CLASSES) and not self._has_class(line, {"CodeMirror-line-like"})
            if is_line and self.is_shown(line):
                by_height[document.bounds(line)[1]] += map(document.node_text, document.descendants(line))
        text = "\n".join("".join(by_height[top]) for top in sorted(by_height))
        return text.replace("\u00a0", " ").replace("\u200b", "")
