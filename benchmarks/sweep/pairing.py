"""Pairing the controls of a snapshot with the objects that the oracle found.

Both lists are in the tree's order, and the pairs keep that order. Roles must agree, and names and sizes decide.
Positions only break ties, so that a control for which omabox has a wrong position is still paired with itself.
"""

import math

from benchmarks.sweep.oracle import Object
from omabox.actions.elements import Element

# For each role that the sweep works, the AT-SPI roles that it may have.
ROLES = {
    "button": {43, 62, 129},
    "togglebutton": {62},
    "checkbox": {7, 56},
    "switch": {7, 62, 130},
    "radio": {44},
    "combobox": {11},
    "textbox": {40, 60, 61, 79},
    "spinbutton": {52},
    "slider": {15, 51},
    "link": {88},
    "menuitem": {33, 35},
    "menuitemcheckbox": {8},
    "menuitemradio": {45},
    "tab": {37},
    "listitem": {32},
    "treeitem": {91},
    "cell": {56},
    "columnheader": {10, 57},
}


def plain(name: str) -> str:
    """Return a name without its mnemonic marks and its extra spaces, and with one spelling of an ellipsis."""
    return " ".join(name.replace("_", "").replace("&", "").replace("…", "...").split())


def _likeness(element: Element, candidate: Object, corner: tuple[int, int]) -> float:
    if candidate.role not in ROLES[element.role]:
        return -math.inf
    score = 1.0 + candidate.is_showing
    if element.name and plain(element.name) == plain(candidate.name):
        score += 4
    if rect := element.rect:
        x, y, width, height = candidate.extents
        if (rect.width, rect.height) == (width, height):
            score += 2
        distance = math.dist((rect.x - corner[0], rect.y - corner[1]), (x, y))
        score += 0.9 / (1 + distance / 100)
    return score


def pair(elements: list[Element], objects: list[Object], corner: tuple[int, int]) -> dict[str, Object]:
    """Return the object for each ref, by the alignment of most likeness. `corner` is where the window is."""
    known_roles = set().union(*ROLES.values())
    objects = [each for each in objects if each.role in known_roles]
    # best[row][column] is the most likeness that elements[row:] and objects[column:] can have.
    best = [[0.0] * (len(objects) + 1) for _ in range(len(elements) + 1)]
    for row in reversed(range(len(elements))):
        for column in reversed(range(len(objects))):
            together = _likeness(elements[row], objects[column], corner) + best[row + 1][column + 1]
            best[row][column] = max(together, best[row + 1][column], best[row][column + 1])
    pairs = {}
    row = column = 0
    while row < len(elements) and column < len(objects):
        if best[row][column] == best[row][column + 1]:
            column += 1
        elif best[row][column] == best[row + 1][column]:
            row += 1
        else:
            pairs[str(elements[row].ref)] = objects[column]
            row, column = row + 1, column + 1
    return pairs
