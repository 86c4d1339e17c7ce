"""One action by omabox on one control, judged by the oracle."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from benchmarks.sweep.oracle import Event, Reading, State, events_between
from benchmarks.sweep.page import Page, comes_true
from benchmarks.sweep.pairing import ROLES
from omabox import OmaboxError

# How long a program gets to show an effect after omabox has returned.
EFFECT_TIMEOUT = 2.0
# The same after the oracle's own attempt. GTK shows a button as pressed for 250 ms before a key takes effect.
VETO_TIMEOUT = 0.6
# Qt draws these itself, with no widget for each.
DRAWN_ROLES = {10, 35, 37, 56, 57}


class Outcome(Enum):
    WORKED = "worked"
    REFUSED = "refused"
    FALSE_SUCCESS = "FALSE SUCCESS"
    # The sweep could not put the question, or the oracle could not answer it. This counts as a failure.
    UNCHECKED = "unchecked"
    # omabox raised an error, and rightly: the program does not take the change. This counts neither way.
    VETOED = "vetoed"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    message: str = ""


class Trial:
    def __init__(self, page: Page, ref: str) -> None:
        self._page = page
        self.target = page.objects[ref]
        self._paths = [each.path for each in page.objects.values()]
        self._start = self._now = self._read()

    def _read(self) -> Reading:
        return self._page.oracle.read(self._paths, self.target.path)

    @property
    def before(self) -> State:
        return self._start.states[self.target.path]

    @property
    def after(self) -> State:
        return self._now.states[self.target.path]

    def allow_parts(self) -> None:
        """Count the controls inside the target as parts of it."""
        lineage = self._page.oracle.lineage
        self._paths = [path for path in self._paths if self.target.path not in list(lineage(path))[1:]]

    def judge(self, action: Callable[[], object], has_effect: Callable[[], bool]) -> Verdict:
        """Carry out omabox's action, and compare its word with the oracle's."""
        self._start = self._now
        try:
            action()
        except OmaboxError as error:
            remark = " (though it took effect)" if self._shows(has_effect, 0) else ""
            if strays := self._pressed_instead():
                remark += f" (the pointer pressed {strays})"
            return Verdict(Outcome.REFUSED, error.problem + remark)
        confirmed = self._shows(has_effect, EFFECT_TIMEOUT)
        if strays := self._pressed_instead():
            return Verdict(Outcome.FALSE_SUCCESS, f"the pointer pressed {strays}")
        if not confirmed:
            changed = self._changed_instead() or "nothing else"
            return Verdict(Outcome.FALSE_SUCCESS, f"it did not take effect, and {changed} changed; it is {self.after}")
        return Verdict(Outcome.WORKED)

    def got_click(self) -> bool:
        """Return whether the toolkit says that it gave the target a click."""
        for event in self._events():
            # A header that sorts nothing is a button that emits no signal, so a press is all that it can get.
            counts = event.kind != "pushed" or self.target.role in ROLES["columnheader"]
            if counts and self._receiver(event) == self.target.path:
                return True
            is_on_holder = event.kind == "pressed" and event.x and self.target.role in DRAWN_ROLES
            if is_on_holder and self.target.contains(event.x, event.y):
                return True
        return False

    def signalled_click(self) -> bool:
        """Return whether the target emitted its own signal for a click, which says more than that it was pressed."""
        return any(event.kind == "clicked" and self._receiver(event) == self.target.path for event in self._events())

    def is_alone_affected(self) -> bool:
        return not self._pressed_instead() and not self._changed_instead()

    def takes_directly(self, value: str | float, has_effect: Callable[[], bool]) -> bool:
        """Return whether the target takes a value from the oracle."""
        self._page.oracle.write(self.target.path, value)
        return self._shows(has_effect)

    def ignores_its_action(self, has_effect: Callable[[], bool]) -> bool:
        """Return whether the target has an action of its own, which does not have the effect either."""
        return self._page.oracle.act(self.target.path) and not self._shows(has_effect)

    def _shows(self, has_effect: Callable[[], bool], timeout: float = VETO_TIMEOUT) -> bool:
        def is_confirmed() -> bool:
            self._now = self._read()
            return has_effect()

        return comes_true(is_confirmed, timeout)

    def _events(self) -> list[Event]:
        return events_between(self._start, self._now)

    def _receiver(self, event: Event) -> str | None:
        """Return the control that an event's widget is, or is a part of."""
        return next((path for path in self._page.oracle.lineage(event.path) if path in self._paths), None)

    def _pressed_instead(self) -> str:
        """Describe the other controls that the pointer pressed. A press also passes through the target's ancestors."""
        allowed = {None, *self._page.oracle.lineage(self.target.path)}
        pressed = {self._receiver(event) for event in self._events() if event.kind != "clicked"}
        return self._describe({path for path in pressed - allowed if path})

    def _changed_instead(self) -> str:
        changed = {path for path in self._paths if self._start.states[path].content != self._now.states[path].content}
        return self._describe(changed - {self.target.path})

    def _describe(self, paths: set[str]) -> str:
        names = [
            str(control)
            for control, element in self._page.controls.items()
            if element.ref in self._page.objects and self._page.objects[element.ref].path in paths
        ]
        return ", ".join(names[:3])
