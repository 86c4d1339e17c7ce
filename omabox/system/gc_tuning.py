"""For omabox's own processes: starting sooner, and staying small."""

import gc
import sys

# Importing makes many objects and no garbage.
FEW_COLLECTIONS = 50_000


def start() -> None:
    gc.set_threshold(FEW_COLLECTIONS)


def without_tls() -> None:
    """asyncio then does without OpenSSL."""
    sys.modules["ssl"] = None  # type: ignore[assignment]


def settle() -> None:
    """Once all is loaded: that need never be searched for garbage, and the rest soon."""
    gc.freeze()
    gc.set_threshold(2000)
