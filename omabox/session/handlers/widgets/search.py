"""Finding the one widget that an action is about."""

import time
from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from omabox.actions.widgets import OnWidgets
from omabox.actions.windows import Layer, Window
from omabox.compositor.scene import Scene
from omabox.compositor.surfaces import Surfaces
from omabox.elements import targets
from omabox.elements.retries import NotYet
from omabox.elements.shell.keys import ShellItem
from omabox.elements.targets import Missing
from omabox.elements.tree import LANDMARKS, REF, Node, numbered, walk
from omabox.elements.widgets.atspi import State, for_each
from omabox.elements.widgets.describing import ids_of
from omabox.elements.widgets.desktop import Desktop, Surface
from omabox.elements.widgets.reading import Scope
from omabox.elements.widgets.widget import Widget
from omabox.errors import OmaboxError
from omabox.session.handlers.widgets import blocking, layers, treeless
from omabox.session.handlers.widgets.found import Found, Query, inside
from omabox.session.handlers.widgets.windows import NOT_ANSWERING, WindowReader, WindowTree, desktop_of, popups_of
from omabox.session.session import Session

T = TypeVar("T")

# An app that opens popups without end must not hold up an action.
MAX_READS = 3


@dataclass(frozen=True)
class Search:
    session: Session
    desktop: Desktop
    action: OnWidgets[Any]
    started: float = field(default_factory=time.monotonic)
    # The ids that a search by id has come across, for its error.
    ids_seen: set[str] = field(default_factory=set)

    @classmethod
    async def of(cls, session: Session, action: OnWidgets[Any]) -> "Search":
        return cls(session, await desktop_of(session), action)

    def has_waited(self, seconds: float) -> bool:
        """Return whether the action has run for that long, or for half its timeout if that is less."""
        return time.monotonic() - self.started >= min(seconds, self.action.timeout / 2)

    async def windows(self, scope: Scope) -> list[WindowTree]:
        """Read the widget tree of every window, or of the one that the action names."""
        scene = await self.session.compositor.scene()
        chosen: list[Surface] = [*scene.windows]
        if selector := self.action.window:
            if not scene.matches(selector):
                raise Missing(f"no window matches {selector!r}", hint=scene.describe(selector))
            named = scene.find(selector)
            if isinstance(named, Layer) and await layers.put_bar_on_the_bus(self.session, named):
                # The new bar has another address.
                scene = await self.session.compositor.scene()
                named = scene.find(f"layer:{named.name}")
            chosen = [named]
        of_shell = [surface for surface in chosen if surface.pid == self.session.shell_pid]
        trees = await self._of_shell(scene, of_shell) if of_shell else None
        # If the probe does not answer, the shell is left to OCR.
        rest = [surface for surface in chosen if trees is None or surface not in of_shell]
        return (trees or []) + await self._read(scene, rest, scope, insists=bool(selector))

    async def layers(self, scope: Scope) -> list[WindowTree]:
        """Read the bars, panels, menus and notifications that have trees, unless the action names a window."""
        if self.action.window:
            return []
        scene, on_the_bus = await self.session.compositor.scene(), (await self.desktop.apps()).values()
        shell = self.session.shell_pid
        others: list[Surface] = [
            layer
            for layer in scene.layers
            if layer.pid in on_the_bus and layer.pid != shell and layer.level != "background"
        ]
        trees = [tree for tree in await self._read(scene, others, scope, insists=False) if tree.app] if others else []
        of_shell = await self._of_shell(scene, None) if shell else None
        return trees + (of_shell or [])

    async def _every_shell_tree(self) -> list[WindowTree]:
        # A panel's layer gets a new address each time that it opens, so an item is looked for everywhere.
        scene = await self.session.compositor.scene()
        windows: list[Surface] = [window for window in scene.windows if window.pid == self.session.shell_pid]
        of_windows = await self._of_shell(scene, windows) if windows else None
        return (await self._of_shell(scene, None) or []) + (of_windows or [])

    async def _of_shell(self, scene: Scene, chosen: list[Surface] | None) -> list[WindowTree] | None:
        from omabox.session.handlers.widgets.shell_trees import shell_trees

        try:
            return await shell_trees(self.session, scene, chosen)
        except OmaboxError as error:
            # The apps can be read all the same.
            self.session.add_notice_once(f"the shell was not read: {error}")
            return None

    async def _read(self, scene: Scene, chosen: list[Surface], scope: Scope, *, insists: bool) -> list[WindowTree]:
        """Read the windows, and again if a popup opens or closes meanwhile. Its widgets would have wrong places."""
        published, allowance = self.session.compositor.published, scope.allowance
        surfaces = Surfaces.read(published)
        for _ in range(MAX_READS):
            scope.allowance = allowance
            reader = WindowReader(self.session, self.desktop, scene, surfaces, scope, self.action.timeout, insists)
            trees = await reader.read(chosen)
            surfaces = Surfaces.read(published)
            if all(tree.stage.popups == popups_of(surfaces, tree.surface, tree.stage.scale) for tree in trees):
                break
        for tree in trees:
            numbered(tree.roots, names_windows=len(scene.windows) > 1 and isinstance(tree.surface, Window))
        return trees

    async def add_ocr(self, trees: list[WindowTree]) -> bool:
        """Give windows with no tree, and canvases, the text that OCR finds. Return whether there were any."""
        may_wait = not self.has_waited(treeless.JOIN_TIMEOUT)
        return await treeless.add_ocr(self.session, trees, is_named=bool(self.action.window), may_wait=may_wait)

    async def find(self, query: Query) -> Found:
        found = await self.find_all(query)
        if len(found) > 1:
            raise targets.ambiguous(query, [each.node for each in found], self.session.by_name.refs)
        targets.inherit(self.session.by_name.refs, query.target, found[0].node)
        return found[0]

    async def find_all(self, query: Query) -> list[Found]:
        """Return the best matches: those on show, or else those out of view, or else what OCR finds."""
        if REF.fullmatch(query.target):
            return [await self._find_ref(query.target)]
        container = await self.find(Query(query.within, preferred_roles=LANDMARKS)) if query.within else None
        scope = Scope.toward(container.widget) if container and container.is_widget else Scope()
        trees = await self.windows(scope)
        found = await self._in_open_panels(query, container) or await self._matches(trees, query, container)
        needs_more = query.wants_every_match or len(found) <= (query.nth or 0)
        if needs_more and scope.is_partial:
            trees = await self._with_what_is_out_of_view(query, scope)
            every = await self._matches(trees, query, container)
            # `nth` counts those on show. It goes on past them only if none has been scrolled away before them.
            if query.nth is None or not found or [each.node.key for each in every[:1]] == [found[0].node.key]:
                found = every
        if not found and not query.id and await self.add_ocr(trees):
            found = await self._matches(trees, query, container) or _among_words(trees, query, container)
        # The bar comes last, since a workspace's "1" must not take the place of an app's.
        if not found:
            of_layers = await self.layers(scope)
            trees += of_layers
            found = await self._on_layers(of_layers, query, container)
            if found and not container and _may_be_an_apps(found[0]) and await self._expects_an_app():
                raise NotYet(f"only the bar has {query}, and an app is starting", hint="name it with --window")
        if not found:
            raise self._missing(trees, query)
        if query.nth is None:
            return found
        if query.nth >= len(found):
            raise targets.too_few(query, [each.node for each in found], self.session.by_name.refs)
        return [found[query.nth]]

    async def _with_what_is_out_of_view(self, query: Query, scope: Scope) -> list[WindowTree]:
        name, needs_several = targets.name_in(query.target), query.wants_every_match or bool(query.nth)
        if name and not needs_several:
            # This search ends at the first match in a long list.
            scope.name = name
        elif name or query.text:
            scope.part = name or targets.normalize_name(query.text or "")
        else:
            scope.name, scope.whole = "", needs_several
        trees = await self.windows(scope)
        if query.wants_every_match and (scope.allowance <= 0 or scope.has_unsearched_rows):
            hint = "narrow it to one part of the window, with --within"
            raise OmaboxError(f"too much is out of view to find every {query.subject}", hint=hint)
        return trees

    async def _in_open_panels(self, query: Query, container: Found | None) -> list[Found]:
        """Return the matches in the shell's open panels, which cover the windows."""
        session = self.session
        if not (session.shell_pid and layers.has_an_open_panel(session, await session.compositor.scene())):
            return []
        from omabox.session.handlers.widgets.shell_trees import is_in_a_panel

        condition = query.condition or (lambda _: True)
        in_panels = replace(query, condition=lambda each: is_in_a_panel(each.node, each.window) and condition(each))
        return await self._on_layers(await self.layers(Scope()), in_panels, container)

    async def _on_layers(self, trees: list[WindowTree], query: Query, container: Found | None) -> list[Found]:
        """Return the matches on layers. Each screen has its own bar, so the focused one's comes first."""
        screen = (await self.session.compositor.scene()).focused_screen
        focused = [tree for tree in trees if tree.surface.screen == screen]
        return await self._matches(focused, query, container) or await self._matches(trees, query, container)

    async def _expects_an_app(self) -> bool:
        """Return whether a job has just started, and has yet to open a window. The wait for it is a short one."""
        shown = {window.pid for window in (await self.session.compositor.scene()).windows}
        young = [job for job in self.session.jobs if time.monotonic() - job.began < treeless.JOIN_TIMEOUT]
        return not self.has_waited(treeless.JOIN_TIMEOUT) and any(
            job.pids() and not job.pids() & shown for job in young
        )

    async def _matches(self, trees: list[WindowTree], query: Query, container: Found | None) -> list[Found]:
        candidates = [Found(node, tree) for tree in trees for node in walk(tree.roots) if node.key is not None]
        candidates = list(filter(query.condition, inside(container, candidates)))
        by_node = {each.node: each for each in candidates}
        named = query.fitting(by_node)
        if query.id:
            ids = await for_each(_ids_of, [by_node[node] for node in named])
            self.ids_seen.update(*ids)
            named = [node for node, own_ids in zip(named, ids, strict=True) if query.id in own_ids]
        if container:
            named = targets.without_label(named, container.node)
        # A dialog's button goes before one of the same name in the window that the dialog blocks.
        within_reach = [node for node in named if not blocking.obstruction(by_node[node].window, node)]
        return [by_node[node] for node in query.best(within_reach or named)]

    def _missing(self, trees: list[WindowTree], query: Query) -> Missing:
        hung = [targets.describe(tree.roots[0]) for tree in trees if tree.is_marked(NOT_ANSWERING)]
        why = f" ({', '.join(hung)} does not answer)" if hung else ""
        if query.id and not self.ids_seen and any(tree.app and tree.app.toolkit.may_lack_ids for tree in trees):
            why += " (Qt 6.4 and earlier report no object names, so set the widget's accessible description to its id)"
        return targets.not_there(query, roots_of(trees), self.session.by_name.refs, self.ids_seen, why)

    async def _find_ref(self, ref: str) -> Found:
        key = targets.known(self.session.by_name.refs, ref).key
        if isinstance(key, Widget):
            if found := await self._read_again(key, Scope.toward(key)):
                return found
            if State.DEFUNCT in await self.ask_app(key, "its app", key.accessible.state()):
                raise targets.stale(ref)
            raise Missing(f"the element {ref} is hidden or gone", hint="see `omabox widget snapshot`")
        if isinstance(key, ShellItem):
            for tree in await self._every_shell_tree():
                if node := next((node for node in walk(tree.roots) if node.key == key), None):
                    return Found(node, tree)
            if key.pid != self.session.shell_pid:
                raise targets.stale(ref)
            raise Missing(f"the element {ref} is hidden or gone", hint="see `omabox widget snapshot`")
        if treeless.is_ocr_key(key):
            scene = await self.session.compositor.scene()
            chosen = [surface for surface in scene.surfaces if surface.address == key.address]
            trees = await self._read(scene, chosen, Scope(), insists=False)
            if not trees:
                raise targets.stale(ref)
            return Found(await treeless.node_now(self.session, trees[0], key), trees[0])
        hint = "use a browser command, such as `omabox browser click TARGET`"
        raise OmaboxError(f"{ref} is an element of a page", hint=hint)

    async def windows_of(self, widget: Widget, scope: Scope) -> list[WindowTree]:
        """Read every window of a widget's app."""
        scene = await self.session.compositor.scene()
        pid = (await self.desktop.apps()).get(widget.top.accessible.app)
        return await self._read(scene, [each for each in scene.surfaces if each.pid == pid], scope, insists=True)

    async def _read_again(self, widget: Widget, scope: Scope) -> Found | None:
        for tree in await self.windows_of(widget, scope):
            # A run of a container's text has the container's key, and comes after it.
            if node := next((node for node in walk(tree.roots) if node.key == widget), None):
                return Found(node, tree)
        return None

    async def now(self, found: Found, scope: Scope | None = None) -> Found | None:
        """Read the widget's window again. Return None if the widget is hidden or gone."""
        return await self._read_again(found.widget, scope or Scope.toward(found.widget))

    async def refresh(self, found: Found, scope: Scope | None = None) -> Found:
        if fresh := await self.now(found, scope):
            return fresh
        raise NotYet(f"{found} is hidden or gone", hint="see `omabox widget snapshot`")

    async def ask(self, found: Found, work: Awaitable[T]) -> T:
        """Wait for calls to the widget's app, and raise if it hangs."""
        return await self.ask_app(found.widget, f"the app of {found}", work)

    async def ask_app(self, widget: Widget, who: str, work: Awaitable[T]) -> T:
        return await self.desktop.unless_hung(widget.accessible.app, who, work, self.action.timeout)


def _may_be_an_apps(found: Found) -> bool:
    """Return whether an app might have a widget of this name. A plugin's id and a notification are the shell's own."""
    is_a_bar = not found.is_in_shell or found.window.roots[0].role == "bar"
    return is_a_bar and found.node.role not in ("plugin", "panel")


async def _ids_of(found: Found) -> Collection[str]:
    key = found.node.key
    if isinstance(key, Widget):
        return await ids_of(key.accessible, found.toolkit)
    return [key.object_name] if isinstance(key, ShellItem) else []


def roots_of(trees: list[WindowTree]) -> list[Node]:
    return [root for tree in trees for root in tree.roots]


def selector_of(surface: Surface) -> str:
    return surface.address if isinstance(surface, Window) else f"layer:{surface.name}"


def _among_words(trees: list[WindowTree], query: Query, container: Found | None) -> list[Found]:
    """Return the runs of words that match within the longer phrases that OCR found."""
    if query.role not in (None, "text") or not query.target:
        return []
    found = [Found(node, tree) for tree in trees for node in treeless.words_named(tree, query.target)]
    return list(filter(query.condition, inside(container, found)))
