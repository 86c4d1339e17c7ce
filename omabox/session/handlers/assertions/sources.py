"""What an assertion needs of a page or of native apps, so that one set of conditions serves both."""

from collections.abc import Awaitable, Callable, Collection
from typing import Protocol, TypeVar

from omabox.actions.text import WindowText
from omabox.elements.targets import FIELDS
from omabox.elements.tree import Node

T = TypeVar("T")


def value_of(node: Node) -> str | None:
    """Return a node's value. A tree gives none for an empty field, whose value is the empty text."""
    if node.role in FIELDS:
        return node.value or ""
    return node.value


class Source(Protocol):
    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Call `attempt` until it stops raising NotYet. Raise TimedOut at the action's timeout."""

    async def matches(self, target: str, preferred_roles: Collection[str] = (), *, every: bool = False) -> list[Node]:
        """Return the visible matches. Raise Missing only if it is certain that there is none."""

    async def text(self, node: Node) -> str:
        """Return what one of the last matches shows."""

    async def value(self, node: Node) -> str | None:
        """Return what a field holds, or None if the node is no field."""

    def states(self, node: Node) -> Collection[str]: ...

    async def tree(self, node: Node | None) -> list[Node]:
        """Return the whole tree of one of the last matches, or with None that of everything."""

    async def texts(self) -> list[WindowText]:
        """Return all the text that is on show."""
