"""Which solver plays which task."""

from collections.abc import Callable

from benchmarks.miniwob.harness import Solver

SOLVERS: dict[str, Solver] = {}


def solves(*tasks: str) -> Callable[[Solver], Solver]:
    """Register the decorated function as the solver of these tasks."""

    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks, solver))
        return solver

    return register
