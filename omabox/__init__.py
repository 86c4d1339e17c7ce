"""A whole desktop for every AI agent, none of it on the user's."""

from omabox.errors import BoxDied, NoSuchBox, OmaboxError, PersonHasControl, Refused, Stopped, TimedOut, UsageError

TYPE_CHECKING = False  # Importing typing would slow every process of a box.
if TYPE_CHECKING:
    from omabox.api.box import Box

__version__ = "0.1.0"
__all__ = [
    "Box",
    "BoxDied",
    "NoSuchBox",
    "OmaboxError",
    "PersonHasControl",
    "Refused",
    "Stopped",
    "TimedOut",
    "UsageError",
]


def __getattr__(name: str) -> "type[Box]":
    if name != "Box":
        raise AttributeError(f"module 'omabox' has no attribute {name!r}")
    from omabox.api.box import Box

    return Box
