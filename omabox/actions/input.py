"""The pointer and the keyboard. Coordinates are pixels of a screen's full screenshot, or of a window's."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, PROMPT_DEADLINE, Action, ScreenIndex, Seconds
from omabox.actions.values import Change

Button = Literal["left", "right", "middle"]
PointerButton = Literal["left", "right", "middle", "back", "forward"]
Direction = Literal["up", "down", "left", "right"]

# Hyprland drops an app that falls about this far behind on its key events.
MAX_TYPED = 10_000


class InputResult(Struct):
    # Set by `wait`.
    change: Change | None = None


class Text(Struct, tag="text"):
    """Text to type as it stands. With `secret`, a name for it, it is kept out of all that is reported."""

    secret_field: ClassVar[str] = "text"
    text: str
    secret: str = ""


class Combo(Struct, tag="combo"):
    """A key with any modifiers, such as `ctrl+shift+t`."""

    combo: str


class PasswordSpan(Struct):
    """The characters of one step that went into a password field. The server tells the keeper, for the trace."""

    step: int
    start: int
    end: int


class Click(Action[InputResult]):
    """Click at a pixel. `mods` are held meanwhile, as in `ctrl+shift`."""

    blind: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    x: int
    y: int
    button: PointerButton = "left"
    double: bool = False
    mods: str = ""
    screen: ScreenIndex = 0
    window: str | None = None
    wait: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT
    triple: bool = False


class Move(Action[InputResult]):
    """Move the pointer to a pixel."""

    blind: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    x: int
    y: int
    screen: ScreenIndex = 0
    window: str | None = None
    wait: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class Drag(Action[InputResult]):
    """Press at one pixel, move to another, by way of any in `via`, and release."""

    blind: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    x1: int
    y1: int
    x2: int
    y2: int
    button: Button = "left"
    mods: str = ""
    screen: ScreenIndex = 0
    window: str | None = None
    wait: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT
    via: Annotated[list[tuple[int, int]], Meta(max_length=500)] = []


class HoldButton(Action[InputResult]):
    """Press a button where the pointer is and keep it down, or let it go."""

    drives: ClassVar[bool] = True
    blind: ClassVar[bool] = True
    down: bool
    button: PointerButton = "left"


class PointerPlace(Struct):
    screen: int
    x: int
    y: int


class FindPointer(Action[PointerPlace]):
    """Where the pointer is."""


class HoldKeys(Action[InputResult]):
    """Keep a combination down for a while."""

    drives: ClassVar[bool] = True
    blind: ClassVar[bool] = True
    combo: str
    seconds: Annotated[float, Meta(ge=0, le=300)]

    def deadline(self) -> float:
        return PROMPT_DEADLINE + self.seconds


class Scroll(Action[InputResult]):
    """Turn the wheel by some notches: at a pixel, in the middle of a window, or where the pointer is."""

    blind: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    direction: Direction
    notches: Annotated[int, Meta(ge=1, le=1000)] = 3
    at: tuple[int, int] | None = None
    mods: str = ""
    screen: ScreenIndex = 0
    window: str | None = None
    wait: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class Keys(Action[InputResult]):
    """Press combinations and type text, in order, after focusing `window` or `screen` if one is given."""

    blind: ClassVar[bool] = True
    drives: ClassVar[bool] = True

    steps: Annotated[list[Text | Combo], Meta(min_length=1, max_length=MAX_TYPED)]
    screen: ScreenIndex | None = None
    window: str | None = None
    wait: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT

    def deadline(self) -> float:
        return 4 * PROMPT_DEADLINE + self.timeout
