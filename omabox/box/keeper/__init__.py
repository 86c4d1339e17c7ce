"""The keeper: one process for each box, on the host, through which every action passes."""

import signal

STOP_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
