"""Searching with a caller's regular expression, under a time limit, since a slow one would block the server."""

import re
import signal
from collections.abc import Callable
from functools import lru_cache

from omabox.errors import TimedOut, UsageError
from omabox.system.deadlines import naming_the_factor, stretched

# Seconds of CPU for one search.
SEARCH_LIMIT = stretched(0.25)


class PatternTooSlow(TimedOut):
    """A search exceeded SEARCH_LIMIT."""


def _interrupt(*_: object) -> None:
    raise TimeoutError


# A wait searches the same texts repeatedly, and should pay for a slow one only once.
@lru_cache(256)
def _search_in_time(pattern: re.Pattern[str], text: str) -> bool | None:
    """Return whether the pattern is found in the text, or None if that takes too long to tell."""
    # Python runs signal handlers in the middle of a search.
    signal.signal(signal.SIGVTALRM, _interrupt)
    try:
        try:
            signal.setitimer(signal.ITIMER_VIRTUAL, SEARCH_LIMIT)
            return bool(pattern.search(text))
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return None


def searcher(pattern: str) -> Callable[[str], bool]:
    """Return a function that tells whether the pattern is found in a text, or raises PatternTooSlow."""
    try:
        compiled = re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        hint = "put a backslash before each of ()[]*+?. that stands for itself"
        raise UsageError(f"{pattern!r} is not a regular expression: {error}", hint=hint) from None

    def search(text: str) -> bool:
        found = _search_in_time(compiled, text)
        if found is None:
            problem = f"{pattern!r} takes too long to search for in {text[:100]!r}"
            raise PatternTooSlow(problem, hint=naming_the_factor("write it without one repetition inside another"))
        return found

    return search
