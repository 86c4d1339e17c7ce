"""The handler that streams a screen to the live page."""

HANDLER_MODULES = ("streaming",)
