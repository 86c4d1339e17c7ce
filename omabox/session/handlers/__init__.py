"""What the server does for each action. Importing a module registers its handlers."""

from omabox.session.handlers import (
    commands,
    desktop,
    hyprctl,
    jobs,
    keyboard,
    lifetime,
    network,
    notifications,
    people,
    pointer,
    screen,
    secrets,
    transfers,
    tray,
    windows,
)
from omabox.session.handlers.registry import HANDLERS

__all__ = [
    "HANDLERS",
    "commands",
    "desktop",
    "hyprctl",
    "jobs",
    "keyboard",
    "lifetime",
    "network",
    "notifications",
    "people",
    "pointer",
    "screen",
    "secrets",
    "transfers",
    "tray",
    "windows",
]
