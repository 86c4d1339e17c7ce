"""A solver for each task. A solver knows its task's rules and layout, and reads everything else from the page."""

from benchmarks.miniwob.solvers import (
    clicking,
    dragging,
    figures,
    forms,
    games,
    geometry,
    inbox,
    moving,
    reading,
    shopping,
    sites,
    widgets,
)
from benchmarks.miniwob.solvers.registry import SOLVERS

__all__ = [
    "SOLVERS",
    "clicking",
    "dragging",
    "figures",
    "forms",
    "games",
    "geometry",
    "inbox",
    "moving",
    "reading",
    "shopping",
    "sites",
    "widgets",
]
