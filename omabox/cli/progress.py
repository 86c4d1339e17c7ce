"""A progress bar on stderr, if that is a terminal."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from omabox.cli.output import write

WIDTH = 30
REDRAW = 0.1


def size_text(size: float) -> str:
    for unit in ("B", "kB", "MB"):
        if size < 1000:
            return f"{size:.3g} {unit}" if unit != "B" else f"{size:.0f} B"
        size /= 1000
    return f"{size:.2f} GB"


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes the bytes done and in all, which is 0 if unknown."""
    shown, drawn_at = os.isatty(2), 0.0

    def draw(done: int, total: int) -> None:
        nonlocal drawn_at
        if shown and time.monotonic() - drawn_at >= REDRAW:
            drawn_at = time.monotonic()
            share = min(done / total, 1) if total else 0
            bar = (
                f"[{'#' * round(share * WIDTH):<{WIDTH}}] {share:4.0%} of {size_text(total)}"
                if total
                else size_text(done)
            )
            write(2, f"\r{bar}\x1b[K".encode())

    try:
        yield draw
    finally:
        if drawn_at:
            write(2, b"\r\x1b[K")
