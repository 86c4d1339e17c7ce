"""The handlers for the box's Chromium."""

HANDLER_MODULES = ("tabs", "dialogs", "uploads", "page_input", "page_reading", "page_scripts", "page_shots")
