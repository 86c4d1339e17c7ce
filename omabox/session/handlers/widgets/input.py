"""Clicking, hovering and dragging in native apps, and what all input by name shares."""

from collections.abc import Awaitable, Callable, Collection

from omabox.actions.input import InputResult
from omabox.actions.widgets import WidgetClick, WidgetDrag, WidgetHover, WidgetInput, WidgetSnapshot
from omabox.elements import excerpts
from omabox.elements.retries import NotYet, retry, retry_to_deadline
from omabox.elements.tree import Node
from omabox.elements.widgets.reading import Scope
from omabox.errors import OmaboxError
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets import reach
from omabox.session.handlers.widgets.found import Found, Query
from omabox.session.handlers.widgets.search import Search, roots_of
from omabox.session.motion import observed
from omabox.session.session import Session


async def act(
    session: Session,
    action: WidgetInput,
    target: str,
    perform: Callable[[Search, Found], Awaitable[None]],
    preferred_roles: Collection[str] = (),
) -> InputResult:
    """Find the target and perform the input. `perform` raises NotYet only while it has changed nothing."""

    async def attempt() -> None:
        await perform(search, await search.find(Query.of(action, target, preferred_roles)))

    async with session.input_lock:
        search = await Search.of(session, action)
        screen = (await session.compositor.scene()).focused_screen if action.wait else 0
        before = await _every_tree(session) if action.wait else None
        async with observed(session.compositor, action, screen) as result:
            await retry(attempt, action.timeout)
            # The app may have yet to draw what the input changed.
            session.by_name.kept_trees = None
        if before is not None:
            result.tree_changes = excerpts.what_changed(before, await _every_tree(session), session.by_name.refs)
    return result


async def _every_tree(session: Session) -> list[Node]:
    """Read the widgets of all windows and layers, since input to one may open another."""
    search = await Search.of(session, WidgetSnapshot())
    windows = [tree for tree in await search.windows(Scope()) if tree.app]
    return roots_of(windows + await search.layers(Scope()))


async def confirm(search: Search, found: Found, holds: Callable[[Node], bool], fault: Callable[[Node], str]) -> None:
    """Wait until the widget satisfies `holds`, or raise with `fault`."""

    async def attempt() -> None:
        node = await search.ask(found, found.window.describe_again(found.widget))
        # The input may have closed the widget's menu or dialog.
        if node and not holds(node):
            raise NotYet(f"{found} {fault(node)}", hint="look with `omabox shot`")

    await retry_to_deadline(attempt, reach.EFFECT_TIMEOUT)


@redacting_handler
async def click(session: Session, action: WidgetClick) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        await reach.click(search, found, action.button, 2 if action.double else 1, action.hold)

    return await act(session, action, action.target, perform)


@redacting_handler
async def hover(session: Session, action: WidgetHover) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        await reach.hover(search, found)

    return await act(session, action, action.target, perform)


@redacting_handler
async def drag(session: Session, action: WidgetDrag) -> InputResult:
    async def perform(search: Search, found: Found) -> None:
        # Both ends are proved before the press. Neither may then have moved, as by scrolling to the other.
        _, found = await reach.within_reach(search, found)
        _, onto = await reach.within_reach(search, await search.find(Query(action.onto)), needs_enabled=False)
        if onto.node.key == found.node.key:
            raise OmaboxError(f"{found} cannot be dragged onto itself", hint="name another target")
        if found.is_widget and not (found := await search.refresh(found)).node.rect:
            raise OmaboxError(
                f"{found} and {onto} are not on show together",
                hint="enlarge the window, or use `omabox pointer down`, `omabox scroll down` and `omabox pointer up`",
            )
        _, end = await reach.hover(search, onto)
        scene, start = await reach.hover(search, found, needs_enabled=True)
        await session.compositor.pointer.drag(scene.screens, [start, end], "left")

    return await act(session, action, action.target, perform)
