"""The handlers that read the text of windows."""

HANDLER_MODULES = ("reading", "waiting")
