"""For omabox's own processes: starting sooner, and staying small."""

import gc
import sys

# Importing makes many objects and no garbage.
STARTUP_THRESHOLD = 50_000


def start() -> None:
    gc.set_threshold(STARTUP_THRESHOLD)


def without_tls() -> None:
    """Keep asyncio from importing `ssl`, and so from loading OpenSSL."""
    sys.modules["ssl"] = None  # type: ignore[assignment]


def settle() -> None:
    """Exempt all that is loaded so far from garbage collection, and collect newer objects more often."""
    gc.freeze()
    gc.set_threshold(2000)
