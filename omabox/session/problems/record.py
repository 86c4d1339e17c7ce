"""The problems that have come up since the last look, and the crashes that no caller has been told of."""

import re
from collections import deque

from omabox.actions.problems import Problem
from omabox.session.problems.crashes import Crash

MAX_DISTINCT = 1000
MAX_CRASHES = 50
# A repeat may differ in these.
ADDRESS = re.compile(r"0x[0-9a-fA-F]{6,}")


def _key_of(source: str, message: str) -> tuple[str, str]:
    return source, ADDRESS.sub("", message)


class ProblemRecord:
    def __init__(self) -> None:
        self._tally: dict[tuple[str, str], Problem] = {}
        self._crashes: deque[Crash] = deque(maxlen=MAX_CRASHES)
        self._untold: deque[Crash] = deque(maxlen=MAX_CRASHES)
        self._unmentioned: list[Problem] = []
        # How many crashes there have been in the box's life.
        self.crash_count = 0

    def add(self, problem: Problem) -> None:
        key = _key_of(problem.source, problem.message)
        if key not in self._tally and len(self._tally) >= MAX_DISTINCT:
            # A flood of warnings must not hide an error, so each severity is counted apart.
            problem = Problem("the box", problem.severity, f"a further {problem.severity}, which was not kept")
            key = problem.source, problem.message
        if key in self._tally:
            self._tally[key].count += problem.count
            return
        self._tally[key] = problem
        if problem.severity == "error":
            self._unmentioned.append(problem)

    def has(self, problem: Problem) -> bool:
        return _key_of(problem.source, problem.message) in self._tally

    def forget_sources(self, sources: list[str]) -> None:
        self._tally = {key: problem for key, problem in self._tally.items() if problem.source not in sources}
        self._unmentioned = [problem for problem in self._unmentioned if problem.source not in sources]

    def mention_all(self) -> list[Problem]:
        """Return all but the crashes, which then count as mentioned. The next look still has them."""
        self._unmentioned = []
        return list(self._tally.values())

    def add_crash(self, crash: Crash) -> None:
        self._crashes.append(crash)
        self._untold.append(crash)
        self.crash_count += 1

    def mark_told(self, crash: Crash) -> None:
        """Send no note about the crash, since an error tells of it. The next look still lists it."""
        if crash in self._untold:
            self._untold.remove(crash)

    def forget(self, crash: Crash) -> None:
        self.mark_told(crash)
        if crash in self._crashes:
            self._crashes.remove(crash)

    def outdate(self, source: str, why: str) -> None:
        """Turn a source's problems into warnings, since its code has changed. Drop any crash already reported."""
        crashes = [(crash, self._with_its_cause(crash)) for crash in self._crashes if crash.source == source]
        outdated = [problem for crash, problem in crashes if crash in self._untold]
        outdated += [self._tally.pop(key) for key in list(self._tally) if key[0] == source]
        self._unmentioned = [problem for problem in self._unmentioned if problem.source != source]
        for crash, _ in crashes:
            self.forget(crash)
        for problem in outdated:
            self.add(Problem(f"{source} ({why})", "warning", problem.message, problem.count))

    def take_unmentioned(self) -> list[Problem]:
        """Return the errors that are new since the last call, and since the last look. The next look still has them."""
        unmentioned, self._unmentioned = self._unmentioned, []
        return unmentioned

    def take_untold(self) -> list[Crash]:
        untold = list(self._untold)
        self._untold.clear()
        return untold

    def take(self) -> list[Problem]:
        """Return every problem, with the crashes first, and start afresh."""
        crashed = [self._with_its_cause(crash) for crash in self._crashes]
        others = list(self._tally.values())
        for emptied in (self._tally, self._crashes, self._untold, self._unmentioned):
            emptied.clear()
        return crashed + others

    def _with_its_cause(self, crash: Crash) -> Problem:
        """Describe a crash so that nothing is listed twice. The error that caused it becomes a part of it."""
        key = _key_of(crash.source, crash.last_error or "")
        if key in self._tally and self._tally[key].count == 1:
            del self._tally[key]
            return crash.problem(crash.last_error)
        return crash.problem(None)
