"""The handlers for screenshots, and for waiting on a screen."""

HANDLER_MODULES = ("shots",)
