"""Working on the desktop itself: its screens, its shell and its theme."""

from typing import ClassVar, Literal

from msgspec import Struct

from omabox.actions.base import Action, Done, ScreenIndex
from omabox.actions.plan import START_DEADLINE
from omabox.actions.windows import Position

Rotation = Literal[0, 90, 180, 270]


class ScreenInfo(Struct):
    index: int
    name: str
    # Pixels of its screenshot, so swapped when it is turned on its side.
    size: tuple[int, int]
    scale: float
    rotate: int
    # Logical pixels, in Hyprland's layout of all screens.
    at: tuple[int, int]
    focused: bool


class Screens(Action[list[ScreenInfo]]):
    """List the screens."""


class AddScreen(Action[list[ScreenInfo]]):
    """Add a screen, by default like the first and to the right of the others. Returns all screens."""

    replays: ClassVar[bool] = True
    size: str | None = None
    scale: float | None = None
    rotate: Rotation = 0
    at: tuple[Position, Position] | None = None


class SetScreen(Action[list[ScreenInfo]]):
    """Change a screen. `size` is that before any rotation. Returns all screens."""

    replays: ClassVar[bool] = True
    screen: ScreenIndex
    size: str | None = None
    scale: float | None = None
    rotate: Rotation | None = None
    at: tuple[Position, Position] | None = None


class RemoveScreen(Action[list[ScreenInfo]]):
    """Remove a screen. Its windows move to another, and later screens count one less. Returns the rest."""

    replays: ClassVar[bool] = True
    screen: ScreenIndex


class RestartShell(Action[Done]):
    """Start the bar and the rest of the shell afresh, and return when they are drawn."""

    replays: ClassVar[bool] = True

    def deadline(self) -> float:
        return START_DEADLINE


class SetTheme(Action[Done]):
    """Switch an Omarchy box to one of Omarchy's or the user's themes."""

    replays: ClassVar[bool] = True
    name: str

    def deadline(self) -> float:
        return START_DEADLINE
