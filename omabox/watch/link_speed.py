"""Measuring how many bytes the link to a page can carry in a moment."""

import math

# An update should take about this many seconds to cross the link. A key's echo may have to wait behind two.
UPDATE_SECONDS = 0.15
FIRST_BUDGET = 48 * 1024
SMALLEST_BUDGET, LARGEST_BUDGET = 4 * 1024, 32 * 1024 * 1024
# A small update may pass in a burst, so it vouches only for one that is this many times larger.
MOST_GROWTH = 8


class LinkSpeed:
    def __init__(self) -> None:
        # How many bytes the next update may have.
        self.budget = FIRST_BUDGET
        self._round_trip = math.inf
        self._last_confirmed_at = -math.inf

    def note_delivery(self, size: int, sent_at: float, confirmed_at: float) -> None:
        """Learn from `size` bytes that the other end has confirmed. Deliveries are noted in order."""
        self._round_trip = min(self._round_trip, confirmed_at - sent_at)
        # Neither the link's delay nor the wait behind earlier bytes says anything about its speed.
        seconds = confirmed_at - max(sent_at + self._round_trip, self._last_confirmed_at)
        self._last_confirmed_at = confirmed_at
        fitting = int(size * UPDATE_SECONDS / max(seconds, UPDATE_SECONDS / MOST_GROWTH))
        if seconds <= UPDATE_SECONDS:
            self.budget = min(max(self.budget, fitting), LARGEST_BUDGET)
        elif size >= SMALLEST_BUDGET:
            # A smaller update that came late was held up by something other than its size.
            self.budget = max(min(self.budget, fitting), SMALLEST_BUDGET)
