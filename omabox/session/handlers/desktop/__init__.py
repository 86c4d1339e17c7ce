"""The handlers for the shell, the theme, X11 and the screens."""

HANDLER_MODULES = ("programs", "screens")
