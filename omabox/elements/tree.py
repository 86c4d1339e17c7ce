"""A tree of elements, their refs, and the snapshot that is made of them."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec.structs import replace

from omabox.actions.elements import Element, Snapshot
from omabox.actions.values import Region

MAX_NAME_LENGTH = 500
# With the limit on lines, this bounds a snapshot's size.
CHARACTERS_PER_LINE = 100
MAX_INDENT = 30
MAX_REFS = 200_000
Change = Literal["added", "removed"]
SIGNS = {None: "", "added": "+ ", "removed": "- "}
REF = re.compile(r"@e[0-9]{1,12}")

# Not interactive, but worth naming as the root of a snapshot or a place to scroll.
LANDMARKS = {
    *("window", "dialog", "alertdialog", "main", "navigation", "form", "region", "complementary", "article", "iframe"),
    *("table", "grid", "list", "tree", "menu", "tabpanel", "group", "status", "alert", "canvas", "document"),
    *("plugin", "panel"),
}


class Rank(NamedTuple):
    """An element's place among the visible ones that its role and name would find, as `nth` counts it."""

    nth: int
    among: int


@dataclass(slots=True, eq=False)
class Node:
    role: str
    name: str = ""
    value: str | None = None
    states: tuple[str, ...] = ()
    # Identifies the element in its page or app. It is equal for the same element in two trees.
    key: Hashable = None
    interactive: bool = False
    children: list["Node"] = field(default_factory=list)
    # (2, 3) for the second of three elements with this role and name in a page or window.
    occurrence: tuple[int, int] | None = None
    # Where it is on show, in pixels of its screen.
    rect: Region | None = None
    # What stands in for a missing name.
    hint: str = ""
    # A person cannot see it now, as with a button that shows on hover. It is in no snapshot, but may be a target.
    unseen: bool = False
    # A search has found it, so a snapshot lists it with a ref whatever it is.
    is_match: bool = False
    rank: Rank | None = None
    # The name of the window that it is in, if others are open too.
    window: str = ""
    # It is the same for the cells of one row, in a table whose rows have no nodes of their own.
    layout_row: int = 0


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    pending = list(roots)[::-1]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def numbered(roots: list[Node], *, names_windows: bool = False) -> list[Node]:
    for root in roots:
        alike: dict[tuple[str, str], list[Node]] = {}
        for node in walk([root]):
            alike.setdefault((node.role, node.name), []).append(node)
        for nodes in alike.values():
            for place, node in enumerate(nodes, 1):
                node.occurrence = place, len(nodes)
        _rank(root, root.name if names_windows else "")
    return roots


def _rank(root: Node, window: str) -> None:
    """Rank the nodes of a page or a window. One with no name is ranked among all of its role."""
    found_by: dict[tuple[str, str], list[Node]] = {}
    for node in walk(root.children):
        if not node.unseen:
            node.window = window
            for name in {node.name or node.hint, ""}:
                found_by.setdefault((node.role, name), []).append(node)
    for (_, name), nodes in found_by.items():
        for nth, node in enumerate(nodes):
            if name == (node.name or node.hint):
                node.rank = Rank(nth, len(nodes))


class Refs:
    """Issues refs such as @e12. A number is never reused in a box, so an old ref cannot name another element."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, str] = {}
        self._nodes: dict[str, Node] = {}
        self.issued = 0
        # In a fork: maps each ref that the original box's steps used to the ref in this box.
        self.inherited: dict[str, str] = {}
        # The refs whose ranks no input can have changed.
        self.read_since_input: set[str] = set()

    def of(self, node: Node) -> str:
        if not (ref := self._by_key.get(node.key)):
            if len(self._nodes) >= MAX_REFS:
                oldest = set(itertools.islice(self._by_key, MAX_REFS // 2))
                self.forget(oldest.__contains__)
            self.issued += 1
            ref = self._by_key[node.key] = f"@e{self.issued}"
        kept = Node(node.role, node.name, key=node.key, interactive=node.interactive, hint=node.hint)
        counted = node if node.occurrence else self._nodes.get(ref, node)
        kept.occurrence, kept.rank, kept.window = counted.occurrence, counted.rank, counted.window
        if node.occurrence:
            self.read_since_input.add(ref)
        self._nodes[ref] = kept
        return ref

    def node(self, ref: str) -> Node | None:
        return self._nodes.get(ref)

    def forget(self, gone: Callable[[Hashable], bool]) -> None:
        for key in list(filter(gone, self._by_key)):
            ref = self._by_key.pop(key)
            del self._nodes[ref]
            self.read_since_input.discard(ref)


def _truncate(text: str) -> str:
    return text if len(text) <= MAX_NAME_LENGTH else f"{text[:MAX_NAME_LENGTH]}…"


def element_of(node: Node, refs: Refs, depth: int = 0, *, with_ref: bool = True) -> Element:
    ref = refs.of(node) if with_ref and node.key is not None else None
    value = node.value and _truncate(node.value)
    return Element(
        depth, node.role, _truncate(node.name), value, node.states, ref, rect=node.rect, hint=node.hint or None
    )


def _elements(roots: list[Node], refs: Refs, *, interactive: bool) -> Iterator[Element]:
    pending = [(root, 0) for root in reversed(roots)]
    while pending:
        node, depth = pending.pop()
        is_wanted = not interactive or node.interactive or node.role in ("page", "window", "dialog", "alertdialog")
        if (is_wanted or node.is_match) and not node.unseen:
            wants_ref = node.interactive or node.is_match or node.role in LANDMARKS or "scrollable" in node.states
            yield element_of(node, refs, depth, with_ref=wants_ref)
            depth += 1
        pending += [(child, depth) for child in reversed(node.children)]


def _changes(before: list[Element], after: list[Element]) -> Iterator[Element]:
    """Return the removed and added elements in page order, with an element's old line just before its new one."""

    def only_in(ours: list[Element], theirs: list[Element], change: Change) -> Iterator[tuple[int, Element]]:
        """Yield each element that only `ours` has, with the number of unchanged elements before it."""
        matched, unchanged = Counter(replace(element, rect=None) for element in theirs), 0
        for element in ours:
            # An element that has only moved is unchanged.
            line = replace(element, rect=None)
            matched[line] -= 1
            if matched[line] < 0:
                yield unchanged, replace(element, change=change)
            else:
                unchanged += 1

    placed = [*only_in(before, after, "removed"), *only_in(after, before, "added")]
    return (element for _, element in sorted(placed, key=lambda pair: pair[0]))


def line_of(element: Element) -> str:
    return f"{SIGNS[element.change]}{'  ' * min(element.depth, MAX_INDENT)}{element}"


def snapshot(
    roots: list[Node],
    refs: Refs,
    *,
    interactive: bool,
    limit: int,
    since: list[Node] | None = None,
    partial: bool = False,
) -> Snapshot:
    """Format a tree, or its changes `since` an earlier one. `partial` says that the tree was not read to its end."""
    found = _elements(roots, refs, interactive=interactive)
    if since is not None:
        found = _changes(list(_elements(since, refs, interactive=interactive)), list(found))
    lines: list[str] = []
    elements, room = [], max(limit, 100) * CHARACTERS_PER_LINE
    for element in found:
        if len(lines) == limit or room < 0:
            partial = True
            break
        elements.append(element)
        lines.append(line_of(element))
        room -= len(lines[-1])
    if partial:
        advice = "narrow it with --find TEXT, --interactive or --within TARGET, or raise --limit"
        lines.append(f"(cut at the limit of {limit} lines; {advice})")
    return Snapshot("\n".join(lines) or ("(nothing)" if since is None else "(nothing changed)"), elements, partial)
