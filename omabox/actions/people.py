"""Watching a box, driving it by hand, and who has control of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from omabox.actions.base import Action, Control, Done, Effect, Handwritten, Names
from omabox.actions.fields import Argument, Meaning, Option
from omabox.actions.input import MAX_TYPED
from omabox.actions.meanings import DEFAULT_TIMEOUT, ScreenIndex, TimeLimit, Timeout
from omabox.actions.reports import Report
from omabox.errors import UsageError

Side = Annotated[int, Meta(ge=1, le=8192)]
Code = Annotated[int, Meta(ge=0, lt=2**32)]
REASON_HELP = "What the person should do."
HandoverLimit = Annotated[Timeout | None, Option("Stop waiting after this long. The request stands.")]


def _parse_switch(word: str) -> bool:
    if word not in ("on", "off"):
        raise UsageError(f"{word!r} is neither on nor off", hint="write one of them")
    return word == "on"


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

    abstract = True


class Handover(ControlAction):
    """Ask for a person, and wait until they have released the box."""

    names = Names(cli=Handwritten("handover"), python=Handwritten("handover"), mcp="hand_over handover")
    effect = Effect.CONTROL

    reason: Annotated[str, Meta(min_length=1, max_length=500), Argument(REASON_HELP)]
    timeout: HandoverLimit = None


class CancelHandover(ControlAction):
    """Withdraw a request that nobody has taken up."""

    names = Names(cli=Handwritten("handover --cancel"), python="cancel_handover", mcp="box cancel_handover")
    effect = Effect.CONTROL


class WaitControl(ControlAction):
    """Wait until the agent has the box again."""

    names = Names(cli="wait control", python="wait_control", mcp="wait control")
    effect = Effect.CONTROL

    timeout: TimeLimit = DEFAULT_TIMEOUT


class Takeover(ControlAction):
    """Take the box from the agent."""

    names = Names(cli=Handwritten("takeover"), python="takeover")
    effect = Effect.PERSON


class Release(ControlAction):
    """Give the box back to the agent."""

    names = Names(cli="release", python="release")
    effect = Effect.PERSON


class Halt(ControlAction):
    """Cut short all that agents are doing in the box."""

    names = Names(python="halt", mcp="box halt")
    effect = Effect.WATCH


class KeysToBox(ControlAction):
    """Have your SUPER keys follow the focus and the pointer into the box's window."""

    names = Names(cli="keys-to-box", python="keys_to_box")
    effect = Effect.PERSON

    on: Annotated[bool | None, Meaning(metavar="on|off", parse=_parse_switch), Argument("Left out, it only asks.")] = (
        None
    )

    def report(self, result: Status) -> Report:
        state = "on" if result.keys_to_box else "off"
        return Report(result, state if self.on is None else "")


class Attend(ControlAction):
    """Stream a Status at each change. The box's window holds this open."""

    effect = Effect.WATCH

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

    names = Names(mcp="box watch")
    effect = Effect.WATCH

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
    """The pointer's place, in fractions of the screen."""

    x: Annotated[float, Meta(ge=0, lt=1)]
    y: Annotated[float, Meta(ge=0, lt=1)]


class TouchEvent(MotionEvent):
    """Where a finger came down. The pointer rests there first, since no motion has led up to it."""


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
    """Text from the live page. A page knows what a key means and not its code, so it sends this and the next two."""

    text: Annotated[str, Meta(max_length=MAX_TYPED)]


class ComboEvent(Event):
    combo: Annotated[str, Meta(max_length=100)]


class HeldEvent(Event):
    """The modifiers to hold while the pointer is used."""

    mods: list[Literal["ctrl", "shift", "alt", "super"]]


class ClipboardKeyEvent(Event):
    """Press the keys that copy or paste in the active window. A terminal has its own."""

    verb: Literal["copy", "paste"]


class ScreenEvent(Event):
    """The page now shows this screen, so later input goes there."""

    screen: ScreenIndex


PointerEvent = MotionEvent | TouchEvent | ButtonEvent | AxisEvent
PageKeyEvent = TypedEvent | ComboEvent | HeldEvent | ClipboardKeyEvent
InputEvent = KeymapEvent | KeyEvent | ModifiersEvent | LiftEvent | ScreenEvent | PointerEvent | PageKeyEvent
# A TypedEvent has been dealt with, or the box's clipboard has changed.
DriveReport = Literal["typed", "copied"]


class Drive(Action[Done]):
    """Take a person's own keyboard and mouse, as an InputEvent in each DATA message. All is released at the end."""

    effect = Effect.PERSON

    screen: ScreenIndex = 0
    # Whether to send a DriveReport back, as DATA, whenever there is one.
    reports: bool = False

    def deadline(self) -> None:
        return None


class AwaitNoInput(Action[Done]):
    """Return once cancelled input has stopped, and its keys are up."""

    effect = Effect.INTERNAL
