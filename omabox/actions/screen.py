"""Looking at a screen, and waiting for it."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import Action, Effect, Handwritten, Names
from omabox.actions.elements import Element, Target
from omabox.actions.fields import Described, Option
from omabox.actions.meanings import (
    DEFAULT_TIMEOUT,
    IMAGE_FORMAT,
    Duration,
    RegionOption,
    ScreenOption,
    TimeoutOption,
    WindowOption,
)
from omabox.actions.reports import Report
from omabox.actions.values import Change, Region
from omabox.errors import OmaboxError, UsageError

ImageFormat = Literal["png", "jpeg"]
Fit = Annotated[Annotated[int, Meta(ge=1)] | None, Option("Shrink the picture's longer side to this many pixels.")]
Format = Annotated[ImageFormat, IMAGE_FORMAT, Described("The image's format.")]

# A screen has settled when it has not changed for this long.
QUIET = 0.3
# In logical pixels: an upright bar, or an underscore.
CARET_SIZES = ((4, 64), (24, 4))
# In an image file, this comes before its View as JSON.
VIEW_KEY = b"omabox-view\0"


def format_for(path: str) -> ImageFormat:
    return "jpeg" if path.lower().endswith((".jpg", ".jpeg")) else "png"


class View(Struct):
    """What a picture shows. The picture carries it, so that a pixel of it can be found again."""

    screen: int
    # The address of the window that `region` is relative to, if it is not relative to the screen.
    window: str | None
    region: Region
    width: int
    height: int

    @classmethod
    def of_file(cls, path: str, head: bytes) -> "View":
        """Read the view from the first bytes of a picture's file."""
        note = head.partition(VIEW_KEY)[2]
        try:
            # The view is a JSON object with one other inside it.
            return msgspec.json.decode(b"}".join(note.split(b"}")[:2]) + b"}", type=cls)
        except msgspec.DecodeError:
            hint = "use the path that `omabox shot` printed"
            raise OmaboxError(f"{path} is not a shot that omabox took", hint=hint) from None

    def locate(self, x: int, y: int) -> tuple[int, int]:
        """Return the pixel of the screen, or of the window, that is at `x`, `y` in the picture."""
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise OmaboxError(f"{x},{y} is outside the shot, which is {self.width}x{self.height}", hint="aim inside it")
        across = int((x + 0.5) * self.region.width / self.width)
        down = int((y + 0.5) * self.region.height / self.height)
        return self.region.x + across, self.region.y + down


class Picture(Struct):
    # None, with no image, if only changes were asked for and there are none.
    view: View | None
    format: ImageFormat
    image: bytes
    # The elements whose refs are drawn on it.
    marks: list[Element] = []


class HasPicture(Struct):
    """A result that comes with a screenshot."""

    shot: Picture


def picture_in(result: object) -> Picture | None:
    picture = result.shot if isinstance(result, HasPicture) else result
    return picture if isinstance(picture, Picture) else None


class Shot(Action[Picture]):
    """Take a screenshot of a screen, a window or a region."""

    names = Names(cli="shot", python=Handwritten("shot"), mcp="screenshot shot")
    effect = Effect.READ

    screen: ScreenOption = 0
    window: WindowOption = None
    region: RegionOption = None
    fit: Fit = None
    changed: Annotated[bool, Option("Only what changed since the last shot.")] = False
    format: Format = "png"
    marks: Annotated[bool, Option("Draw the refs of pages and widgets on it.")] = False
    widget: Annotated[
        Target | None,
        Option("Only this widget. A plugin's id stands for its panel, if that is open.", metavar="TARGET"),
    ] = None

    def check(self) -> None:
        if self.widget and self.region:
            raise UsageError("a widget and a region each say what to show", hint="give only one")

    def report_file(self, result: Picture, path: str) -> Report:
        view = result.view
        if not view:
            return Report({"path": None, "changed": False}, notes=["nothing changed since the last shot"])
        facts = {"path": path, "changed": self.changed or None, **msgspec.structs.asdict(view), "marks": result.marks}
        report = Report(facts, path, file=(path, result.image))
        is_shrunk = (view.width, view.height) != (view.region.width, view.region.height)
        if (self.changed or self.widget or is_shrunk) and path != "-":
            report.notes = [f"it shows {view.region} at {view.width}x{view.height}; aim by its pixels with --in {path}"]
        if self.marks:
            marked = "\n  ".join(["marked:", *map(str, result.marks)])
            report.text_notes = [marked if result.marks else "there is nothing to mark"]
        return report


class WaitStill(Action[Change]):
    """Wait until the screen stops changing. A caret does not count."""

    names = Names(cli="wait still", python="wait_still", mcp="wait still")
    effect = Effect.CHANGE

    region: RegionOption = None
    screen: ScreenOption = 0
    window: WindowOption = None
    quiet: Annotated[Duration, Option("How long nothing must change.")] = QUIET
    timeout: TimeoutOption = DEFAULT_TIMEOUT


class WaitChange(Action[Change]):
    """Wait until the screen differs from what it shows now. A caret does not count."""

    names = Names(cli="wait change", python="wait_change", mcp="wait change")
    effect = Effect.READ

    region: RegionOption = None
    screen: ScreenOption = 0
    window: WindowOption = None
    timeout: TimeoutOption = DEFAULT_TIMEOUT

    def report(self, result: Change) -> Report:
        return Report(result, str(result))


def is_caret_sized(change: Region, scale: float) -> bool:
    return any(change.width <= width * scale and change.height <= height * scale for width, height in CARET_SIZES)
