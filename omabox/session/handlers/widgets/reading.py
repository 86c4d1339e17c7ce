"""Reading native apps, and waiting for their widgets."""

import time

from omabox.actions.base import Done
from omabox.actions.elements import Element, Snapshot, quoted
from omabox.actions.widgets import WidgetRead, WidgetSnapshot, WidgetWait
from omabox.elements import targets, tree
from omabox.elements.targets import FIELDS, NotYet, retry
from omabox.elements.widgets.reading import Reader
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.registry import redacting_handler
from omabox.session.handlers.widgets.search import Search
from omabox.session.session import Session

REMEMBERED_TREES = 8
# An app joins the accessibility bus a moment after that has started, or after its window has opened.
JOIN_TIMEOUT = 2.0


@redacting_handler
async def snapshot(session: Session, action: WidgetSnapshot) -> Snapshot:
    search = await Search.of(session, action)
    joined_by = time.monotonic() + min(JOIN_TIMEOUT, action.timeout / 2)

    async def attempt() -> Snapshot:
        # Read at most half the limit of one list, so that a long list leaves room for what follows it.
        reader = Reader(action.limit if action.within else max(action.limit // 2, 50))
        if action.within:
            found = await search.find(action.within, tree.LANDMARKS)
            roots = await search.ask(found, reader.read(found.widget))
        else:
            roots = await search.windows(reader)
            if time.monotonic() < joined_by and await search.some_app_is_pending(roots):
                raise NotYet("an app has yet to show its widgets", hint="")
        trees, scope = search.desktop.last_trees, action.within or action.window
        before, trees[scope] = trees.pop(scope, None), roots
        for old in list(trees)[:-REMEMBERED_TREES]:
            del trees[old]
        since = before if action.changed else None
        return tree.snapshot(
            roots,
            session.by_name.refs,
            interactive=action.interactive,
            limit=action.limit,
            since=since,
            partial=reader.cut,
        )

    return await retry(attempt, action.timeout)


@redacting_handler
async def read(session: Session, action: WidgetRead) -> Element:
    search = await Search.of(session, action)
    node = (await retry(lambda: search.find(action.target, FIELDS), action.timeout)).node
    if "password" in node.states:
        hint = "`omabox widget snapshot` says whether it is filled"
        raise OmaboxError(f"{targets.describe(node)} holds a password", hint=hint)
    return Element(0, node.role, node.name, node.value, node.states, session.by_name.refs.of(node))


@redacting_handler
async def wait(session: Session, action: WidgetWait) -> Done:
    search = await Search.of(session, action)

    async def present() -> list[tree.Node]:
        if tree.REF.fullmatch(action.target):
            return [(await search.find(action.target)).node]
        roots = await search.windows(Reader(wanted=targets.name_in(action.target)))
        hung = [root for root in roots if "not answering" in root.states]
        if action.gone and hung:
            raise TimedOut(f"{targets.describe(hung[0])} does not answer", hint="name another with --window")
        # The target may also match a widget's value, such as the text of a field.
        holding = [node for node in tree.walk(roots) if (node.value or "").strip() == action.target.strip()]
        found = targets.matches(roots, action.target, action.role) or holding
        return found or [targets.pick(roots, session.by_name.refs, action.target, action.role)]

    async def attempt() -> Done:
        try:
            nodes = await present()
        except OmaboxError as error:
            if action.gone and not isinstance(error, TimedOut) and error.exit_code == 1:
                return Done()
            raise
        fitting = [node for node in nodes if action.value is None or (node.value or "").strip() == action.value.strip()]
        if bool(fitting) == action.gone:
            state = "is still there" if action.gone else f"has the value {quoted(nodes[0].value or '')}"
            raise NotYet(
                f"{targets.describe(nodes[0])} {state}", hint="see `omabox widget snapshot`, or raise --timeout"
            )
        return Done()

    return await retry(attempt, action.timeout, TimedOut)
