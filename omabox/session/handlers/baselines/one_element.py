"""Finding where one widget or one element of a page is, for a picture of it alone."""

from dataclasses import replace

from omabox.actions.baselines import Locating
from omabox.actions.values import Region
from omabox.actions.widgets import WidgetSnapshot
from omabox.elements import targets
from omabox.elements.browser import finding, handles
from omabox.elements.retries import NotYet
from omabox.elements.tree import REF
from omabox.session.handlers.baselines.masks import query_for
from omabox.session.handlers.baselines.pages import ShownPage
from omabox.session.handlers.screen.one_widget import PREFERRED_ROLES, place_now
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session


async def place_of(session: Session, element: str | Locating, window: str | None) -> tuple[int, Region]:
    """Return the element's screen, and the region of it that is on show. A plain word names a widget."""
    wanted = Locating("widget", element) if isinstance(element, str) else element
    if wanted.source == "page":
        return await _on_a_page(session, wanted)
    search = await Search.of(session, WidgetSnapshot(window=wanted.window or window))
    return await place_now(search, replace(query_for(session, wanted), preferred_roles=PREFERRED_ROLES))


async def _on_a_page(session: Session, wanted: Locating) -> tuple[int, Region]:
    browser, query = session.by_name.open_browser(), query_for(session, wanted)
    is_ref = REF.fullmatch(query.target)
    page = finding.place_of(browser.refs, query.target)[1].page if is_ref else browser.page(wanted.tab)
    await browser.show(page)
    node, *others = await finding.find_all(page, browser.refs, query)
    if others:
        raise targets.ambiguous(query, [node, *others], browser.refs)
    shown, what = await ShownPage.showing(session, page), targets.describe(node)
    if not shown.window.visible:
        raise NotYet(f"the window of {what} is not on show", hint="use `omabox window focus SEL` first")
    if node.role == "page":
        return shown.window.screen, shown.viewport
    whole = await shown.whole_region_of(node)
    if whole and whole.overlap(shown.viewport) != whole:
        try:
            await (await finding.handle_of(page, node)).run("scrollIntoView")
        finally:
            handles.release(page)
        whole = await shown.whole_region_of(node)
    region = whole.overlap(shown.viewport) if whole else None
    if not region:
        raise NotYet(f"{what} is not on show", hint="see `omabox browser snapshot`")
    if region != whole:
        session.add_notice_once(f"{what} is larger than its window, so the picture has only a part of it")
    return shown.window.screen, region
