"""The handlers for the box's Chromium."""

HANDLER_MODULES = ("tabs", "page_input", "page_reading")
