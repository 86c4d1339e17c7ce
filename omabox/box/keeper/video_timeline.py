"""Where each moment of a recording is in its video, once time has been cut out or the picture held."""

from typing import NamedTuple

LONGEST_VIDEO = 3600


class Clip(NamedTuple):
    """A stretch of the recording, and the time at which it starts in the video. All are in seconds."""

    start: float
    end: float
    place: float


class Timeline:
    """Edits are made in order, and only times from the last edit on can be looked up."""

    def __init__(self) -> None:
        self._finished: list[Clip] = []
        self._start = self._place = 0.0

    def place_of(self, moment: float) -> float:
        return self._place + max(moment - self._start, 0)

    def cut(self, start: float, end: float) -> None:
        self._splice(start, end, self.place_of(start))

    def hold(self, moment: float, until_place: float) -> None:
        """Stop the picture at this moment, unless the video has already reached that place by then."""
        if self.place_of(moment) < until_place:
            self._splice(moment, moment, until_place)

    def _splice(self, end: float, next_start: float, next_place: float) -> None:
        self._finished.append(Clip(self._start, end, self._place))
        self._start, self._place = max(next_start, self._start), next_place

    def clips(self, end: float) -> list[Clip]:
        return [*self._finished, Clip(self._start, end, self._place)]
