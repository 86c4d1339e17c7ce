"""The handlers for windows, layers and hyprctl."""

HANDLER_MODULES = ("windows", "hyprctl")
