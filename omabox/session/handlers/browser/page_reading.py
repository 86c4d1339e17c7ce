"""Reading a page, and waiting for what it shows."""

import asyncio
import contextlib

from omabox.actions.browser import (
    BrowserConsole,
    BrowserRequests,
    BrowserSnapshot,
    BrowserText,
    BrowserWait,
    ConsoleMessage,
    Dialog,
    Outcome,
    PageText,
    Request,
)
from omabox.actions.elements import Element, Snapshot, quoted
from omabox.compositor.patterns import searcher
from omabox.elements import excerpts, targets, tree
from omabox.elements.browser import pdf, reading
from omabox.elements.browser.finding import PageSearch
from omabox.elements.browser.page import DialogOpen, Page
from omabox.elements.browser.shown_text import content_of, shown_text
from omabox.elements.retries import NotYet
from omabox.elements.targets import Query
from omabox.errors import TimedOut
from omabox.session.handlers.browser.page_action import acting_on_page
from omabox.session.handlers.browser.page_scripts import run_script
from omabox.session.handlers.registry import redacting_handler
from omabox.session.session import Session

MAX_TEXT_LENGTH = 100_000


@redacting_handler
async def snapshot(session: Session, action: BrowserSnapshot) -> Snapshot:
    async with acting_on_page(session, action) as page_action:
        page, refs = page_action.page, page_action.browser.refs

        async def attempt() -> Snapshot:
            search = await PageSearch.of(page, refs)
            roots = whole = search.roots
            since = page.last_tree if action.changed else None
            if action.within:
                root = await search.one(Query(action.within, action.role, preferred_roles=tree.LANDMARKS))
                roots = [root]
                if since:
                    since = [node for node in tree.walk(since) if node.key == root.key]
            page.last_tree = whole
            if action.find:
                roots = excerpts.around_text(roots, action.find)
                since = since and excerpts.around_text(since, action.find)
            taken = tree.snapshot(roots, refs, interactive=action.interactive, limit=action.limit, since=since)
            return excerpts.with_note_if_empty(taken, action.find) if action.find and not action.changed else taken

        with contextlib.suppress(DialogOpen):
            taken, dialog = await asyncio.gather(page_action.retry(attempt), page_action.prompts.current(page))
            if pdf.holders(page):
                taken.text += "\n(a PDF is on show; read it with `omabox browser text`)"
            return _with_dialog(dialog, taken) if dialog else taken
        return _with_dialog(page.dialog or Dialog("", ""), Snapshot("", []))


def _with_dialog(dialog: Dialog, taken: Snapshot) -> Snapshot:
    element = Element(0, "dialog", dialog.message, states=(dialog.kind,))
    return Snapshot(f"{element}\n({dialog.hint})\n{taken.text}".rstrip(), [element, *taken.elements], taken.truncated)


@redacting_handler
async def text(session: Session, action: BrowserText) -> PageText:
    async with acting_on_page(session, action) as page_action:

        async def attempt() -> str:
            if not action.has_target():
                return await shown_text(page_action.page)
            content = await content_of(await page_action.find())
            if content.is_partial:
                session.notices.append("the editor draws only the lines near its view; scroll it for the others")
            return content.text

        shown = await page_action.retry(attempt)
        return PageText(shown[:MAX_TEXT_LENGTH], len(shown) > MAX_TEXT_LENGTH)


async def _draws(page: Page, wanted: str) -> bool:
    return " ".join(wanted.split()).casefold() in " ".join((await shown_text(page)).split()).casefold()


async def _has_element_named(page: Page, name: str) -> bool:
    found = targets.matches(await reading.read(page), name, None)
    return any(node.role != "page" and not node.unseen for node in found)


@redacting_handler
async def wait(session: Session, action: BrowserWait) -> Outcome:
    search = searcher(action.url or "")
    async with acting_on_page(session, action) as page_action:
        page = page_action.page
        still = "still " if action.gone else ""

        async def attempt() -> bool:
            """Return whether the text was found only as a name."""
            hint = "see `omabox browser snapshot`, or raise --timeout"
            if action.url and search(page.url) == action.gone:
                page.check_responsive()
                raise NotYet(f"the URL is {still}{page.url[:500]}", hint=hint)
            is_drawn = by_name = False
            if action.text:
                is_drawn = await _draws(page, action.text)
                by_name = not is_drawn and await _has_element_named(page, action.text)
            if action.text and (is_drawn or by_name) == action.gone:
                if action.text.isdecimal():
                    hint = "that is a text to wait for, and not a time; to let the page rest, use `omabox wait still`"
                raise NotYet(
                    f"the page {'still shows' if action.gone else 'does not show'} {quoted(action.text)}", hint=hint
                )
            if action.script:
                is_true = await run_script(page, action.script) not in (None, False, 0, "", "NaN")
                if is_true == action.gone:
                    raise NotYet(f"the script is {still}{'true' if action.gone else 'false'}", hint=hint)
            return by_name

        by_name = await page_action.retry(attempt, TimedOut)
        outcome = await page_action.report()
        outcome.by_name = by_name
        return outcome


@redacting_handler
async def console(session: Session, action: BrowserConsole) -> list[ConsoleMessage]:
    kept = session.by_name.open_browser().page(action.tab).records.console
    messages = list(kept)
    if action.clear:
        kept.clear()
    return messages


@redacting_handler
async def requests(session: Session, action: BrowserRequests) -> list[Request]:
    made = session.by_name.open_browser().page(action.tab).records.requests.values()
    return [request for request in made if request.failed or not action.failed]
