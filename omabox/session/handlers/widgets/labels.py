"""Finding the control that a label or a row stands for, where the app has not tied the two together."""

from collections.abc import Collection

from omabox.actions.values import Region
from omabox.elements.tree import Node, walk
from omabox.session.handlers.widgets.found import Found


def control_of(found: Found, roles: Collection[str]) -> Found:
    """Return the control of one of these roles that a target stands for, or else the target itself.

    A row or a wrapper stands for the one such control in it. A label stands for a nameless one that is next to it
    on its right, or else right below it.
    """
    node = found.node
    if node.role in roles or not (found.is_in_shell or found.widget.parent):
        return found
    inside = [each for each in walk(node.children) if each.role in roles]
    if len(inside) == 1:
        return Found(inside[0], found.window)
    if node.role != "text" or not node.rect:
        return found
    others = {each: each.rect for each in walk(found.window.roots) if each.rect and each is not node}
    others = {each: rect for each, rect in others.items() if each.interactive or not each.children}
    nearest = _to_the_right(node.rect, others) or _below(node.rect, others)
    # Some drop-downs are named after the option that they show.
    if nearest and nearest.role in roles and nearest.name in ("", nearest.value):
        return Found(nearest, found.window)
    return found


def _to_the_right(label: Region, others: dict[Node, Region]) -> Node | None:
    middle = label.y + label.height / 2
    in_row = [node for node, rect in others.items() if rect.x >= label.x + label.width and rect.holds(rect.x, middle)]
    return min(in_row, key=lambda node: others[node].x, default=None)


def _below(label: Region, others: dict[Node, Region]) -> Node | None:
    strip = Region(label.x, label.y + label.height, label.width, label.height)
    touching = [node for node, rect in others.items() if rect.overlap(strip) and not rect.overlap(label)]
    return touching[0] if len(touching) == 1 else None
