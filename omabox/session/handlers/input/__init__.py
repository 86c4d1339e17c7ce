"""The handlers for the pointer and the keyboard."""

HANDLER_MODULES = ("pointer", "keyboard")
