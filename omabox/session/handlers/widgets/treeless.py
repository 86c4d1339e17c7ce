"""Deciding which windows, and which parts of them, are read by OCR because they have no widgets."""

import contextlib
import time
from typing import TYPE_CHECKING, TypeGuard

from omabox.actions.windows import Window
from omabox.elements.targets import NotYet
from omabox.elements.tree import Node, numbered, walk
from omabox.elements.widgets.widget import Widget
from omabox.errors import OcrMissing, OmaboxError
from omabox.session.handlers.widgets.windows import NO_WIDGETS, WindowTree
from omabox.session.session import Session
from omabox.session.toolkits import terminals_of, toolkit_of

if TYPE_CHECKING:
    from omabox.session.handlers.widgets.by_ocr import Seen

# An app joins the accessibility bus a moment after that has started, or after its window has opened.
JOIN_TIMEOUT = 2.0
# A canvas with a shorter side, in pixels, is taken for an icon.
MIN_CANVAS = 48


async def add_ocr(session: Session, trees: list[WindowTree], *, is_named: bool, may_wait: bool) -> bool:
    """Add the text of each window with no tree, and of each canvas. Return whether any was read.

    Raise NotYet if `may_wait`, and a window's toolkit is expected to give a tree after all.
    """
    bare = [tree for tree in trees if tree.is_marked(NO_WIDGETS)]
    if may_wait and any(_is_joining(session, tree) for tree in bare):
        raise NotYet("an app has yet to show its widgets", hint="raise --timeout")
    was_read = False
    for tree in trees:
        holders = tree.roots if tree in bare else _canvases(tree)
        if holders and _may_read(session, tree, is_named):
            await _fill(session, tree, holders, is_named)
            was_read = True
        with contextlib.suppress(OcrMissing):
            was_read |= await name_entries_by_ocr(session, tree)
    return was_read


def _is_joining(session: Session, tree: WindowTree) -> bool:
    """Return whether a window with no tree is expected to get one. Each window is waited for only once."""
    first_seen = session.by_name.first_seen_bare.setdefault((tree.surface.address, tree.surface.pid), time.monotonic())
    return time.monotonic() < first_seen + JOIN_TIMEOUT and toolkit_of(tree.surface.pid) is not None


def _may_read(session: Session, tree: WindowTree, is_named: bool) -> bool:
    surface = tree.surface
    if surface.pid == session.by_name.browser_pid:
        if is_named:
            raise OmaboxError(f"{surface} is the box's browser", hint="use `omabox browser snapshot`")
        return False
    # A terminal's text is no control, and often repeats the very name that is being waited for.
    return is_named or (isinstance(surface, Window) and surface.visible and not terminals_of(surface.pid))


def _canvases(tree: WindowTree) -> list[Node]:
    canvases = [node for node in walk(tree.roots) if node.role == "canvas"]
    return [node for node in canvases if node.rect and min(node.rect.width, node.rect.height) >= MIN_CANVAS]


async def _fill(session: Session, tree: WindowTree, holders: list[Node], is_named: bool) -> None:
    from omabox.session.handlers.widgets.by_ocr import ocr_nodes

    try:
        phrases = await ocr_nodes(session, tree.surface)
    except OcrMissing as error:
        if is_named and not tree.app:
            raise
        notice = f"{tree.surface} was not read in full: {error}"
        if notice not in session.notices:
            session.notices.append(notice)
        return
    for holder in holders:
        # A canvas may have some widgets of its own, such as the headers of GTK 4's tree view.
        own = [child for child in holder.children if "ocr" not in child.states]
        drawn = [node for node in phrases if _lies_in(node, holder) and not any(_lies_in(node, each) for each in own)]
        holder.children = own + drawn
        if drawn:
            holder.states = tuple(state for state in holder.states if state != NO_WIDGETS)
    numbered(tree.roots)


def _lies_in(phrase: Node, node: Node) -> bool:
    rect = phrase.rect
    return bool(rect and node.rect and node.rect.holds(rect.x + rect.width / 2, rect.y + rect.height / 2))


async def name_entries_by_ocr(session: Session, tree: WindowTree) -> bool:
    """Name the entries of a menu that only draws them, as GTK 4's older drop-down does. Return whether there were any."""
    in_popups = [node for node in walk(tree.roots) if isinstance(node.key, Widget) and node.key.space.popup]
    entries = [node for node in in_popups if node.role == "menuitem"]
    if not entries or any(entry.name for entry in entries):
        return False
    from omabox.session.handlers.widgets.by_ocr import ocr_nodes

    phrases = await ocr_nodes(session, tree.surface)
    for entry in entries:
        entry.name = " ".join(phrase.name for phrase in phrases if _lies_in(phrase, entry))
        entry.states += ("ocr",) if entry.name else ()
    return True


def is_ocr_key(key: object) -> "TypeGuard[Seen]":
    from omabox.session.handlers.widgets.by_ocr import Seen

    return isinstance(key, Seen)


async def node_now(session: Session, tree: WindowTree, key: "Seen") -> Node:
    from omabox.session.handlers.widgets.by_ocr import confirm

    rect = (await confirm(session, key)).moved(*tree.surface.at)
    return Node("text", key.text, states=("ocr",), key=key, interactive=True, rect=rect)


def words_named(tree: WindowTree, target: str) -> list[Node]:
    from omabox.session.handlers.widgets.by_ocr import narrowed

    return narrowed(list(walk(tree.roots)), target)
