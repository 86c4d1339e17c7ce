"""What the server does for each action.

Each module of `omabox.actions` has a module or a folder of the same name here, and importing that registers its
handlers. A folder names the modules that hold handlers in `HANDLER_MODULES`.
"""

import importlib
from typing import Any

from omabox.actions.base import Action
from omabox.session.handlers.registry import HANDLERS, Handler


def handler_for(action: type[Action[Any]]) -> Handler:
    """Return the action's handler. It is loaded on first use, so a box pays only for what it does."""
    if action not in HANDLERS:
        feature = action.__module__.rpartition(".")[2]
        handlers = importlib.import_module(f"{__name__}.{feature}")
        for module in getattr(handlers, "HANDLER_MODULES", ()):
            importlib.import_module(f"{handlers.__name__}.{module}")
    return HANDLERS[action]
