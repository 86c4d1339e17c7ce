"""Opening and closing a plugin's panel."""

from omabox.actions.base import Done
from omabox.actions.plugins import ClosePlugin, OpenPlugin
from omabox.actions.widgets import WidgetClick
from omabox.elements.retries import comes_true
from omabox.elements.shell import probe
from omabox.elements.shell.keys import HIDDEN_HINT, ShellItem, is_hidden
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.plugins.adding import no_such_plugin, watched_plugins
from omabox.session.handlers.registry import handler
from omabox.session.handlers.widgets.input import click
from omabox.session.handlers.widgets.shell_trees import read_shell
from omabox.session.motion import let_screen_settle
from omabox.session.problems.searching import mention_new_errors
from omabox.session.session import Session


class NoPanel(OmaboxError):
    """The plugin has nothing to open."""


async def nodes_of(session: Session, plugin_id: str) -> list[Node]:
    """Return the plugin's element on each screen."""
    return [node for node in walk(await read_shell(session)) if (node.role, node.name) == ("plugin", plugin_id)]


def panels_in(nodes: list[Node]) -> list[Node]:
    return [node for node in walk(nodes) if node.role == "panel"]


async def _check_known(plugin_id: str) -> None:
    if await probe.ask(bool, "rejects", plugin_id):
        raise no_such_plugin(plugin_id, await probe.ask(list[str], "plugins"), "the shell")


async def open_panel(session: Session, plugin_id: str, timeout: float) -> None:
    async def is_open() -> bool:
        return bool(panels_in(await nodes_of(session, plugin_id)))

    await _check_known(plugin_id)
    if await is_open():
        # It may be fading out.
        await let_screen_settle(session.compositor)
    nodes = await nodes_of(session, plugin_id)
    if panels_in(nodes):
        return
    if not await probe.ask(bool, "summon", plugin_id):
        # A widget need not offer the shell a way to open it. Its click may do anything, unless it has a panel.
        if not any(isinstance(node.key, ShellItem) and node.key.has_panel and node.rect for node in nodes):
            raise NoPanel(
                f"the plugin {plugin_id} has no panel that can be opened", hint="see `omabox widget snapshot`"
            )
        await click(session, WidgetClick(plugin_id, role="plugin", timeout=timeout))
    if not await comes_true(is_open, timeout):
        hint = (
            f"its widget has hidden itself; {HIDDEN_HINT}"
            if nodes and all(map(is_hidden, nodes))
            else "see `omabox look`"
        )
        raise TimedOut(f"the plugin {plugin_id} has shown no panel in {timeout:g}s", hint=hint)
    await let_screen_settle(session.compositor)


@handler
async def open_plugin(session: Session, action: OpenPlugin) -> Done:
    watched_plugins(session)
    try:
        await open_panel(session, action.id, action.timeout)
    finally:
        mention_new_errors(session)
    return Done()


@handler
async def close_plugin(session: Session, action: ClosePlugin) -> Done:
    async def is_closed() -> bool:
        return not panels_in(await nodes_of(session, action.id))

    watched_plugins(session)
    await _check_known(action.id)
    panels = panels_in(await nodes_of(session, action.id))
    await probe.tell("hide", action.id, [panel.key.id for panel in panels if isinstance(panel.key, ShellItem)])
    if not await comes_true(is_closed, action.timeout):
        raise TimedOut(f"the panel of {action.id} is still open", hint="try `omabox keys Escape`, or click its widget")
    mention_new_errors(session)
    return Done()
