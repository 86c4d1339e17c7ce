"""Finding where one widget is, for a screenshot of it alone."""

from omabox.actions.values import Region
from omabox.actions.widgets import WidgetSnapshot
from omabox.elements import targets
from omabox.elements.retries import NotYet, retry
from omabox.elements.shell.keys import hidden_error, is_hidden
from omabox.session.handlers.widgets.found import Query
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session

# A plugin's id stands for its panel, if that is open.
PREFERRED_ROLES = ("panel",)


async def place_of(session: Session, target: str, window: str | None) -> tuple[int, Region]:
    """Wait for the widget, and return its screen and the region of it that is on show."""
    search = await Search.of(session, WidgetSnapshot(window=window))
    query = Query(targets.as_known(session.by_name.refs, target), preferred_roles=PREFERRED_ROLES)
    return await retry(lambda: place_now(search, query), search.action.timeout)


async def place_now(search: Search, query: Query) -> tuple[int, Region]:
    """Return the widget's screen and the region of it that is on show. Raise NotYet if there is none now."""
    found = await search.find(query)
    if is_hidden(found.node):
        raise hidden_error(found.node)
    screen = (await search.session.compositor.scene()).screen(found.window.surface.screen)
    region = found.node.rect and found.node.rect.overlap(screen.region)
    if not region or found.window.is_marked("hidden"):
        raise NotYet(f"{found} is not on show", hint="scroll to it with `omabox widget hover TARGET`")
    return screen.index, region
