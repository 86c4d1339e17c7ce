"""One page of a running program: opening it, naming its controls, and putting it back in order."""

import contextlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from benchmarks.sweep import oracle, pairing
from benchmarks.sweep.programs import Program
from omabox import Box, OmaboxError
from omabox.actions.elements import Element
from omabox.actions.windows import Window

START_TIMEOUT = 30.0
SETTLE_TIMEOUT = 5.0
# `--run` opens the demo's window beside the main one, which has one of these titles.
DEMO_BROWSERS = ("Application Class", "GTK Demo", "GTK+ Demo")


class CannotOpen(Exception):
    pass


@dataclass(frozen=True)
class Control:
    """Names a control of a freshly opened page. Unlike a ref, it outlasts a restart."""

    role: str
    name: str
    # How many controls before it have the same role and name.
    twins_before: int

    def __str__(self) -> str:
        number = f" #{self.twins_before + 1}" if self.twins_before else ""
        return f'{self.role} "{self.name[:40]}"{number}'


# The controls to click, in order, to get from a program's start to a page.
Route = tuple[Control, ...]


def comes_true(condition: Callable[[], object], timeout: float) -> bool:
    """Ask again and again until the condition holds. Each answer takes a call into the box, which sets the pace."""
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
    return True


def controls_of(elements: list[Element]) -> dict[Control, Element]:
    seen: Counter[tuple[str, str]] = Counter()
    controls = {}
    for element in elements:
        if element.ref and element.role in pairing.ROLES:
            controls[Control(element.role, element.name, seen[element.role, element.name])] = element
            seen[element.role, element.name] += 1
    return controls


def refs_of(elements: list[Element]) -> set[str]:
    return {element.ref for element in elements if element.ref}


def appeared(before: list[Element], after: list[Element]) -> list[Element]:
    """Return the controls that are new. Neither a new name nor a new ref makes one so by itself."""
    refs = refs_of(before)
    places = {(each.role, each.name, each.rect) for each in before}
    controls = controls_of(after).values()
    return [each for each in controls if each.ref not in refs and (each.role, each.name, each.rect) not in places]


def is_enabled(element: Element) -> bool:
    return not {"disabled", "readonly"} & set(element.states)


class Page:
    def __init__(self, box: Box, program: Program, prefix: list[str], route: Route) -> None:
        self.box, self.program, self.route = box, program, route
        self._argv = [*prefix, *program.argv]
        self._job: int | None = None

    def open(self) -> None:
        """Start the program anew, and follow the route."""
        self.close()
        job = self.box.start(self._argv, env=oracle.ENVIRONMENT)
        self._job, self._pid = job.id, job.pid
        if not comes_true(self._own_windows, START_TIMEOUT):
            raise CannotOpen(f"it opened no window: {self.box.log(str(job.id))[-300:]}")
        self._address = self._own_windows()[0].address
        # The elements that were on show earlier on the route, and so belong to another page.
        self.inherited: list[Element] = []
        self.elements = self.settled()
        for step in self.route:
            self._follow(step)
        self.controls = controls_of(self.elements)
        self.oracle = oracle.Oracle(self.box, job.pid)
        window = self._own_windows()[0]
        corner = window.region.x, window.region.y
        self.objects = pairing.pair(list(self.controls.values()), list(self.oracle.objects.values()), corner)
        self._windows = self._addresses()
        self.is_fresh = True

    def _follow(self, step: Control) -> None:
        element = controls_of(self.elements).get(step)
        if not element:
            raise CannotOpen(f"{step} is not on show")
        self.inherited += self.elements
        self.box.widget.click(str(element.ref))
        comes_true(lambda: appeared(self.inherited, self.look()), SETTLE_TIMEOUT)
        self.elements = self.settled()

    def close(self) -> None:
        if self._job is not None:
            self.box.stop_job(self._job)
            self._job = None
            comes_true(lambda: not self._own_windows(), SETTLE_TIMEOUT)

    def _own_windows(self) -> list[Window]:
        return [each for each in self.box.windows() if each.pid == self._pid and each.title not in DEMO_BROWSERS]

    def _addresses(self) -> set[str]:
        return {window.address for window in self.box.windows()}

    def look(self) -> list[Element]:
        """Return the page's elements, or none if its window has gone."""
        try:
            return self.box.widget.snapshot(window=self._address, timeout=0.1).elements
        except OmaboxError:
            if self._address in self._addresses():
                raise
            return []

    def settled(self) -> list[Element]:
        """Return the page's elements once its controls have stopped appearing and moving."""
        deadline = time.monotonic() + SETTLE_TIMEOUT
        previous = None
        while True:
            elements = self.look()
            places = [(each.role, each.rect) for each in controls_of(elements).values()]
            if (places and places == previous) or time.monotonic() > deadline:
                return elements
            previous = places

    def has_opened_something(self) -> bool:
        """Return whether a window or a control has appeared since the page was last in order."""
        return self._addresses() != self._windows or bool(appeared(self.elements, self.look()))

    def tidy(self) -> None:
        """Close the windows and the pop-ups that have opened."""
        self.is_fresh = False
        for address in self._addresses() - self._windows:
            with contextlib.suppress(OmaboxError):
                self.box.close_window(address)
        elements = self.look()
        if appeared(self.elements, elements):
            self.box.keys("Escape")
            elements = self.look()
        self.elements = elements

    def ready(self, control: Control) -> Element | None:
        """Return a control as it is now, after a restart if earlier work has hidden or disabled it."""
        if not (self._find(control) and self._addresses() == self._windows) and not self.is_fresh:
            self.open()
        return self._find(control)

    def _find(self, control: Control) -> Element | None:
        original = self.controls.get(control)
        return next(
            (each for each in self.elements if original and each.ref == original.ref and is_enabled(each)), None
        )
