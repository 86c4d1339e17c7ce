"""Watching a box, driving it by hand, and who has control of it."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, Action, Control, Done, ScreenIndex, Seconds
from omabox.actions.input import MAX_TYPED

Side = Annotated[int, Meta(ge=1, le=8192)]
Code = Annotated[int, Meta(ge=0, lt=2**32)]


class Status(Struct):
    control: Control
    # Why the agent asked for a person.
    reason: str | None
    interactive: bool
    keys_to_box: bool

    @property
    def person_drives(self) -> bool:
        return self.interactive or self.control == "person"


class ControlAction(Action[Status]):
    """The keeper answers these itself, whoever has control."""

    abstract: ClassVar[bool] = True


class Handover(ControlAction):
    """Ask for a person, and wait until they have released the box. After a time-out the request stands."""

    reason: Annotated[str, Meta(min_length=1, max_length=500)]
    timeout: Seconds | None = None


class CancelHandover(ControlAction):
    """Withdraw a request that nobody has taken up."""


class WaitControl(ControlAction):
    """Wait until the agent has the box again."""

    timeout: Seconds | None = DEFAULT_TIMEOUT


class Takeover(ControlAction):
    """Take the box from the agent."""

    person_only: ClassVar[bool] = True


class Release(ControlAction):
    """Give the box back to the agent."""

    person_only: ClassVar[bool] = True


class Halt(ControlAction):
    """Cut short all that agents are doing in the box."""

    watches: ClassVar[bool] = True


class KeysToBox(ControlAction):
    """Whether SUPER keys follow the focus and the pointer into the box's window. None only asks."""

    person_only: ClassVar[bool] = True

    on: bool | None = None


class Attend(ControlAction):
    """Held open by the box's window. It streams a Status at each change."""

    watches: ClassVar[bool] = True
    # False for a page, which an interactive box outlasts.
    window: bool = True

    def deadline(self) -> None:
        return None


class Band(Struct, array_like=True):
    """Whole rows of XRGB pixels from row `top` on, compressed with deflate."""

    top: Annotated[int, Meta(ge=0)]
    pixels: bytes


class Update(Struct):
    width: Side
    height: Side
    stride: Annotated[int, Meta(ge=4, le=4 * 8192)]
    # What has changed since the last update.
    bands: list[Band]
    pointer: tuple[int, int] | None


class Watch(Action[Done]):
    """Stream a screen: an Update for each DATA message sent, as soon as something differs."""

    watches: ClassVar[bool] = True

    screen: ScreenIndex = 0
    # Shrinks the picture to fit.
    within: tuple[Side, Side] | None = None

    def deadline(self) -> None:
        return None


class Event(Struct, tag=True, array_like=True):
    pass


class KeymapEvent(Event):
    text: Annotated[bytes, Meta(max_length=2**20)]


class KeyEvent(Event):
    code: Code
    down: bool


class ModifiersEvent(Event):
    depressed: Code
    latched: Code
    locked: Code
    group: Code


class MotionEvent(Event):
    """In fractions of the screen."""

    x: Annotated[float, Meta(ge=0, lt=1)]
    y: Annotated[float, Meta(ge=0, lt=1)]


class ButtonEvent(Event):
    code: Code
    down: bool


class AxisEvent(Event):
    axis: Literal[0, 1]
    distance: Annotated[float, Meta(ge=-100_000, le=100_000)]
    # 0 for a touchpad.
    notches: Annotated[int, Meta(ge=-1000, le=1000)]


class LiftEvent(Event):
    """Release every key."""


class TypedEvent(Event):
    """From a page, which knows what a key means and not the keymap. So are the next two."""

    text: Annotated[str, Meta(max_length=MAX_TYPED)]


class ComboEvent(Event):
    combo: Annotated[str, Meta(max_length=100)]


class HeldEvent(Event):
    """The modifiers to hold while the pointer is used."""

    mods: list[Literal["ctrl", "shift", "alt", "super"]]


PointerEvent = MotionEvent | ButtonEvent | AxisEvent
PageKeyEvent = TypedEvent | ComboEvent | HeldEvent
InputEvent = KeymapEvent | KeyEvent | ModifiersEvent | LiftEvent | PointerEvent | PageKeyEvent


class Drive(Action[Done]):
    """A person's own keyboard and mouse. Each DATA message is an InputEvent. All is released when it ends."""

    person_only: ClassVar[bool] = True

    screen: ScreenIndex = 0

    def deadline(self) -> None:
        return None


class AwaitNoInput(Action[Done]):
    """Returns once cancelled input has stopped, and its keys are up."""

    internal: ClassVar[bool] = True
