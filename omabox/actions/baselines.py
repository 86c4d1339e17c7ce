"""Comparing what is on show with a baseline, which is a picture of how it should look."""

from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import PROMPT_DEADLINE, Action, Effect, Handwritten, Names
from omabox.actions.elements import TARGET_TIMEOUT, Label
from omabox.actions.fields import Described, Option
from omabox.actions.meanings import RegionOption, ScreenOption, Timeout, WindowOption
from omabox.actions.screen import HasPicture
from omabox.errors import UsageError

Verdict = Literal["matched", "differs", "missing", "taken"]

MOST_MASKS = 100


class Locating(Struct, frozen=True, omit_defaults=True):
    """A target, and where to look for it."""

    source: Literal["widget", "page"]
    target: Label
    window: str | None = None
    tab: int | None = None


class Compared(HasPicture):
    """Unless it matched, `shot` has the picture as it is now. After "taken", that is the new baseline."""

    outcome: Verdict
    summary: str
    # A PNG file that shows where the two differ.
    diff: bytes = b""

    @property
    def failed(self) -> bool:
        return self.outcome in ("differs", "missing")


class CompareShot(Action[Compared]):
    """Wait until a screen, a window, a region or an element looks like a baseline. A caret does not count."""

    names = Names(cli=Handwritten("shot --compare"), python=Handwritten("compare_shot"), mcp="wait picture")
    effect = Effect.READ

    baseline: Annotated[bytes | None, Described("The PNG file to compare with, if any. In MCP, also set base64.")] = (
        None
    )
    name: Annotated[Label, Described("What messages and the trace call the baseline.")] = "the baseline"
    update: Annotated[bool, Option("Unless it matches, return a new baseline once the picture is still.")] = False
    mask: Annotated[
        list[Label | Locating],
        Meta(max_length=MOST_MASKS),
        Option("What to ignore: 'X,Y WxH' of the picture, or every match of a ref, a name or an id."),
    ] = []
    element: Annotated[Label | Locating | None, Described("Only this widget, or this element of a page.")] = None
    screen: ScreenOption = 0
    window: WindowOption = None
    region: RegionOption = None
    timeout: Annotated[Timeout, Described("Try for this long.")] = TARGET_TIMEOUT

    def check(self) -> None:
        if self.element and self.region:
            raise UsageError("a widget and a region each say what to show", hint="give only one")

    def deadline(self) -> float:
        # An update waits for a match and then for a still picture, and each last try may wait for its targets.
        return 4 * (PROMPT_DEADLINE + self.timeout)

    def as_traced(self) -> Self:
        return msgspec.structs.replace(self, baseline=None)

    def failure_in(self, result: Compared) -> str | None:
        return result.summary if result.failed else None
