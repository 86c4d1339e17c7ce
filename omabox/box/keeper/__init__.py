"""The keeper: one process for each box, on the host, through which every action passes."""

STOP_SIGNALS = (1, 2, 15)  # HUP, INT and TERM, without the cost of importing `signal` before the fork.
