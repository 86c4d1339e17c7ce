"""Which nodes of a document are laid out, but cannot be seen: transparent, clipped to nothing, or off the page."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omabox.elements.browser.documents import Document

STYLES = ["opacity", "overflow-y", "position"]
# A box this narrow is a trick for holding a field out of sight, and not a section that is folded away.
SPECK = 5


def find_unseen(document: "Document") -> dict[int, int]:
    """Map the index of each unseen node to that of the node that hides it, which may be itself."""
    unseen: dict[int, int] = {}
    transparent, visible = document.string_index("0"), document.string_index("visible")
    opacity, overflow = map(document.style_position, ("opacity", "overflow-y"))
    layout = document.layout
    for index, styles, (x, y, width, height) in zip(layout.node_index, layout.styles, layout.bounds, strict=True):
        if not styles or index in unseen:
            continue
        # What is transparent further down the page usually fades in as it is scrolled to.
        if styles[opacity] == transparent and y < document.view_bottom:
            unseen.update(dict.fromkeys([index, *document.descendants(index)], index))
        elif width <= 1 or height <= 1:
            if document.is_text(index):
                if not height:
                    unseen[index] = index
            elif styles[overflow] != visible and document.tag(index) not in ("HTML", "BODY", "#document"):
                unseen.update(dict.fromkeys(_clipped_by(document, index), index))
        elif (x + width <= 0 or y + height <= 0) and not _may_scroll_into_view(document, index):
            unseen[index] = index
    return unseen


def _clipped_by(document: "Document", box: int) -> list[int]:
    """Return a box and what it clips. A fixed descendant escapes it, and so may an absolute one."""
    if document.style(box, "display") == "inline":
        return []
    # For each clipped node, whether it is in a positioned box that is itself clipped.
    is_anchored = {box: document.style(box, "position") != "static"}
    for index in document.descendants(box):
        parent = document.nodes.parent_index[index]
        position = "" if document.is_text(index) else document.style(index, "position")
        if parent in is_anchored and position != "fixed" and (position != "absolute" or is_anchored[parent]):
            is_anchored[index] = is_anchored[parent] or position not in ("static", "")
    return list(is_anchored)


def _may_scroll_into_view(document: "Document", index: int) -> bool:
    return any(
        document.attribute(each, "dir") == "rtl"
        or (
            document.style(each, "overflow-y") in ("auto", "scroll") and document.tag(each) not in ("HTML", "#document")
        )
        for each in document.ancestors(index)
    )


def is_styled_control(document: "Document", index: int, *, takes_text: bool) -> bool:
    """Return whether an unseen field is only hidden behind what the page draws in its place."""
    hider = document.unseen[index]
    x, y, width, height = document.bounds(hider)
    if hider != index:
        return width < SPECK and document.nodes.parent_index[index] == hider
    return not (takes_text and (x + width < 0 or y + height < 0))
