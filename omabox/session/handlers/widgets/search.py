"""Reading the windows that an action is about, and finding its widget there."""

import asyncio
from collections.abc import Awaitable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar

from dbus_next.signature import Variant

from omabox.actions.widgets import OnWidgets
from omabox.actions.windows import Window
from omabox.elements import targets
from omabox.elements.targets import NotYet
from omabox.elements.tree import REF, Node, numbered
from omabox.elements.widgets.atspi import AtSpi, State, Widget
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT, Desktop, Frame, Surface, hung
from omabox.elements.widgets.reading import Reader
from omabox.errors import OmaboxError, TimedOut
from omabox.session.bus import PROPERTIES
from omabox.session.session import Session
from omabox.session.toolkits import toolkit_of

T = TypeVar("T")

LAUNCHER = ("org.a11y.Bus", "/org/a11y/bus")


async def desktop_of(session: Session) -> Desktop:
    if not session.by_name.desktop:
        try:
            (address,) = await session.bus.call(*LAUNCHER, "org.a11y.Bus.GetAddress")
        except OmaboxError as error:
            raise OmaboxError(f"there is no accessibility bus: {error.problem}", hint="install at-spi2-core") from None
        await session.bus.call(
            *LAUNCHER, f"{PROPERTIES}.Set", "ssv", "org.a11y.Status", "IsEnabled", Variant("b", True)
        )
        bus = await AtSpi.connect(address)
        session.by_name.desktop = session.by_name.desktop or Desktop(bus, session.by_name.refs)
    return session.by_name.desktop


@dataclass(frozen=True)
class Found:
    node: Node
    widget: Widget
    ref: str | None = None

    def __str__(self) -> str:
        return targets.describe(self.node)


@dataclass(frozen=True)
class Search:
    session: Session
    desktop: Desktop
    action: OnWidgets[Any]

    @classmethod
    async def of(cls, session: Session, action: OnWidgets[Any]) -> "Search":
        return cls(session, await desktop_of(session), action)

    async def surfaces(self) -> list[Surface]:
        scene = await self.session.compositor.scene()
        return [*scene.windows, *scene.layers]

    async def windows(self, reader: Reader) -> list[Node]:
        """Read the widget tree of every window, or of the one that the action names."""
        scene, apps = await asyncio.gather(self.session.compositor.scene(), self.desktop.apps())
        chosen: list[Surface] = [*scene.windows]
        if selector := self.action.window:
            if not scene.matches(selector):
                raise NotYet(f"no window matches {selector!r}", hint=scene.describe(selector))
            chosen = [scene.find(selector)]
        roots: list[Node] = []
        for pid in dict.fromkeys(surface.pid for surface in chosen):
            own = [surface for surface in chosen if surface.pid == pid]
            found = [] if pid == self.session.by_name.browser_pid else [app for app in apps if apps[app] == pid]
            nodes = [
                node for app in found for node in await self._of_app(app, own, [*scene.windows, *scene.layers], reader)
            ]
            if selector and not nodes:
                hint = "use `omabox browser snapshot` for pages, and otherwise `omabox shot` and `omabox click X Y`"
                raise NotYet(f"{own[0]} shows no widgets", hint=hint)
            roots += nodes or [_placeholder(surface, "no widgets") for surface in own]
        return numbered(roots)

    async def some_app_is_pending(self, roots: list[Node]) -> bool:
        """Return whether a window shows no widgets although its toolkit should expose them."""
        bare = {root.name for root in roots if "no widgets" in root.states}
        windows = (await self.session.compositor.scene()).windows if bare else []
        return any(window.title in bare and toolkit_of(window.pid) for window in windows)

    async def _of_app(self, app: str, own: list[Surface], surfaces: list[Surface], reader: Reader) -> list[Node]:
        async def read() -> list[Node]:
            frames = await self.desktop.frames(app, own[0].pid, surfaces)
            has_modal = any(State.MODAL in frame.state for frame in frames)
            roots = []
            for frame in frames:
                is_modal = State.MODAL in frame.state
                is_wanted = frame.surface in own if frame.surface else not (self.action.window and is_modal)
                if not is_wanted:
                    continue
                nodes = await reader.read(frame.widget)
                if has_modal and not is_modal and frame.surface:
                    for node in nodes:
                        node.states += ("blocked",)
                roots += nodes
            return roots

        timeout = self.action.timeout if self.action.window else None
        try:
            if not await self.desktop.answers(app, timeout and max(timeout, SKIP_APP_TIMEOUT)):
                raise hung(f"the app of {own[0]}")
            return await self.desktop.unless_hung(app, f"the app of {own[0]}", read(), self.action.timeout)
        except TimedOut:
            if self.action.window:
                raise
            return [_placeholder(surface, "not answering") for surface in own]

    async def find(self, target: str, preferred_roles: Collection[str] = ()) -> Found:
        refs = self.session.by_name.refs
        if REF.fullmatch(target):
            node = targets.known(refs, target)
            if not isinstance(node.key, Widget):
                hint = "use a browser command, such as `omabox browser click TARGET`"
                raise OmaboxError(f"{target} is an element of a page", hint=hint)
            return await self.refresh(Found(node, node.key, target))
        roots = await self.windows(Reader(wanted=targets.name_in(target)))
        # Prefer a dialog's button to one of the same name in the window that the dialog blocks.
        unblocked = [root for root in roots if "blocked" not in root.states]
        candidates = unblocked if targets.matches(unblocked, target, self.action.role) else roots
        try:
            node = targets.pick(candidates, refs, target, self.action.role, preferred_roles)
        except NotYet as error:
            hung_windows = [targets.describe(root) for root in roots if "not answering" in root.states]
            note = f" ({', '.join(hung_windows)} does not answer)" if hung_windows else ""
            raise NotYet(error.problem + note, hint=error.hint, detail=error.detail) from None
        if not isinstance(node.key, Widget):
            raise NotYet(f"{targets.describe(node)} shows no widgets", hint="use `omabox shot` and `omabox click X Y`")
        return Found(node, node.key)

    async def refresh(self, found: Found, max_rows: int | None = 1) -> Found:
        """Read the widget again, and return its current state."""
        if nodes := await self.ask(found, Reader(max_rows).read(found.widget)):
            node = nodes[0] if nodes[0].key == found.widget else Node("group", key=found.widget, children=nodes)
            return Found(node, found.widget, found.ref)
        if found.ref and State.DEFUNCT in await self.ask(found, found.widget.state()):
            raise targets.stale(found.ref)
        raise NotYet(f"{found} is hidden or gone", hint="see `omabox widget snapshot`")

    async def ask(self, found: Found, work: Awaitable[T]) -> T:
        return await self.desktop.unless_hung(found.widget.app, f"the app of {found}", work, self.action.timeout)

    async def frames_of(self, found: Found) -> tuple[Frame, list[Frame]]:
        """Return the frame that holds the widget, and all the frames of its app."""
        pid = (await self.desktop.apps()).get(found.widget.app, 0)
        frames = await self.ask(found, self.desktop.frames(found.widget.app, pid, await self.surfaces()))
        top = [found.widget, *found.widget.ancestors()][-1]
        for frame in frames:
            if frame.widget == top:
                return frame, frames
        if found.ref:
            raise targets.stale(found.ref)
        raise NotYet(f"the window of {found} has closed", hint="see `omabox widget snapshot`")


def _placeholder(surface: Surface, why: str) -> Node:
    return Node("window", surface.title if isinstance(surface, Window) else surface.name, states=(why,))
