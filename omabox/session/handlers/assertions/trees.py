"""A tree as a baseline holds it: a snapshot's lines, less all that differs from one run to the next."""

import difflib
import textwrap
from collections.abc import Collection, Hashable, Iterator

from omabox.actions.elements import Element
from omabox.elements.tree import Node

INDENT = "  "
PASSING_STATES = {"focused", "offscreen", "scrollable"}
MOST_DIFF_LINES = 60


def lines_of(nodes: list[Node], masked: Collection[Hashable]) -> Iterator[str]:
    """Yield a line for each node. Of one whose key is in `masked`, only the role is kept."""
    pending = [(node, 0) for node in reversed(nodes)]
    while pending:
        node, depth = pending.pop()
        if node.key is not None and node.key in masked:
            yield f"{INDENT * depth}{node.role} [masked]"
            continue
        if not node.unseen:
            # A page's value is its address, whose port may differ.
            value = None if node.role == "page" else node.value
            states = tuple(state for state in node.states if state not in PASSING_STATES)
            yield f"{INDENT * depth}{Element(0, node.role, node.name, value, states, hint=node.hint or None)}"
            depth += 1
        pending += [(child, depth) for child in reversed(node.children)]


def tidied(text: str) -> list[str]:
    """Return the lines of a baseline that a person may have edited."""
    lines = []
    for line in textwrap.dedent(text.replace("\r\n", "\n").expandtabs(len(INDENT))).split("\n"):
        if line.strip():
            depth = (len(line) - len(line.lstrip())) // len(INDENT)
            lines.append(INDENT * depth + line.strip())
    return lines


def difference(expected: list[str], seen: list[str]) -> str:
    lines = list(difflib.unified_diff(expected, seen, "expected", "last seen", lineterm="", n=2))
    if len(lines) > MOST_DIFF_LINES:
        lines[MOST_DIFF_LINES:] = [f"(and {len(lines) - MOST_DIFF_LINES} more lines)"]
    return "\n".join(lines)
