"""A tree of elements, their refs, and the snapshot that is made of them."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from omabox.actions.elements import Element, Snapshot

LONGEST_NAME = 500
# With the limit on lines, this bounds a snapshot's size.
CHARACTERS_A_LINE = 100
DEEPEST_INDENT = 30
MOST_REFS = 200_000
Change = Literal["added", "removed"]
REF = re.compile(r"@e[0-9]{1,12}")

# Not interactive, but worth naming as the root of a snapshot or a place to scroll.
LANDMARKS = {
    *("window", "dialog", "alertdialog", "main", "navigation", "form", "region", "complementary", "article", "iframe"),
    *("table", "grid", "list", "tree", "menu", "tabpanel", "group", "status", "alert", "canvas"),
}


@dataclass(slots=True, eq=False)
class Node:
    role: str
    name: str = ""
    value: str | None = None
    states: tuple[str, ...] = ()
    # How to reach it again. Equal for the same element in two trees.
    key: Hashable = None
    interactive: bool = False
    children: list["Node"] = field(default_factory=list)
    # Its place among those of its role and name in a page or window, and their number.
    twins: tuple[int, int] | None = None


def walk(roots: Iterable[Node]) -> Iterator[Node]:
    pending = list(roots)[::-1]
    while pending:
        yield (node := pending.pop())
        pending += node.children[::-1]


def numbered(roots: list[Node]) -> list[Node]:
    for root in roots:
        alike: dict[tuple[str, str], list[Node]] = {}
        for node in walk([root]):
            alike.setdefault((node.role, node.name), []).append(node)
        for nodes in alike.values():
            for place, node in enumerate(nodes, 1):
                node.twins = place, len(nodes)
    return roots


class Refs:
    """A number is never given twice in a box, so an old ref cannot come to mean something else."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, str] = {}
        self._nodes: dict[str, Node] = {}
        self.issued = 0
        # In a fork: the ref here of each that the first box's steps used.
        self.inherited: dict[str, str] = {}

    def of(self, node: Node) -> str:
        if not (ref := self._by_key.get(node.key)):
            if len(self._nodes) >= MOST_REFS:
                oldest = set(itertools.islice(self._by_key, MOST_REFS // 2))
                self.forget(oldest.__contains__)
            self.issued += 1
            ref = self._by_key[node.key] = f"@e{self.issued}"
        twins = node.twins or (earlier.twins if (earlier := self._nodes.get(ref)) else None)
        self._nodes[ref] = Node(node.role, node.name, key=node.key, interactive=node.interactive, twins=twins)
        return ref

    def node(self, ref: str) -> Node | None:
        return self._nodes.get(ref)

    def forget(self, gone: Callable[[Hashable], bool]) -> None:
        for key in list(filter(gone, self._by_key)):
            del self._nodes[self._by_key.pop(key)]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_NAME else f"{text[:LONGEST_NAME]}…"


def element_of(node: Node, refs: Refs, depth: int = 0, *, with_ref: bool = True) -> Element:
    ref = refs.of(node) if with_ref and node.key is not None else None
    return Element(depth, node.role, _cut(node.name), node.value and _cut(node.value), node.states, ref)


def _elements(roots: list[Node], refs: Refs, *, interactive: bool) -> Iterator[Element]:
    pending = [(root, 0) for root in reversed(roots)]
    while pending:
        node, depth = pending.pop()
        if not interactive or node.interactive or node.role in ("page", "window", "dialog", "alertdialog"):
            wants_ref = node.interactive or node.role in LANDMARKS or "scrollable" in node.states
            yield element_of(node, refs, depth, with_ref=wants_ref)
            depth += 1
        pending += [(child, depth) for child in reversed(node.children)]


def _changes(before: list[Element], after: list[Element]) -> Iterator[Element]:
    """In the order of the page, so that an element's old line comes just before its new one."""

    def only_in(ours: list[Element], theirs: list[Element], change: Change) -> Iterator[tuple[int, Element]]:
        """Each with the number of unchanged elements before it."""
        matched, unchanged = Counter(theirs), 0
        for element in ours:
            matched[element] -= 1
            if matched[element] < 0:
                yield unchanged, replace(element, change=change)
            else:
                unchanged += 1

    placed = [*only_in(before, after, "removed"), *only_in(after, before, "added")]
    return (element for _, element in sorted(placed, key=lambda pair: pair[0]))


def snapshot(
    roots: list[Node],
    refs: Refs,
    *,
    interactive: bool,
    limit: int,
    since: list[Node] | None = None,
    partial: bool = False,
) -> Snapshot:
    """`partial` says that the tree itself was not read to its end."""
    found = _elements(roots, refs, interactive=interactive)
    if since is not None:
        found = _changes(list(_elements(since, refs, interactive=interactive)), list(found))
    lines: list[str] = []
    elements, room = [], max(limit, 100) * CHARACTERS_A_LINE
    signs = {None: "", "added": "+ ", "removed": "- "}
    for element in found:
        if len(lines) == limit or room < 0:
            partial = True
            break
        elements.append(element)
        lines.append(f"{signs[element.change]}{'  ' * min(element.depth, DEEPEST_INDENT)}{element}")
        room -= len(lines[-1])
    if partial:
        lines.append(
            f"(cut at the limit of {limit} lines; narrow it with --interactive or --within TARGET, or raise --limit)"
        )
    return Snapshot("\n".join(lines) or ("(nothing)" if since is None else "(nothing changed)"), elements, partial)
