"""The handlers for native apps."""

HANDLER_MODULES = ("reading", "input", "fields", "choices")
