"""Finding where the refs of pages and widgets are on a screen."""

import asyncio
import contextlib

from omabox.actions.elements import Element
from omabox.actions.values import Region
from omabox.actions.widgets import WidgetSnapshot
from omabox.actions.windows import Window
from omabox.compositor.scene import Scene
from omabox.elements.browser import handles, reading
from omabox.elements.browser.browser import Browser
from omabox.elements.browser.page import Place
from omabox.elements.shell.keys import ShellItem
from omabox.elements.tree import Node, element_of, walk
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT
from omabox.elements.widgets.reading import Scope
from omabox.errors import OmaboxError
from omabox.session.handlers.widgets import blocking, layers
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

MAX_MARKS = 300
MAX_CANDIDATES = 3000
WINDOW_DEADLINE = stretched(10.0)

Mark = tuple[Element, Region]


async def find_marks(session: Session, screen: int, address: str | None) -> list[Mark]:
    """Return the interactive elements and their regions, in pixels of the screen or of the window at `address`."""
    scene = await session.compositor.scene()
    marks = []
    for window in scene.windows:
        is_wanted = window.address == address if address else window.visible and window.screen == screen
        if not is_wanted:
            continue
        try:
            async with asyncio.timeout(WINDOW_DEADLINE):
                placed = await _in_window(session, window)
        except (OmaboxError, TimeoutError) as error:
            why = getattr(error, "problem", naming_the_factor("it took too long"))
            session.notices.append(f"{window} has no marks: {why}")
            continue
        for node, box in placed:
            x, y = box.moved(*window.at).middle
            if address or not any(other.region.holds(x, y) for other in scene.above(window)):
                marks.append((element_of(node, session.by_name.refs), box if address else box.moved(*window.at)))
    return (await _on_layers(session, scene, screen, address, marks))[:MAX_MARKS]


async def _on_layers(session: Session, scene: Scene, screen: int, address: str | None, below: list[Mark]) -> list[Mark]:
    """Add the marks of bars and panels to those of the windows, and drop those that a panel covers."""
    layer = next((each for each in scene.layers if each.address == address), None)
    if (address and not layer) or not (layer or layers.has_a_readable_bar(session)):
        return below
    search = await Search.of(session, WidgetSnapshot(window=address, timeout=SKIP_APP_TIMEOUT))
    trees = await search.windows(Scope()) if layer else await search.layers(Scope())
    nodes = [node for tree in trees if tree.surface.screen == screen for node in walk(tree.roots)]
    panels = [node.rect for node in nodes if node.role == "panel" and node.rect]
    marks = [(element, box) for element, box in below if not any(map(box.overlap, panels))]
    x, y = layer.at if layer else (0, 0)
    for node in nodes:
        # A widget that is one button needs one mark. Waybar's modules are mere labels, though they take clicks.
        is_repeated = node.role == "plugin" and any(each.interactive for each in node.children)
        is_a_module = node.role == "text" and not isinstance(node.key, ShellItem)
        if node.rect and (node.interactive or is_a_module) and not is_repeated:
            marks.append((element_of(node, session.by_name.refs), node.rect.moved(-x, -y)))
    return marks


async def _in_window(session: Session, window: Window) -> list[tuple[Node, Region]]:
    if window.pid == session.by_name.browser_pid and (browser := session.by_name.running_browser):
        return await _of_page(browser, window)
    search = await Search.of(session, WidgetSnapshot(window=window.address, timeout=SKIP_APP_TIMEOUT))
    if window.pid not in (await search.desktop.apps()).values():
        return []
    controls = [
        node
        for tree in await search.windows(Scope())
        for node in walk(tree.roots)
        if node.interactive and not blocking.obstruction(tree, node)
    ]
    return [(node, node.rect.moved(-window.at[0], -window.at[1])) for node in controls if node.rect]


async def _of_page(browser: Browser, window: Window) -> list[tuple[Node, Region]]:
    if browser.viewport:
        raise OmaboxError("its page has a viewport of its own", hint="")
    page = await browser.page_titled(window.title)
    height, scale = await handles.run_in(page, page.frames[page.target], "viewportHeightAndZoom")
    # The page fills the window below the browser's own bars.
    top = window.size[1] / scale - height

    async def place(node: Node) -> tuple[Node, Region] | None:
        with contextlib.suppress(OmaboxError):
            key = node.key
            if isinstance(key, Place) and (frame := page.frame_of(key)):
                spot = await (await handles.Handle.of(page, frame, key.node)).spot(scroll=False, enabled=False)
                return node, _scaled(spot["left"], spot["top"] + top, spot["width"], spot["height"], scale)
        return None

    nodes = [node for node in walk(await reading.read(page)) if node.interactive][:MAX_CANDIDATES]
    try:
        return list(filter(None, await asyncio.gather(*map(place, nodes))))
    finally:
        handles.release(page)


def _scaled(x: float, y: float, width: float, height: float, scale: float) -> Region:
    return Region(round(x * scale), round(y * scale), max(round(width * scale), 1), max(round(height * scale), 1))
