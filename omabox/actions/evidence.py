"""What the keeper asks a box for its trace: pictures of the screens, and the state of things at a failure."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from omabox.actions.base import Action, Effect
from omabox.actions.people import Side


class Patch(Struct):
    """Whole rows of a screen, from row `top` on."""

    top: Annotated[int, Meta(ge=0)]
    png: bytes


class ScreenChanges(Struct):
    width: Side
    height: Side
    patches: list[Patch]


class Changes(Struct):
    """How each screen differs from the previous picture of it."""

    screens: list[ScreenChanges] = []
    # A secret may be on show, so no picture was taken.
    is_withheld: bool = False


class ButtonPlace(Struct):
    """Where a pointer button went down or up, in pixels of a screen. The server sends it on the action's channel."""

    screen: int
    x: int
    y: int
    down: bool


class TakeTracePicture(Action[Changes]):
    """Return the rows of the screens that have changed since the last call, or with `whole` all of them."""

    effect = Effect.INTERNAL

    whole: bool = False
    # Wait for a frame that is scheduled. Without it, the picture is of the last one that was finished.
    await_due: bool = False
    # Wait for the pause that the pointer makes before it acts, when nothing else needs the processor.
    await_hover: bool = False


class LogEnd(Struct):
    # Such as "job 1 (meld)".
    source: str
    text: str


class ReadLogEnds(Action[list[LogEnd]]):
    """Return the end of what the newest jobs have printed, and for a step on a page its console."""

    effect = Effect.INTERNAL

    on_a_page: bool = False
    tab: int | None = None


class Tree(Struct):
    of: Literal["page", "widgets"]
    # A snapshot's lines without refs, or in brackets why there are none.
    text: str


class ReadTree(Action[Tree]):
    """Read a page or every window. It starts no browser, and leaves refs and `--changed` as they are."""

    effect = Effect.INTERNAL

    on_a_page: bool = False
    tab: int | None = None
