"""What a search for widgets asks for and finds, and which widgets are in a container or a row."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from omabox.actions.widgets import OnWidget
from omabox.elements import targets
from omabox.elements.retries import NotYet
from omabox.elements.shell.keys import ShellItem
from omabox.elements.tree import Node, walk
from omabox.elements.widgets import roles
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.widget import Widget
from omabox.session.handlers.widgets.windows import WindowTree


@dataclass(frozen=True)
class Found:
    node: Node
    window: WindowTree

    @property
    def is_widget(self) -> bool:
        return isinstance(self.node.key, Widget)

    @property
    def is_in_shell(self) -> bool:
        return isinstance(self.node.key, ShellItem)

    @property
    def is_ocr(self) -> bool:
        return not (self.is_widget or self.is_in_shell)

    @property
    def widget(self) -> Widget:
        if not isinstance(self.node.key, Widget):
            # An app that is still starting may yet show its widgets.
            raise NotYet(
                f"{self} was read by OCR, which cannot tell a widget's state or contents",
                hint="use `omabox widget click TARGET` and `omabox keys COMBO`, and look with `omabox text`",
            )
        return self.node.key

    @property
    def toolkit(self) -> Toolkit:
        return self.window.toolkit_of(self.widget)

    def __str__(self) -> str:
        return targets.describe(self.node)


@dataclass
class Query(targets.Query):
    # Only nodes that pass this can match.
    condition: Callable[[Found], bool] | None = None
    # Those out of view count even if some are on show.
    wants_every_match: bool = False

    @classmethod
    def of(cls, action: OnWidget[Any], target: str, preferred_roles: Collection[str] = ()) -> "Query":
        return cls(target, action.role, action.within, action.nth, action.id, preferred_roles)


def inside(container: Found | None, candidates: list[Found]) -> list[Found]:
    """Return the candidates in a container. One with nothing in it, such as a label or a cell, stands for its row."""
    if not container:
        return candidates
    same_window = [each for each in candidates if each.window.surface.address == container.window.surface.address]
    for each in same_window:
        if each.node.key == container.node.key and (each.node.children or each.node.role in targets.CONTAINERS):
            below = set(walk(each.node.children))
            return [other for other in same_window if other.node in below]
    return [each for each in same_window if is_in_row_of(each.node, container.node)]


def is_in_row_of(node: Node, label: Node) -> bool:
    own, row = node.rect, label.rect
    if isinstance(node.key, Widget) and isinstance(label.key, Widget):
        # A row ends where its list or its scrolled view does.
        view = next((each for each in label.key.ancestors() if each.kind in roles.CLIPPING), None)
        if view and view not in node.key.ancestors():
            return False
        # Unlike a rectangle, a region is known for a widget that is out of view.
        own, row = node.key.region, label.key.region
    return bool(own and row and row.y <= own.y + own.height / 2 < row.y + row.height)
