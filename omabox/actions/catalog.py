"""Finding declared actions. A module is imported only when one of its actions is used."""

import importlib
from typing import TYPE_CHECKING, Any

from omabox.actions import index

if TYPE_CHECKING:
    from omabox.actions.base import Action

# Each action adds itself as it is declared.
LOADED: "dict[str, type[Action[Any]]]" = {}


def action_named(name: str) -> "type[Action[Any]] | None":
    if name not in LOADED and name in index.MODULES:
        importlib.import_module(f"omabox.actions.{index.MODULES[name]}")
    return LOADED.get(name)


def every_action() -> "dict[str, type[Action[Any]]]":
    for name in index.MODULES:
        action_named(name)
    return LOADED
