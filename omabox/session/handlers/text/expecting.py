"""Waiting for the text that an action is expected to bring about."""

import time
from dataclasses import dataclass, field
from typing import Any

from omabox.actions.base import Action, encode
from omabox.actions.browser_results import Outcome
from omabox.actions.elements import quoted
from omabox.actions.fields import names_with
from omabox.actions.input import InputResult, Keys, Text
from omabox.actions.meanings import TIMEOUT
from omabox.actions.text import WindowText
from omabox.actions.windows import Layer, Window
from omabox.compositor.scene import Scene
from omabox.elements.retries import NotYet, retry
from omabox.errors import TimedOut
from omabox.link.channels import Channel
from omabox.link.framing import Kind
from omabox.session.handlers.registry import Handler
from omabox.session.handlers.text import matching
from omabox.session.handlers.text.sources import cut, on_show
from omabox.session.handlers.text.waiting import WindowReader, not_yet
from omabox.session.motion import Watch
from omabox.session.session import Session
from omabox.system.deadlines import stretched

MAX_LINE_LENGTH = 200
# An action that has used up its timeout still leaves this long for the text, if its timeout was that long.
SHORTEST_WAIT = stretched(5.0)

# A window's address may be used again by another process. A tab has no process id.
Place = tuple[str, int]


@dataclass
class Expectation:
    """A text that is to show. Where it showed beforehand, it counts only once the screen has settled."""

    session: Session
    wanted: str
    is_on_a_page: bool = False
    # Only this window is read, if one is named.
    selector: str | None = None
    # How many times the text is there without the action's effect. `typed` of them may be the keys' own echo.
    earlier: dict[Place, int] = field(default_factory=dict)
    typed: int = 0

    async def begin(self, *, counts_earlier_text: bool = True) -> None:
        compositor = self.session.compositor
        self._reader = WindowReader(self.session)
        self._crashes_before = self.session.problems.crash_count
        self._first_scene = scene = await compositor.scene()
        if counts_earlier_text:
            self.earlier = {place: self._count(window) for place, window in (await self._read(scene)).items()}
            self._watch = await Watch.begin(compositor, scene.focused_screen)

    async def wait(self, timeout: float, failure: str = "") -> str:
        """Return the line that shows the text. `failure` comes before the problem if there is none in time."""
        has_settled = False

        async def attempt() -> str:
            nonlocal has_settled
            scene = await self.session.compositor.scene()
            windows = await self._read(scene)
            showing = {place: window for place, window in windows.items() if self._count(window)}
            for place, window in showing.items():
                if self._count(window) > self.earlier.get(place, 0) + self.typed:
                    return self._line_in(window)
            # What has been in the bar all along, such as a digit of the clock, says nothing of the input.
            bars = [(layer.address, layer.pid) for layer in scene.layers if layer.level == "top" and not self.selector]
            showing = {place: window for place, window in showing.items() if place not in bars}
            if showing and has_settled:
                why = "is also in what was typed" if self.typed else "was on show beforehand too"
                self.session.notices.append(f"the expected text {why}, so it proves little")
                return self._line_in(next(iter(showing.values())))
            if showing:
                await self._watch.settle_or_go_on_moving(timeout)
                has_settled = True
                return await attempt()
            raise self._missing(scene, list(windows.values()), failure)

        return await self.session.by_name.redactor.over(retry(attempt, timeout, TimedOut))

    def _missing(self, scene: Scene, windows: list[WindowText], failure: str) -> NotYet | TimedOut:
        absence = "the page does not show" if self.is_on_a_page else "no window shows"
        problem = f"{failure}{absence} {quoted(self.wanted)}"
        remaining = {window.address for window in scene.windows}
        has_lost_a_window = any(window.address not in remaining for window in self._first_scene.windows)
        if self.session.problems.crash_count > self._crashes_before and (has_lost_a_window or not remaining):
            return TimedOut(f"{problem}, and an app has crashed", hint="")
        return not_yet(self.session, problem, windows)

    def _count(self, window: WindowText) -> int:
        return matching.count(f"{window.title}\n{window.text}", self.wanted)

    def _line_in(self, window: WindowText) -> str:
        lines = matching.last_lines_with(f"{window.title}\n{window.text}", self.wanted)
        return cut(self.session, " ".join(lines.split()), MAX_LINE_LENGTH)

    async def _read(self, scene: Scene) -> dict[Place, WindowText]:
        if self.is_on_a_page:
            from omabox.session.handlers.text.page import current_tab_text

            tab = await current_tab_text(self.session)
            return {(tab.address, 0): tab} if tab else {}
        return {(each.address, each.pid): await self._reader.read(scene, each) for each in self._surfaces(scene)}

    def _surfaces(self, scene: Scene) -> list[Window | Layer]:
        """Return the windows on show, the layers of Omarchy's shell, and any others that have opened since."""
        if self.selector:
            return list(scene.matches(self.selector))
        earlier = {(layer.address, layer.size) for layer in self._first_scene.layers}
        new = [layer for layer in scene.layers if (layer.address, layer.size) not in earlier]
        layers = [layer for layer in scene.layers if layer in new or layer.pid == self.session.shell_pid]
        return [*on_show(scene), *(layer for layer in layers if layer.is_above_windows)]


def followed_by_text(handle: Handler, wanted: str) -> Handler:
    """Return a handler that does what `handle` does, and then waits for the text."""

    async def handle_and_wait(session: Session, action: Action[Any], channel: Channel) -> object:
        expectation = Expectation(session, wanted, action.is_on_a_page)
        if isinstance(action, Keys):
            texts = [step.text for step in action.steps if isinstance(step, Text)]
            expectation.typed = matching.count("\n".join(texts), wanted)
        await expectation.begin()
        began = time.monotonic()
        result = await handle(session, action, channel)
        if action.is_input():
            # Any password has been named by now, so the trace may keep the text even if the wait fails.
            await channel.send(Kind.SECRET, encode([]))
        if isinstance(result, Outcome) and result.navigated:
            expectation.earlier.clear()
        timeout = getattr(action, names_with(type(action), TIMEOUT)[0])
        time_left = max(round(timeout - (time.monotonic() - began)), min(timeout, SHORTEST_WAIT))
        line = await expectation.wait(time_left, "the input was sent, but " if action.is_input() else "")
        if isinstance(result, InputResult | Outcome):
            result.shown = line
        if isinstance(result, Outcome):
            result.no_effect &= any(expectation.earlier.values())
        return result

    return handle_and_wait
