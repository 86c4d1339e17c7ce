"""The apps on the accessibility bus, and which of the compositor's windows each of their frames is."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from omabox.actions.windows import Layer, Window
from omabox.elements.tree import Node, Refs
from omabox.elements.widgets.atspi import ATSPI, DAEMON, ROOT, Accessible, AtSpi, State, for_each
from omabox.elements.widgets.focus import FocusFinder
from omabox.elements.widgets.roles import POPUPS
from omabox.elements.widgets.toolkits import toolkit_of
from omabox.elements.widgets.toolkits.base import Toolkit
from omabox.elements.widgets.toolkits.browsers import WebKit
from omabox.elements.widgets.widget import Widget
from omabox.errors import TimedOut
from omabox.link.waiting import first_of
from omabox.system.deadlines import naming_the_factor, stretched

T = TypeVar("T")
Surface = Window | Layer

REMEMBERED_TREES = 8
# When several apps are read, one that does not answer for this long is skipped.
SKIP_APP_TIMEOUT = stretched(1.0)
# A bulk read also gives widgets that are no longer on show. Past this many, single reads cost less.
MAX_IN_BULK = 1000


class Facts(NamedTuple):
    kind: int
    name: str
    state: State
    child_count: int
    parent: str


@dataclass(frozen=True)
class Frame:
    accessible: Accessible
    title: str
    is_modal: bool
    # None while it has yet to be mapped, and for a menu.
    surface: Surface | None


@dataclass
class App:
    root: Accessible
    pid: int
    toolkit: Toolkit
    reads_in_bulk: bool

    @property
    def name(self) -> str:
        """Return its name on the bus."""
        return self.root.app

    def toolkit_of(self, accessible: Accessible) -> Toolkit:
        """Return the toolkit of one of its widgets. Only a web view has widgets that another process serves."""
        return self.toolkit if accessible.app == self.name else WebKit()

    async def bulk(self) -> dict[str, Facts]:
        """Return the current facts of as many widgets as one call gives, by their paths."""
        if not self.reads_in_bulk:
            return {}
        items = await Accessible(self.root.bus, self.name, "/org/a11y/atspi/cache").call("Cache.GetItems") or []
        self.reads_in_bulk = len(items) <= MAX_IN_BULK
        return {
            path: Facts(kind, " ".join(name.split()), State.of(words), child_count, parent)
            for (_, path), _, (_, parent), _, child_count, _, name, kind, _, words in items
        }

    async def frames(self, surfaces: Sequence[Surface]) -> list[Frame]:
        async def read(accessible: Accessible) -> Widget:
            state = await accessible.state()
            if State.VISIBLE not in state:
                return Widget(accessible, None)
            return Widget(accessible, None, await accessible.kind(), await accessible.name(), state)

        own = [surface for surface in surfaces if surface.pid == self.pid]
        found = [each for each in await for_each(read, await self.root.children()) if State.VISIBLE in each.state]
        placed = _pair(found, own)
        is_modal = self.toolkit.is_modal
        return [Frame(each.accessible, each.name, is_modal(each), placed.get(each)) for each in found]


def _pair(frames: list[Widget], surfaces: list[Surface]) -> dict[Widget, Surface]:
    placed: dict[Widget, Surface] = {}

    def claim(frame: Widget, candidates: list[Surface]) -> None:
        if frame not in placed and (free := [each for each in candidates if each not in placed.values()]):
            placed[frame] = free[0]

    # Match by title first, starting with the active frame, since two windows may share a title.
    for frame in sorted(frames, key=lambda each: State.ACTIVE not in each.state):
        title, is_active = frame.name, State.ACTIVE in frame.state
        same = [each for each in surfaces if _title(each) == title or (title and _title(each).startswith(f"{title} "))]
        same.sort(key=lambda each: (_title(each) != title, getattr(each, "active", False) != is_active))
        claim(frame, same)
    # Some toolkits leave a window unnamed, so the other frames take whichever windows are left.
    for frame in sorted(frames, key=lambda each: each.kind in POPUPS):
        claim(frame, surfaces)
    return placed


class Desktop:
    def __init__(self, bus: AtSpi, refs: Refs) -> None:
        self.bus, self._refs = bus, refs
        self.focus = FocusFinder(bus)
        self.last_trees: dict[str | None, list[Node]] = {}
        self._pids: dict[str, int] = {}
        self._apps: dict[str, App] = {}
        # The last ping of each app. One that is still pending marks a hung app, which is waited for only once.
        self._pings: dict[str, asyncio.Future[object]] = {}

    def remember(self, subject: str | None, roots: list[Node]) -> None:
        """Keep a snapshot's trees for a later one of changes. `subject` is its target or window, if it has one."""
        self.last_trees.pop(subject, None)
        self.last_trees[subject] = roots
        for old in list(self.last_trees)[:-REMEMBERED_TREES]:
            del self.last_trees[old]

    def remember_as_whole(self, addresses: list[str]) -> None:
        """Let the last snapshots of these windows count as one of every window."""
        self.remember(None, [root for address in addresses for root in self.last_trees.get(address, ())])

    async def apps(self) -> dict[str, int]:
        """Return the pid of each app, by its bus name."""
        names = [each.app for each in await Accessible(self.bus, f"{ATSPI}.Registry", ROOT).children()]
        pids = {
            name: self._pids.get(name) or await self.bus.call(*DAEMON, "GetConnectionUnixProcessID", "s", name)
            for name in names
        }
        if gone := self._pids.keys() - pids.keys():
            self._refs.forget(lambda key: isinstance(key, Widget) and key.accessible.app in gone)
            for name in gone:
                self.bus.forget(name)
                self._pings.pop(name, None)
                self._apps.pop(name, None)
        self._pids = {name: pid for name, pid in pids.items() if pid}
        return self._pids

    async def app(self, name: str, pid: int) -> App:
        if name not in self._apps:
            root = Accessible(self.bus, name, ROOT)
            toolkit = await toolkit_of(root)
            if toolkit.reports_changes:
                await self.bus.watch(name)
            self._apps[name] = App(root, pid, toolkit, toolkit.has_bulk_read)
        return self._apps[name]

    async def answers(self, app: str, timeout: float | None) -> bool:
        """Return whether the app answers a ping in time. With no timeout, an app known to be hung is not waited for."""
        ping = self._pings.get(app)
        if not ping or ping.done():
            ping = self._pings[app] = asyncio.ensure_future(Accessible(self.bus, app, ROOT).kind())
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


def _title(surface: Surface) -> str:
    return " ".join((surface.title if isinstance(surface, Window) else surface.name).split())


def hung(who: str) -> TimedOut:
    return TimedOut(
        f"{who} does not answer",
        hint=naming_the_factor("it is busy, stopped or hung; other windows can be named with --window"),
    )
