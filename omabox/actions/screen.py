"""Looking at a screen, and waiting for it."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, Action, ScreenIndex, Seconds
from omabox.actions.elements import Element
from omabox.actions.values import Change, Region

ImageFormat = Literal["png", "jpeg"]

# A screen has settled when it has not changed for this long.
QUIET = 0.3
# In an image file, this comes before its View as JSON.
VIEW_KEY = b"omabox-view\0"


class View(Struct):
    """What a picture shows. The picture carries it, so that a pixel of it can be found again."""

    screen: int
    # The address of the window that `region` is relative to, if it is not relative to the screen.
    window: str | None
    region: Region
    width: int
    height: int


class Picture(Struct):
    # None, with no image, if only changes were asked for and there are none.
    view: View | None
    format: ImageFormat
    image: bytes
    # Those whose refs are drawn on it.
    marks: list[Element] = []


class Shot(Action[Picture]):
    """Take a screenshot. `fit` caps its longer side; `changed` crops it to what is new since the last one.

    `marks` draws the refs of pages and widgets on it.
    """

    screen: ScreenIndex = 0
    window: str | None = None
    region: Region | None = None
    fit: Annotated[int, Meta(ge=1)] | None = None
    changed: bool = False
    format: ImageFormat = "png"
    marks: bool = False


class WaitStill(Action[Change]):
    """Wait until the screen has not changed for `quiet` seconds. A caret does not count."""

    replays: ClassVar[bool] = True
    region: Region | None = None
    screen: ScreenIndex = 0
    window: str | None = None
    quiet: Seconds = QUIET
    timeout: Seconds = DEFAULT_TIMEOUT


class WaitChange(Action[Change]):
    """Wait until the screen differs from what it shows now. A caret does not count."""

    region: Region | None = None
    screen: ScreenIndex = 0
    window: str | None = None
    timeout: Seconds = DEFAULT_TIMEOUT
