"""The handler that compares a picture with its baseline."""

HANDLER_MODULES = ("comparing",)
