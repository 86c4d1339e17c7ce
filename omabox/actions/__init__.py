"""The vocabulary that every front end, the keeper and the server share, and the link that carries it."""

# Importing a module declares its actions.
from omabox.actions import commands, desktop, input, network, people, plan, screen, services, transfers, windows

__all__ = ["commands", "desktop", "input", "network", "people", "plan", "screen", "services", "transfers", "windows"]
