"""Reading native apps, and waiting for their widgets."""

from msgspec.structs import replace

from omabox.actions.elements import Element, Snapshot, quoted
from omabox.actions.widgets import WidgetRead, WidgetSeen, WidgetSnapshot, WidgetWait
from omabox.elements import excerpts, targets, tree
from omabox.elements.retries import NotYet, retry
from omabox.elements.shell.keys import hidden_error, is_hidden
from omabox.elements.targets import FIELDS, Missing, normalize_name
from omabox.elements.tree import LANDMARKS, Node
from omabox.elements.widgets.atspi import Accessible
from omabox.elements.widgets.reading import MAX_SEARCHED, Scope
from omabox.elements.widgets.widget import Widget
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets.found import Query, is_in_row_of
from omabox.session.handlers.widgets.search import Search, roots_of
from omabox.session.handlers.widgets.windows import NOT_ANSWERING
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor

OUT_OF_VIEW = "(what is scrolled out of view is left out; actions still find it by name, and so does --find TEXT)"
NOT_ALL_SEARCHED = "(there is too much out of view to search it all; scroll on, or use --within TARGET)"


@redacting_handler
async def snapshot(session: Session, action: WidgetSnapshot) -> Snapshot:
    search = await Search.of(session, action)

    part = normalize_name(action.find) if action.find else None

    async def read() -> tuple[list[Node], Scope]:
        if not action.within:
            scope = Scope(part=part)
            trees = await search.windows(scope)
            await search.add_ocr(trees)
            return roots_of(trees + await search.layers(scope)), scope
        found = await search.find(Query(action.within, action.role, preferred_roles=LANDMARKS))
        if not found.is_widget:
            return [found.node], Scope()
        scope = Scope.toward(found.widget, whole=not part, allowance=MAX_SEARCHED if part else action.limit)
        scope.part = part
        found = await search.refresh(found, scope)
        await search.add_ocr([found.window])
        return [found.node], scope

    roots, scope = await retry(read, action.timeout)
    refs, subject = session.by_name.refs, action.within or action.window
    before = search.desktop.last_trees.get(subject) if action.changed else None
    if action.find:
        roots, before = _excerpt(roots, action.find, scope), before and _excerpt(before, action.find, scope)
    else:
        search.desktop.remember(subject, roots)
    is_cut = scope.allowance <= 0 and not action.find
    result = tree.snapshot(
        roots, refs, interactive=action.interactive, limit=action.limit, since=before, partial=is_cut
    )
    if action.find:
        result = result if action.changed else excerpts.with_note_if_empty(result, action.find)
        if scope.allowance <= 0 or scope.has_unsearched_rows:
            return replace(result, text=f"{result.text}\n{NOT_ALL_SEARCHED}", truncated=True)
    elif scope.is_partial and not (result.truncated or action.within or action.changed):
        return replace(result, text=f"{result.text}\n{OUT_OF_VIEW}", truncated=True)
    return result


def _excerpt(roots: list[Node], text: str, scope: Scope) -> list[Node]:
    """Return the part of the trees around a text. Most tables have no rows, so a cell brings those beside it."""
    matches = set(excerpts.holding(roots, text))
    beside: set[Node] = set()
    for parent in tree.walk(roots):
        cells = [child for child in parent.children if child.role == "cell"]
        beside.update(cell for cell in cells if _accessible_of(cell) in scope.cells_of_found_rows)
        for match in matches.intersection(cells):
            beside.update(cell for cell in cells if is_in_row_of(cell, match))
    return excerpts.around(roots, matches | beside)


def _accessible_of(node: Node) -> Accessible | None:
    return node.key.accessible if isinstance(node.key, Widget) else None


@redacting_handler
async def read(session: Session, action: WidgetRead) -> Element:
    search = await Search.of(session, action)
    node = (await retry(lambda: search.find(Query.of(action, action.target, FIELDS)), action.timeout)).node
    if "password" in node.states:
        hint = "`omabox widget snapshot` says whether it is filled"
        raise OmaboxError(f"{targets.describe(node)} holds a password", hint=hint)
    return Element(0, node.role, node.name, node.value, node.states, session.by_name.refs.of(node), rect=node.rect)


@redacting_handler
async def wait(session: Session, action: WidgetWait) -> WidgetSeen:
    search, query = await Search.of(session, action), Query.of(action, action.target)

    async def present() -> tuple[list[Node], bool]:
        """Return the matches, and whether they match only by their value."""
        try:
            return [each.node for each in await search.find_all(query)], False
        except Missing:
            trees = await search.windows(Scope())
            hung = [each.roots[0] for each in trees if each.is_marked(NOT_ANSWERING)]
            if action.gone and hung:
                raise TimedOut(
                    f"{targets.describe(hung[0])} does not answer", hint=naming_the_factor("name another with --window")
                ) from None
            # The target may also match a widget's value, such as the text of a field.
            wanted = action.target.strip()
            holding = [node for node in tree.walk(roots_of(trees)) if wanted and (node.value or "").strip() == wanted]
            if holding and not (action.within or action.id or action.nth):
                return holding, True
            raise

    async def attempt() -> WidgetSeen:
        try:
            nodes, by_value = await present()
        except (Missing, targets.StaleRef):
            if action.gone:
                return WidgetSeen()
            raise
        if all(map(is_hidden, nodes)):
            if action.gone:
                return WidgetSeen()
            raise hidden_error(nodes[0])
        fitting = [node for node in nodes if action.value is None or (node.value or "").strip() == action.value.strip()]
        if bool(fitting) == action.gone:
            state = "is still there" if action.gone else f"has the value {quoted(nodes[0].value or '')}"
            raise NotYet(
                f"{targets.describe(nodes[0])} {state}", hint="see `omabox widget snapshot`, or raise --timeout"
            )
        return WidgetSeen(by_value=by_value)

    return await retry(attempt, action.timeout, TimedOut)
