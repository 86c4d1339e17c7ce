"""The text that a tab, or one of its elements, shows."""

from typing import NamedTuple

from omabox.elements.browser import documents, pdf
from omabox.elements.browser.handles import Handle
from omabox.elements.browser.page import Page
from omabox.errors import OmaboxError


async def shown_text(page: Page) -> str:
    """Return the text of the page and its frames, with that of each PDF in place of its viewer's toolbar."""
    if page.frames[page.target] in pdf.holders(page):
        page.check_responsive()
        return await pdf.text_of(page, page.frames[page.target])
    whole = await documents.capture(page, documents.TEXT_STYLES)
    for document in whole.all_documents():
        if document.frame in pdf.holders(page):
            try:
                document.other_text = await pdf.text_of(page, document.frame)
            except OmaboxError as error:
                document.other_text = f"({error.problem})"
    return whole.text()


class Content(NamedTuple):
    text: str
    # The text is what a field, an editor or a drop-down holds.
    is_field: bool = False
    # It is from an editor that draws only the lines near its view.
    is_partial: bool = False


async def content_of(handle: Handle) -> Content:
    whole, facts = await documents.capture(handle.page, documents.TEXT_STYLES), await handle.run("facts")
    is_field = facts["holdsItsText"] or facts["kind"] == "select"
    if is_field and (value := await handle.run("value")):
        if value["password"]:
            hint = "`omabox browser snapshot` says whether it is filled"
            raise OmaboxError(f"{handle.what} holds a password", hint=hint)
        return Content(str(value["text"]), True, bool(value.get("isPartial")))
    for document in whole.all_documents():
        if document.frame is handle.frame and handle.node_id in document.index_of:
            return Content(document.text(document.index_of[handle.node_id]))
    raise handle.obstacle({"problem": "gone"})
