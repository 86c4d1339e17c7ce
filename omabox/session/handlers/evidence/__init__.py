"""The handlers of the keeper's questions for the trace."""

HANDLER_MODULES = ("pictures", "failures")
