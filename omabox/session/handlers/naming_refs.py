"""Describing what a ref stands for by role and name, so that a test can be written from a trace."""

import asyncio
import contextlib

from omabox.actions.descriptions import Description
from omabox.actions.widgets import WidgetRead
from omabox.elements.tree import Node, walk
from omabox.errors import OmaboxError
from omabox.session.session import Session
from omabox.system.deadlines import stretched

# A tree with more elements of one name than this is too slow to read before an action.
MOST_RECOUNTED = 100
READING_TIMEOUT = stretched(2.0)


async def description_of(session: Session, ref: str, node: Node) -> str:
    refs = session.by_name.refs
    # An earlier input may have removed a row, and so moved this one up.
    if node.rank and 1 < node.rank.among <= MOST_RECOUNTED and ref not in refs.read_since_input:
        with contextlib.suppress(OmaboxError, TimeoutError):
            async with asyncio.timeout(READING_TIMEOUT):
                node = await _read_again(session, ref, node)
    nth = node.rank.nth if node.rank and node.rank.among > 1 else None
    # What has no role of its own, such as a line that OCR read, is found by its name alone.
    role = None if node.role in ("text", "element") and node.name and nth is None else node.role
    return str(Description(node.name or node.hint, role, nth=nth, within=node.window or None))


async def _read_again(session: Session, ref: str, known: Node) -> Node:
    if session.by_name.running_browser:
        from omabox.elements.browser import reading
        from omabox.elements.browser.page import Place

        if isinstance(known.key, Place):
            return next((node for node in walk(await reading.read(known.key.page)) if node.key == known.key), known)
    from omabox.session.handlers.widgets.found import Query
    from omabox.session.handlers.widgets.search import Search

    return (await (await Search.of(session, WidgetRead(ref))).find(Query(ref))).node
