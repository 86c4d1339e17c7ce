"""A progress bar on stderr, if that is a terminal."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from omabox.host.printing import write

WIDTH = 30
REDRAW = 0.1


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.3g} {unit}" if unit != "B" else f"{size:.0f} B"
        size /= 1000
    return f"{size:.2f} GB"


def _bar(done: int, total: int) -> str:
    if not total:
        return size_text(done)
    share = min(done / total, 1)
    filled = "#" * round(share * WIDTH)
    return f"[{filled:<{WIDTH}}] {share:4.0%} of {size_text(total)}"


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yield a function that takes the bytes done and in all, which is 0 if unknown."""
    shown, drawn_at = os.isatty(2), 0.0

    def draw(done: int, total: int) -> None:
        nonlocal drawn_at
        if shown and time.monotonic() - drawn_at >= REDRAW:
            drawn_at = time.monotonic()
            write(2, f"\r{_bar(done, total)}\x1b[K".encode())

    try:
        yield draw
    finally:
        if drawn_at:
            write(2, b"\r\x1b[K")
