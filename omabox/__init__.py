"""A whole desktop for every AI agent, none of it on the user's."""

from omabox.errors import BoxDied, NoSuchBox, OmaboxError, PersonHasControl, Refused, Stopped, TimedOut, UsageError

TYPE_CHECKING = False  # Importing typing would slow every process of a box.
if TYPE_CHECKING:
    from omabox.api.box import Box
    from omabox.api.expectations import expect
    from omabox.api.locators import Locator

__version__ = "0.2.0"
__all__ = [
    "Box",
    "BoxDied",
    "Locator",
    "NoSuchBox",
    "OmaboxError",
    "PersonHasControl",
    "Refused",
    "Stopped",
    "TimedOut",
    "UsageError",
    "expect",
]
# Each is imported from its module on first use.
_LAZY = {"Box": "omabox.api.box", "Locator": "omabox.api.locators", "expect": "omabox.api.expectations"}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'omabox' has no attribute {name!r}")
    import importlib

    return getattr(importlib.import_module(_LAZY[name]), name)
