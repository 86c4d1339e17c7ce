"""The waits that stand in for the agent's pauses, which a test leaves out."""

import re
from collections import Counter
from typing import Any

from omabox.actions.base import Action, Effect
from omabox.actions.commands import Run, StartJob
from omabox.actions.fields import names_with
from omabox.actions.input import Keys
from omabox.actions.meanings import TIMEOUT
from omabox.actions.screen import WaitStill
from omabox.actions.windows import WaitWindow
from omabox.api.export.assertions import Assertions
from omabox.api.replay import USUAL_REPLAY_TIMEOUT
from omabox.trace.format import Step

# An app that the agent found at once may take this long to start in a test.
STARTING_TIMEOUT = USUAL_REPLAY_TIMEOUT


class Pacing:
    """Follows a test's actions in order, to know what each must wait for."""

    def __init__(self, assertions: Assertions) -> None:
        self._assertions = assertions
        # The number of open windows of each class, as of the last blind input.
        self._windows: Counter[str] = Counter()
        # The kind of the last action, if the screen may still be moving after it.
        self._unsettled_by: type | None = None
        self._app_may_be_starting = False

    def waits_before(self, action: Action[Any], step: Step) -> list[str]:
        """Return the lines that must come before the action's own."""
        is_blind = action.effect is Effect.BLIND_INPUT
        lines = self._waits_for_windows(step.windows) if is_blind else []
        # An app takes keys in the order that they were sent.
        continues_keys = isinstance(action, Keys) and self._unsettled_by is Keys
        if (is_blind or isinstance(action, Run)) and self._unsettled_by and not continues_keys:
            lines.append("box.wait_still()")
            self._unsettled_by = None
        return lines

    def _waits_for_windows(self, classes: list[str]) -> list[str]:
        """Return waits for the windows that were open at the step, since keys and pixels go to whatever is there."""
        earlier, self._windows = self._windows, Counter(classes)
        lines: list[str] = []
        for name in earlier | self._windows:
            count, selector = self._windows[name], f"class:^{re.escape(name)}$"
            has_closed = count == 0
            if count > earlier[name] or has_closed:
                lines.append(self._assertions.has_window(selector, STARTING_TIMEOUT, negated=has_closed, count=count))
        if earlier != self._windows:
            self._unsettled_by, self._app_may_be_starting = WaitWindow, False
        return lines

    def lengthen_timeout(self, action: Action[Any]) -> None:
        """Give more time to the first action that waits for an app that is starting."""
        if action.effect is Effect.BLIND_INPUT or isinstance(action, StartJob | Run):
            return
        for name in names_with(type(action), TIMEOUT):
            timeout = getattr(action, name)
            if self._app_may_be_starting and timeout is not None:
                setattr(action, name, max(timeout, STARTING_TIMEOUT))
                self._app_may_be_starting = False

    def note_written(self, action: Action[Any], *, is_followed_by_text: bool) -> None:
        """Record what the action leaves unfinished for the next one."""
        if isinstance(action, StartJob) and not (action.wait or is_followed_by_text):
            self._app_may_be_starting = True
        if isinstance(action, WaitStill) or getattr(action, "wait", False):
            self._unsettled_by = None
        elif action.is_input() or isinstance(action, StartJob):
            self._unsettled_by = type(action)
