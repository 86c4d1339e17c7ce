"""Parts of a tree: what holds some text, and what an action has changed."""

import itertools
from collections.abc import Collection, Iterable
from dataclasses import replace

from msgspec import structs

from omabox.actions.elements import MOST_LINES, Snapshot, quoted
from omabox.elements import tree
from omabox.elements.targets import normalize_name
from omabox.elements.tree import Node, Refs, walk

ROWS = ("row", "listitem")
# A match comes with all that is in it or in its row, unless that is more than this many elements.
MAX_CONTEXT = 24
MAX_CHANGED_LINES = 40
NO_CHANGE = "no element has changed"


def holding(roots: Iterable[Node], text: str) -> list[Node]:
    """Return the nodes whose name, hint or value holds the text. Case and spacing do not count."""
    wanted = normalize_name(text)

    def holds(node: Node) -> bool:
        # A page's value is its address.
        words = (node.name, node.hint, None if node.role == "page" else node.value)
        return not node.unseen and any(wanted in normalize_name(each) for each in words if each)

    return list(filter(holds, walk(roots)))


def around(roots: list[Node], matches: Collection[Node]) -> list[Node]:
    """Return a copy of the tree that has only the matches, their rows and their ancestors."""
    parents = {child: node for node in walk(roots) for child in node.children}
    kept: set[Node] = set()
    for match in matches:
        line = [match]
        while line[-1] in parents:
            line.append(parents[line[-1]])
        kept.update(line)
        row = next((node for node in line if node.role in ROWS), match)
        for roots_of_context in ([row] if row in parents else [], _cells_of_layout_row(line)):
            context = list(walk(roots_of_context))
            if len(context) <= MAX_CONTEXT:
                kept.update(context)
    copies = {node: replace(node, is_match=node in matches) for node in kept}
    for node, copy in copies.items():
        copy.children = [copies[child] for child in node.children if child in kept]
    return [copies[root] for root in roots if root in kept]


def _cells_of_layout_row(line: list[Node]) -> list[Node]:
    """Return the cells of the innermost layout row that holds a node. `line` is the node and its ancestors."""
    for node, parent in itertools.pairwise(line):
        if node.layout_row:
            return [cell for cell in parent.children if cell.layout_row == node.layout_row]
    return []


def around_text(roots: list[Node], text: str) -> list[Node]:
    return around(roots, set(holding(roots, text)))


def with_note_if_empty(found: Snapshot, text: str) -> Snapshot:
    if not found.elements:
        found.text = f"(nothing holds {quoted(text)}; a long list may have only the rows near its view)"
    return found


def _for_comparison(roots: list[Node], remaining: Collection[object] | None = None) -> list[Node]:
    """Copy a tree without the focus, which moves with each click. A root that does not remain loses its children."""
    copies = {node: replace(node, states=tuple(s for s in node.states if s != "focused")) for node in walk(roots)}
    for node, copy in copies.items():
        copy.children = [copies[child] for child in node.children]
    for root in roots:
        if remaining is not None and root.key not in remaining:
            copies[root].children = []
    return [copies[root] for root in roots]


def what_changed(before: list[Node], after: list[Node], refs: Refs) -> str:
    """Return a snapshot of the changes. Of many, it has only some that were added."""
    since = _for_comparison(before, remaining={root.key for root in after})
    changes = tree.snapshot(_for_comparison(after), refs, interactive=False, limit=MOST_LINES, since=since).elements
    # A removed element's ref is of no use, and a changed one's is on its new line.
    listed = [structs.replace(each, ref=None) if each.change == "removed" else each for each in changes]
    if len(listed) > MAX_CHANGED_LINES:
        added = [index for index, each in enumerate(changes) if each.change == "added"]
        # A dialog's buttons matter more than the rows of its list, though they come after them.
        chosen = sorted(added, key=lambda index: changes[index].role in (*ROWS, "cell", "treeitem"))[:MAX_CHANGED_LINES]
        listed = [changes[index] for index in sorted(chosen)]
    lines = list(map(tree.line_of, listed))
    if len(listed) < len(changes):
        lines.append(f"({len(changes) - len(listed)} more lines have come or gone; take a snapshot)")
    return "\n".join(lines) or NO_CHANGE
