"""Assertions."""

HANDLER_MODULES = ("expecting",)
