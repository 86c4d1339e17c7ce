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

# Where the other apps are wanted too, one that is silent for this long is passed over.
PASS_OVER = 1.0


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
        # An unanswered question marks a hung app, so that it is waited for only once.
        self._unanswered: dict[str, asyncio.Future[object]] = {}

    async def apps(self) -> dict[str, int]:
        """The pid of each, by its name on the bus."""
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
                self._unanswered.pop(name, None)
        self._pids = {name: pid for name, pid in pids.items() if pid}
        return self._pids

    async def answers(self, app: str, patience: float | None) -> bool:
        """With no `patience`, an app that has been silent before is not waited for."""
        asked = self._unanswered.get(app)
        if not asked or asked.done():
            asked = self._unanswered[app] = asyncio.ensure_future(
                Widget(self.bus, app, ROOT).call("Accessible.GetRole")
            )
            patience = PASS_OVER if patience is None else patience
        return await first_of(asked, timeout=patience or 0)

    async def from_app(self, app: str, who: str, work: Awaitable[T], patience: float) -> T:
        """However long it takes, so long as the app is never silent for longer than `patience`."""
        task = asyncio.ensure_future(work)
        try:
            heard = -1
            while heard != (heard := self.bus.answers[app]):
                if await first_of(task, timeout=max(patience, PASS_OVER)):
                    return task.result()
            raise hung(who)
        finally:
            task.cancel()

    async def frames(self, app: str, pid: int, surfaces: Sequence[Surface]) -> list[Frame]:
        own = [surface for surface in surfaces if surface.pid == pid]
        found = []
        for widget in await Widget(self.bus, app, ROOT).children():
            title, state = await asyncio.gather(widget.name(), widget.state())
            if State.VISIBLE in state:
                found.append((widget, title, state | await _unspoken_state(widget)))
        placed: dict[Widget, Surface] = {}

        def claim(widget: Widget, candidates: list[Surface]) -> None:
            if widget not in placed and (free := [each for each in candidates if each not in placed.values()]):
                placed[widget] = free[0]

        # Of two with one title, the active one is known; and some toolkits leave a dialog unnamed.
        for widget, title, state in sorted(found, key=lambda each: State.ACTIVE not in each[2]):
            same = [each for each in own if _title(each) == title or (title and _title(each).startswith(f"{title} "))]
            claim(
                widget,
                sorted(
                    same,
                    key=lambda each: (_title(each) != title, getattr(each, "active", False) != (State.ACTIVE in state)),
                ),
            )
        for widget, _, _ in found:
            if await widget.call("Accessible.GetRole") not in POPUPS:
                claim(widget, own)
        return [Frame(widget, title, state, pid, placed.get(widget)) for widget, title, state in found]


async def _unspoken_state(frame: Widget) -> State:
    """Qt does not say which of its dialogs are modal. Most are, and a click behind one would be lost."""
    is_dialog = await frame.call("Accessible.GetRole") in (DIALOG, ALERT)
    return State.MODAL if is_dialog and await frame.is_of_qt() else State(0)


def _title(surface: Surface) -> str:
    return " ".join((surface.title if isinstance(surface, Window) else surface.name).split())


def hung(who: str) -> TimedOut:
    return TimedOut(
        f"{who} does not answer", hint="it is busy, stopped or hung; other windows can be named with --window"
    )
