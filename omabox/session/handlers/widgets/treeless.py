"""Deciding which windows, and which parts of them, are read by OCR because they have no widgets."""

import time
from typing import TYPE_CHECKING, TypeGuard

from omabox.actions.values import Region
from omabox.actions.windows import Window
from omabox.elements.retries import NotYet
from omabox.elements.tree import Node, numbered, walk
from omabox.elements.widgets.widget import Widget
from omabox.errors import OcrMissing, OmaboxError
from omabox.session.handlers.widgets.windows import NO_WIDGETS, WindowTree
from omabox.session.session import Session
from omabox.session.terminals import terminals_of
from omabox.session.toolkits import toolkit_of
from omabox.system.deadlines import stretched

if TYPE_CHECKING:
    from omabox.session.handlers.widgets.by_ocr import Seen

# An app joins the accessibility bus a moment after that has started, or after its window has opened.
JOIN_TIMEOUT = stretched(10.0)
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
        try:
            was_read |= await _add_to_window(session, tree, is_named)
        except OcrMissing as error:
            if is_named and not tree.app:
                raise
            session.add_notice_once(f"{tree.surface} was not read in full: {error}")
    return was_read


async def _add_to_window(session: Session, tree: WindowTree, is_named: bool) -> bool:
    holders = tree.roots if tree.is_marked(NO_WIDGETS) else _canvases(tree)
    if holders and not _may_read(session, tree, is_named):
        holders = []
    for holder in holders:
        await _fill(session, tree, holder)
    return await name_entries_by_ocr(session, tree) or bool(holders)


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


async def _fill(session: Session, tree: WindowTree, holder: Node) -> None:
    """Give a window or a canvas its text. A canvas may have some widgets too, as GTK 4's tree view has headers."""
    own = [child for child in holder.children if "ocr" not in child.states]
    phrases = await _phrases(session, tree, holder.rect if tree.app else None)
    drawn = [phrase for phrase in phrases if not any(_lies_in(phrase, each) for each in own)]
    holder.children = own + drawn
    if drawn:
        holder.states = tuple(state for state in holder.states if state != NO_WIDGETS)
    numbered(tree.roots)


def _lies_in(phrase: Node, node: Node) -> bool:
    return bool(phrase.rect and node.rect and node.rect.holds(*phrase.rect.middle))


async def name_entries_by_ocr(session: Session, tree: WindowTree) -> bool:
    """Name the entries of a menu that only draws them, as GTK 4's older drop-down does. Return whether it did."""
    in_popups = [node for node in walk(tree.roots) if isinstance(node.key, Widget) and node.key.space.popup]
    entries = [node for node in in_popups if node.role == "menuitem"]
    if not entries or any(entry.name for entry in entries):
        return False
    popup = tree.stage.pixels(tree.stage.popups[-1].region)
    phrases = await _phrases(session, tree, popup)
    for entry in entries:
        entry.name = _text_on(entry, phrases)
        if entry.name:
            entry.states += ("ocr",)
    return True


async def text_drawn_on(session: Session, tree: WindowTree, node: Node) -> str:
    return _text_on(node, await _phrases(session, tree, node.rect))


def _text_on(node: Node, phrases: list[Node]) -> str:
    return " ".join(phrase.name for phrase in phrases if _lies_in(phrase, node))


async def _phrases(session: Session, tree: WindowTree, rect: Region | None) -> list[Node]:
    """Read a window, or the part of it that is in this rectangle of its screen."""
    from omabox.session.handlers.widgets.by_ocr import ocr_nodes

    x, y = tree.surface.at
    part = rect.overlap(tree.surface.region) if rect else None
    return await ocr_nodes(session, tree.surface, part.moved(-x, -y) if part else None)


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
