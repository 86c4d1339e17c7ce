"""The handlers that let other tools use the box's Chromium and its logins."""

HANDLER_MODULES = ("connections", "logins")
