"""The text of an app's widgets."""

from omabox.actions.values import Region
from omabox.actions.widgets import WidgetSnapshot
from omabox.actions.windows import Layer, Window
from omabox.elements.tree import walk
from omabox.elements.widgets.desktop import SKIP_APP_TIMEOUT
from omabox.elements.widgets.reading import Reader
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session


async def shown_text(session: Session, surface: Window | Layer, region: Region | None) -> str | None:
    """Return a line for each widget with a name or a value, or None if the app has no tree. Raise if it hangs.

    `region` is in pixels of the window. Widgets have no rectangles to test against it, so with one the result is None.
    """
    if region:
        return None
    selector = surface.address if isinstance(surface, Window) else f"layer:{surface.name}"
    search = await Search.of(session, WidgetSnapshot(window=selector, timeout=SKIP_APP_TIMEOUT))
    if surface.pid not in (await search.desktop.apps()).values():
        return None
    contents = [child for root in await search.windows(Reader()) for child in root.children]
    lines = ["  ".join(filter(None, (node.name, node.value))) for node in walk(contents)]
    return "\n".join(filter(None, lines)) or None
