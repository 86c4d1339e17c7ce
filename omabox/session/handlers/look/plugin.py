"""What a look does with Omarchy's shell: opening a plugin's panel, and reading it."""

import contextlib

from omabox.actions.look import Look
from omabox.actions.plugins import PANEL_TIMEOUT
from omabox.actions.problems import Problem
from omabox.actions.values import Region
from omabox.compositor.scene import Scene
from omabox.elements import excerpts, tree
from omabox.elements.shell.keys import HIDDEN_HINT, is_hidden
from omabox.elements.tree import Node, walk
from omabox.session.handlers.plugins import adding, panels
from omabox.session.handlers.widgets.shell_trees import read_shell, surface_of
from omabox.session.session import Session
from omabox.session.shell.qml_errors import source_of
from omabox.system.deadlines import stretched

# Pixels around a plugin's widget and panel in its picture.
MARGIN = 16
HIDDEN = f"its widget has hidden itself: it is not visible, or has no size; {HIDDEN_HINT}"


async def show_plugin(session: Session, plugin_id: str, found: list[Problem]) -> None:
    nodes = await panels.nodes_of(session, plugin_id)
    if nodes and all(map(is_hidden, nodes)):
        found.append(Problem(source_of(plugin_id), "warning", HIDDEN))
        return
    with contextlib.suppress(panels.NoPanel):
        await panels.open_panel(session, plugin_id, stretched(PANEL_TIMEOUT))


async def plugins_of_interest(session: Session, scene: Scene) -> list[Node]:
    """Return the plugins with an open panel, and on the focused screen those that are being worked on."""
    watched = adding.watched_plugins(session).ids
    plugins = [node for node in walk(await read_shell(session)) if node.role == "plugin"]
    focused = [node for node in plugins if surface_of(node).screen == scene.focused_screen]
    return [node for node in plugins if panels.panels_in([node]) or (node.name in watched and node in focused)]


def text_of(session: Session, action: Look, plugins: list[Node]) -> str:
    if action.find:
        plugins = excerpts.around_text(plugins, action.find)
    taken = tree.snapshot(plugins, session.by_name.refs, interactive=action.interactive, limit=action.limit)
    return taken.text if plugins else ""


def region_of(scene: Scene, plugins: list[Node], plugin_id: str) -> tuple[int, Region] | None:
    """Return the screen and the region that hold a plugin's widget and its panel, if it shows anything."""
    for node in plugins:
        rects = [each.rect for each in (node, *panels.panels_in([node])) if each.rect]
        if node.name == plugin_id and rects:
            padded = Region.around(rects).grown(MARGIN)
            screen = scene.screen(surface_of(node).screen)
            return screen.index, padded.overlap(screen.region) or screen.region
    return None
