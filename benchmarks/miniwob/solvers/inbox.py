"""The email client."""

from benchmarks.miniwob.page import Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.requests import understand
from benchmarks.miniwob.solvers.snapshots import inside, of_role


@solves(
    *("email-inbox", "email-inbox-delete", "email-inbox-forward", "email-inbox-important", "email-inbox-noscroll"),
    *("email-inbox-reply", "email-inbox-star-reply"),
    *("email-inbox-forward-nl", "email-inbox-forward-nl-turk", "email-inbox-nl-turk"),
)
def deal_with_an_email(page: Page) -> None:
    (sentence,) = page.instruction()
    elements = page.elements()
    # An email's row starts with its sender.
    rows = {parts[0].name: row for row in of_role(elements, "clickable") if (parts := inside(elements, row))}
    request = understand(sentence, list(rows))
    row = rows[request.sender]
    if request.action in ("delete", "star"):
        page.click("trash" if request.action == "delete" else "star", within=row.ref or "")
        return
    page.click(row)
    page.click(request.action.capitalize())
    page.fill("", request.detail, role="textbox", nth=0)
    page.click(f"send {request.action}")
