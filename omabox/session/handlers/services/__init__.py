"""The handlers for the keyring, notifications and the tray."""

HANDLER_MODULES = ("secrets", "notifications", "tray")
