"""What identifies an item of the shell."""

from dataclasses import dataclass, field

from omabox.actions.windows import Layer, Window
from omabox.elements.retries import NotYet
from omabox.elements.targets import describe
from omabox.elements.tree import Node

HIDDEN_HINT = "it may need a setting, or hardware from `omabox up --fake all`"


@dataclass(frozen=True)
class ShellItem:
    """It is the `key` of the item's Node. Only the shell's process and the probe's number for the item count."""

    pid: int
    id: int
    # The layer or the window that it is in, or that its popup belongs to.
    surface: Window | Layer = field(compare=False)
    # The corner of its own window, in logical pixels from that surface's.
    origin: tuple[int, int] = field(compare=False)
    object_name: str = field(default="", compare=False)
    # It is a plugin with a panel that is closed.
    has_panel: bool = field(default=False, compare=False)


def is_hidden(node: Node) -> bool:
    """Return whether this is a plugin whose widget is not visible, or has no size."""
    return isinstance(node.key, ShellItem) and "hidden" in node.states


def hidden_error(node: Node) -> NotYet:
    return NotYet(f"{describe(node)} has hidden itself", hint=HIDDEN_HINT)
