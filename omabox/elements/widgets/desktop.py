"""The apps on the accessibility bus, and which of the compositor's windows each of their frames is."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from omabox.actions.windows import Layer, Window
from omabox.elements.tree import Node, Refs
from omabox.elements.widgets.atspi import ATSPI, ROOT, AtSpi, State, Widget
from omabox.elements.widgets.focus import FocusFinder
from omabox.elements.widgets.roles import ALERT, DIALOG, POPUPS
from omabox.errors import TimedOut
from omabox.link.waiting import first_of

T = TypeVar("T")
Surface = Window | Layer

# When several apps are read, one that does not answer for this long is skipped.
SKIP_APP_TIMEOUT = 1.0


@dataclass(frozen=True)
class Frame:
    widget: Widget
    title: str
    state: State
    pid: int
    # None while it has yet to be mapped, and for a menu.
    surface: Surface | None


class Desktop:
    def __init__(self, bus: AtSpi, refs: Refs) -> None:
        self.bus, self._refs = bus, refs
        self.focus = FocusFinder(bus)
        self.last_trees: dict[str | None, list[Node]] = {}
        self._pids: dict[str, int] = {}
        # The last ping of each app. One that is still pending marks a hung app, which is waited for only once.
        self._pings: dict[str, asyncio.Future[object]] = {}

    async def apps(self) -> dict[str, int]:
        """Return the pid of each app, by its bus name."""
        names = [each.app for each in await Widget(self.bus, f"{ATSPI}.Registry", ROOT).children()]
        daemon = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
        pids = {
            name: self._pids.get(name) or await self.bus.call(*daemon, "GetConnectionUnixProcessID", "s", name)
            for name in names
        }
        if gone := self._pids.keys() - pids.keys():
            self._refs.forget(lambda key: isinstance(key, Widget) and key.app in gone)
            for name in gone:
                self.bus.forget(name)
                self._pings.pop(name, None)
        self._pids = {name: pid for name, pid in pids.items() if pid}
        return self._pids

    async def answers(self, app: str, timeout: float | None) -> bool:
        """Return whether the app answers a ping in time. With no timeout, an app known to be hung is not waited for."""
        ping = self._pings.get(app)
        if not ping or ping.done():
            ping = self._pings[app] = asyncio.ensure_future(Widget(self.bus, app, ROOT).call("Accessible.GetRole"))
            timeout = SKIP_APP_TIMEOUT if timeout is None else timeout
        return await first_of(ping, timeout=timeout or 0)

    async def unless_hung(self, app: str, who: str, work: Awaitable[T], timeout: float) -> T:
        """Wait for `work`, however long it takes, but raise if the app sends no reply for `timeout` seconds."""
        task = asyncio.ensure_future(work)
        try:
            while True:
                replies = self.bus.answers[app]
                if await first_of(task, timeout=max(timeout, SKIP_APP_TIMEOUT)):
                    return task.result()
                if self.bus.answers[app] == replies:
                    raise hung(who)
        finally:
            task.cancel()

    async def frames(self, app: str, pid: int, surfaces: Sequence[Surface]) -> list[Frame]:
        own = [surface for surface in surfaces if surface.pid == pid]
        found = []
        for widget in await Widget(self.bus, app, ROOT).children():
            title, state = await asyncio.gather(widget.name(), widget.state())
            if State.VISIBLE in state:
                found.append((widget, title, state | await _implied_state(widget)))
        placed: dict[Widget, Surface] = {}

        def claim(widget: Widget, candidates: list[Surface]) -> None:
            if widget not in placed and (free := [each for each in candidates if each not in placed.values()]):
                placed[widget] = free[0]

        # Match by title first, starting with the active frame, since two windows may share a title.
        for widget, title, state in sorted(found, key=lambda each: State.ACTIVE not in each[2]):
            same = [each for each in own if _title(each) == title or (title and _title(each).startswith(f"{title} "))]
            is_active = State.ACTIVE in state
            same.sort(key=lambda each: (_title(each) != title, getattr(each, "active", False) != is_active))
            claim(widget, same)
        # Some toolkits leave a dialog unnamed, so the other frames take whichever windows are left.
        for widget, _, _ in found:
            if await widget.call("Accessible.GetRole") not in POPUPS:
                claim(widget, own)
        return [Frame(widget, title, state, pid, placed.get(widget)) for widget, title, state in found]


async def _implied_state(frame: Widget) -> State:
    """Return MODAL for a Qt dialog. Qt does not say which are modal, but most are, and a click behind one is lost."""
    is_dialog = await frame.call("Accessible.GetRole") in (DIALOG, ALERT)
    return State.MODAL if is_dialog and await frame.is_qt() else State(0)


def _title(surface: Surface) -> str:
    return " ".join((surface.title if isinstance(surface, Window) else surface.name).split())


def hung(who: str) -> TimedOut:
    return TimedOut(
        f"{who} does not answer", hint="it is busy, stopped or hung; other windows can be named with --window"
    )
