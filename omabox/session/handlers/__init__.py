"""What the server does for each action. Importing a module registers its handlers."""

import importlib
from typing import Any

from omabox.actions.base import Action
from omabox.session.handlers.registry import HANDLERS, Handler

# By the module that declares the actions. Each is loaded on first use, so a box pays only for what it does.
MODULES = {
    "browser": ["tabs", "page_input", "page_reading"],
    "commands": ["commands", "jobs"],
    "desktop": ["desktop"],
    "input": ["pointer", "keyboard"],
    "network": ["network"],
    "people": ["people"],
    "plan": ["lifetime"],
    "screen": ["screen"],
    "services": ["secrets", "notifications", "tray"],
    "transfers": ["transfers"],
    "widgets": ["widgets", "widget_input"],
    "windows": ["windows", "hyprctl"],
}


def handler_for(action: type[Action[Any]]) -> Handler:
    if action not in HANDLERS:
        for module in MODULES[action.__module__.rpartition(".")[2]]:
            importlib.import_module(f"{__name__}.{module}")
    return HANDLERS[action]
