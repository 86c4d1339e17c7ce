"""Going through every page of a program, and every control of a page."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from benchmarks.sweep import working
from benchmarks.sweep.page import CannotOpen, Control, Page, Route, appeared, is_enabled, refs_of
from benchmarks.sweep.programs import Program
from benchmarks.sweep.trial import Outcome, Verdict
from omabox import Box, OmaboxError

ROWS_OF_EACH_LIST = 3
LISTS = ("list", "table", "tree")
# Controls that are likely to change the page are worked after the others, which saves restarts.
ORDER = ("textbox", "spinbutton", "slider", "checkbox", "switch", "combobox", "togglebutton", "radio", *working.ROWS)


@dataclass(frozen=True)
class Result:
    program: Program
    route: Route
    control: Control | None
    verdict: Verdict
    # What omabox said while it worked the control, such as that it did not use the pointer.
    notices: tuple[str, ...] = ()
    # Why the control failed after others had been worked, if it was then tried again on a fresh start.
    first_try: str | None = None

    @property
    def place(self) -> str:
        return " > ".join(str(each) for each in (self.program.name, *self.route, self.control) if each)


@dataclass
class Sweep:
    box: Box
    prefix: list[str]
    # The box's notices are appended to this list.
    notices: list[str]
    _routes: list[Route] = field(default_factory=list)

    def program(self, program: Program) -> Iterator[Result]:
        self._routes = [()]
        while self._routes:
            page = Page(self.box, program, self.prefix, self._routes.pop(0))
            try:
                yield from self._page(page)
            finally:
                page.close()

    def _page(self, page: Page) -> Iterator[Result]:
        try:
            page.open()
        except (CannotOpen, OmaboxError) as error:
            yield Result(page.program, page.route, None, Verdict(Outcome.UNCHECKED, f"cannot be opened: {error}"))
            return
        controls, leading_on = plan(page)
        for control in controls:
            try:
                yield self._control(page, control, control in leading_on)
            except (CannotOpen, OmaboxError) as error:
                yield Result(page.program, page.route, control, Verdict(Outcome.UNCHECKED, str(error)))
                page.elements, page.is_fresh = [], False

    def _control(self, page: Page, control: Control, may_lead_on: bool) -> Result:
        first_try = None
        while True:
            element = page.ready(control)
            if not element:
                return Result(page.program, page.route, control, Verdict(Outcome.UNCHECKED, "gone after a restart"))
            self.notices.clear()
            verdict = working.work(page, element)
            if verdict.outcome not in (Outcome.REFUSED, Outcome.UNCHECKED) or page.is_fresh:
                break
            # What an earlier control left behind may be a good reason to refuse.
            first_try = verdict.message
            page.open()
        result = Result(page.program, page.route, control, verdict, tuple(self.notices), first_try)
        if may_lead_on:
            self._note_page(page, control)
        page.tidy()
        return result

    def _note_page(self, page: Page, control: Control) -> None:
        """Queue the page that a click has shown, if it has controls of its own."""
        page.elements = page.settled()
        was_chosen = {"selected", "checked"} & set(page.controls[control].states)
        if not was_chosen and appeared(list(page.controls.values()), page.elements):
            self._routes.append((*page.route, control))


def plan(page: Page) -> tuple[list[Control], set[Control]]:
    """Return the controls to work on a freshly opened page, in order, and those of them that may lead to a page."""
    holders = _list_of_each_row(page)
    sidebar = min(holders.values(), default=None) if page.program.has_sidebar and not page.route else None
    own = refs_of(appeared(page.inherited, page.elements))
    # For each list, how far down the screen its chosen rows are. A table gives one cell of each.
    rows: defaultdict[int, set[int]] = defaultdict(set)
    controls, leading_on = [], set()
    for control, element in page.controls.items():
        if element.ref not in own or not is_enabled(element):
            continue
        holder = holders.get(str(element.ref))
        is_in_sidebar = holder is not None and holder == sidebar
        if is_in_sidebar or control.role == "tab" or control.name in page.program.page_names:
            leading_on.add(control)
        elif holder is not None:
            # A click on a row that is already selected may have no effect to see.
            top = element.rect.y if element.rect else 0
            if "selected" in element.states or top in rows[holder] or len(rows[holder]) == ROWS_OF_EACH_LIST:
                continue
            rows[holder].add(top)
        controls.append(control)

    def turn(control: Control) -> tuple[bool, int]:
        return control in leading_on, ORDER.index(control.role) if control.role in ORDER else len(ORDER)

    return sorted(controls, key=turn), leading_on


def _list_of_each_row(page: Page) -> dict[str, int]:
    """Return, for each row's ref, the index of the element that holds it: its list, or else its parent."""
    holders = {}
    ancestors: list[int] = []
    for index, element in enumerate(page.elements):
        ancestors = [each for each in ancestors if page.elements[each].depth < element.depth]
        if element.ref and element.role in working.ROWS and ancestors:
            lists = [each for each in ancestors if page.elements[each].role in LISTS]
            holders[element.ref] = (lists or ancestors)[-1]
        ancestors.append(index)
    return holders
