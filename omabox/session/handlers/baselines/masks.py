"""Finding the regions of the screen that a mask's target covers."""

from dataclasses import dataclass
from typing import Literal

from omabox.actions.baselines import Locating
from omabox.actions.descriptions import Description
from omabox.actions.values import Region
from omabox.actions.widgets import WidgetSnapshot
from omabox.actions.windows import Window
from omabox.elements import targets
from omabox.elements.browser import finding
from omabox.elements.browser.page import Place
from omabox.elements.targets import Missing
from omabox.elements.tree import REF
from omabox.session.handlers.baselines.pages import ShownPage
from omabox.session.handlers.widgets.found import Query
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session


def query_for(session: Session, wanted: Locating) -> Query:
    return Query(targets.as_known(session.by_name.refs, wanted.target))


def target_of(mask: str | Locating) -> str:
    return mask if isinstance(mask, str) else mask.target


def describe(mask: str | Locating) -> str:
    """Return the words for a mask, to follow "the mask"."""
    words = str(Query(target_of(mask)))
    return f"with {words}" if words.startswith("the ") else words


@dataclass(frozen=True)
class MaskFinder:
    """Looks for targets in what one picture shows."""

    session: Session
    screen: int
    # The windows that are in the picture.
    windows: list[Window]
    # The address of the window or the layer that the picture is of, if it is of one.
    address: str | None

    async def regions_of(self, mask: str | Locating) -> list[Region]:
        """Return the region of every match. Raise Missing if there is none."""
        regions: list[Region] = []
        problem = Missing("the picture shows no page", hint="mask a widget or a region")
        for wanted in self._readings_of(mask):
            try:
                regions += await (self._on_pages(wanted) if wanted.source == "page" else self._of_widgets(wanted))
            except Missing as error:
                problem = error
            # A search by name ends in OCR, which is slow and may find the same word in some text.
            if regions and Query(wanted.target).id:
                return regions
        if not regions:
            raise Missing(f"the mask {describe(mask)} matches nothing", hint=problem.hint, detail=problem.detail)
        return regions

    @property
    def _browser_windows(self) -> list[Window]:
        return [window for window in self.windows if window.pid == self.session.by_name.browser_pid]

    def _readings_of(self, mask: str | Locating) -> list[Locating]:
        """Return what a mask may stand for. A plain word is an id or a name, since a clock's name keeps changing."""
        if isinstance(mask, Locating):
            return [mask]
        if REF.fullmatch(mask):
            is_on_a_page = isinstance(targets.known(self.session.by_name.refs, mask).key, Place)
            return [Locating("page" if is_on_a_page else "widget", mask)]
        sources: list[Literal["page", "widget"]] = ["page"] if self._browser_windows else []
        if not self.windows or self.windows != self._browser_windows:
            sources.append("widget")
        readings = [mask] if Description.parse(mask) else [str(Description(id=mask)), mask]
        return [Locating(source, target) for target in readings for source in sources]

    async def _on_pages(self, wanted: Locating) -> list[Region]:
        regions: list[Region | None] = []
        problem = Missing("no page shows it", hint="scroll to it, or picture the window that has it")
        for window in self._browser_windows:
            shown = await ShownPage.of(self.session, window)
            if wanted.tab not in (None, shown.page.number):
                continue
            try:
                nodes = await finding.find_all(shown.page, self.session.by_name.refs, query_for(self.session, wanted))
            except Missing as error:
                problem = error
                continue
            regions += [await shown.region_of(node) for node in nodes]
        if not any(regions):
            raise problem
        return list(filter(None, regions))

    async def _of_widgets(self, wanted: Locating) -> list[Region]:
        search = await Search.of(self.session, WidgetSnapshot(window=wanted.window or self.address))
        addresses = {window.address for window in self.windows}
        regions = []
        for found in await search.find_all(query_for(self.session, wanted)):
            surface = found.window.surface
            is_pictured = surface.address in addresses if isinstance(surface, Window) else surface.screen == self.screen
            if is_pictured and found.node.rect:
                regions.append(found.node.rect)
        if not regions:
            raise Missing("it is not on show", hint="scroll to it, or picture the window that has it")
        return regions
