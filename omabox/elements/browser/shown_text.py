"""The text that a tab shows."""

from omabox.elements.browser import documents, pdf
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
