"""All that a solver is given: omabox's reads and actions on the page, with no way to run a script."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from PIL.Image import Image

from benchmarks.miniwob.scoring import Record
from benchmarks.miniwob.witness import Witness
from omabox import Box
from omabox.actions.elements import Element

T = TypeVar("T")

# A name, or an element of a snapshot, which stands for its ref.
Target = str | Element
# A pixel of `Page.picture()`.
Point = tuple[float, float]

# Every task is drawn in this many pixels, at the top left of its page.
TASK_SIZE = 160, 210
# A cover of this colour hides the task before an episode and after it.
COVER_COLOUR = 17, 17, 17
PATIENCE = 5.0


class Narrowing(TypedDict, total=False):
    """omabox's ways of telling apart the elements of one name."""

    role: str
    within: str
    nth: int
    id: str
    timeout: float


class GaveUp(Exception):
    """The solver cannot go on."""


def _spelled(target: Target) -> str:
    if isinstance(target, str):
        return target
    if not target.ref:
        raise GaveUp(f"the snapshot gives no ref for {target}")
    return target.ref


def _whole(point: Point) -> tuple[int, int]:
    return round(point[0]), round(point[1])


class Page:
    """Passes a solver's calls to omabox, records their kind, and has the witness check each action."""

    def __init__(self, box: Box, witness: Witness, record: Record, origin: tuple[int, int]) -> None:
        """`origin` is the pixel of the screen at the top left of the page."""
        self._origin = origin
        self._box, self._witness, self._record = box, witness, record

    # Reading

    def elements(self, role: str | None = None) -> list[Element]:
        """Return the elements of a new snapshot, or those of one role."""
        in_page = self._box.browser.snapshot().elements[1:]
        return [element for element in in_page if role in (None, element.role)]

    def text(self, target: Target | None = None) -> str:
        """Return the text that the page or a target shows."""
        return self._box.browser.text(None if target is None else _spelled(target))

    def instruction(self, pattern: str = "(.*)") -> tuple[str, ...]:
        """Return the groups of a regular expression in the page's first text, which is the instruction."""
        shown = self.elements()[0].name
        found = re.search(pattern, shown)
        if not found:
            raise GaveUp(f"the instruction {shown!r} does not match {pattern!r}")
        return found.groups("")

    def is_over(self) -> bool:
        """Return whether the cover that ends an episode is on show."""
        return "START" in self.text().splitlines()

    def picture(self, target: Target | None = None, **narrowing: Unpack[Narrowing]) -> Image:
        """Return a picture of the task, or of a target."""
        self._record.used_picture = True
        self._note_id(narrowing)
        if target is None:
            return self._box.browser.shot().image().convert("RGB").crop((0, 0, *TASK_SIZE))
        return self._box.browser.shot(_spelled(target) or None, **narrowing).image().convert("RGB")

    def glimpse(self) -> Image:
        """Return the task as it now is on the screen. This is quicker than `picture`, but may lag the page."""
        self._record.used_picture = True
        return self._box.shot(region=(*self._origin, *TASK_SIZE)).image().convert("RGB")

    def wait_for(self, read: Callable[[], T | None], what: str, timeout: float = PATIENCE) -> T:
        """Read the page again and again until `read` finds something, and return that."""
        deadline = time.monotonic() + timeout
        while time.monotonic() < deadline:
            if found := read():
                return found
        raise GaveUp(f"{what} did not appear in {timeout:g}s")

    def wait_still(self) -> None:
        """Wait until the screen has stopped changing."""
        self._box.wait_still(quiet=0.15)

    # Acting by name

    def click(self, target: Target = "", **narrowing: Unpack[Narrowing]) -> None:
        self._act("click", target, narrowing)

    def hover(self, target: Target = "", **narrowing: Unpack[Narrowing]) -> None:
        self._act("hover", target, narrowing)

    def fill(self, target: Target, text: str, **narrowing: Unpack[Narrowing]) -> None:
        self._act("fill", target, narrowing, text=text)

    def type(self, target: Target, text: str, **narrowing: Unpack[Narrowing]) -> None:
        self._act("type", target, narrowing, text=text)

    def check(self, target: Target = "", **narrowing: Unpack[Narrowing]) -> None:
        self._act("check", target, narrowing)

    def select(self, target: Target, options: Sequence[str], **narrowing: Unpack[Narrowing]) -> None:
        self._act("select", target, narrowing, options=options)

    def select_text(self, target: Target, text: str, **narrowing: Unpack[Narrowing]) -> None:
        self._act("select_text", target, narrowing, text=text)

    def scroll(self, target: Target, direction: Literal["up", "down"], pixels: int) -> None:
        self._act("scroll", target, {}, direction=direction, pixels=pixels)

    def drag(self, target: Target, onto: Target, side: Literal["before", "after"] | None = None) -> None:
        self._act("drag", target, {}, onto=_spelled(onto), side=side)

    def press(self, *keys: str, target: Target = "") -> None:
        """Press keys, in a target if one is given."""
        self._act("press", target, {}, keys=keys)

    def _act(self, kind: str, target: Target, narrowing: Narrowing, **arguments: Any) -> None:
        """Call the method of `box.browser` that is named `kind`, and have the witness check what it reports."""
        name = _spelled(target)
        self._note_id(narrowing)
        self._witness.begin(name, narrowing)
        if "onto" in arguments:
            self._witness.note_destination(arguments["onto"])
        method = getattr(self._box.browser, kind)
        outcome = method(target=name if name or narrowing else None, **arguments, **narrowing)
        self._confirm(kind, f"{target} {narrowing or ''}", arguments | {"no_effect": outcome.no_effect})

    def _note_id(self, narrowing: Narrowing) -> None:
        if "id" in narrowing:
            self._record.used_id = True

    def _confirm(self, kind: str, target: str, claim: Mapping[str, object]) -> None:
        self._record.actions += 1
        if objection := self._witness.objection(kind, claim):
            self._record.false_successes.append(f"{kind} {target.strip()}: {objection}")

    # Acting by pixel

    def click_at(self, point: Point) -> None:
        self._begin_by_pixel()
        self._box.click(*self._on_screen(point))
        self._confirm("click_at", str(_whole(point)), {"point": _whole(point)})

    def move_to(self, point: Point) -> None:
        self._begin_by_pixel()
        self._box.move(*self._on_screen(point))
        self._confirm("move_to", str(_whole(point)), {"point": _whole(point)})

    def hold_button(self, *, down: bool) -> None:
        self._begin_by_pixel()
        self._box.hold_button(down)
        self._confirm("hold_button", "down" if down else "up", {"down": down})

    def drag_along(self, *points: Point) -> None:
        """Press at the first point, move through the others, and release at the last."""
        self._begin_by_pixel()
        start, *via, end = map(self._on_screen, points)
        self._box.drag(*start, *end, via=via)
        self._confirm("drag_along", str(_whole(points[0])), {"points": [_whole(point) for point in points]})

    def _begin_by_pixel(self) -> None:
        self._record.used_pixels = True
        self._witness.begin()

    def _on_screen(self, point: Point) -> tuple[int, int]:
        x, y = _whole(point)
        return self._origin[0] + x, self._origin[1] + y
