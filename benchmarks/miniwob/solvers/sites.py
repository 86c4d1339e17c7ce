"""A search engine, a phone book, a social network and a calendar."""

from benchmarks.miniwob.page import GaveUp, Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import following, of_role, sections
from omabox import OmaboxError
from omabox.actions.elements import Element

RESULTS_A_PAGE = 3
POST_ICONS = ("Reply", "Retweet", "Like")


@solves("search-engine")
def click_a_search_result(page: Page) -> None:
    query, number = page.instruction(r'enter "(.*?)".* click the (\d+)')
    pages_before, position = divmod(int(number) - 1, RESULTS_A_PAGE)
    page.fill("", query, role="textbox")
    page.click("Search")
    if pages_before:
        page.click(str(pages_before + 1), role="link")
    page.click("", role="link", nth=position)


@solves("phone-book")
def find_a_contact(page: Page) -> None:
    name, detail = page.instruction(r"Find (.*) in the contact book and click on their (\w+)")
    while page.elements("heading")[0].name != name:
        page.click(">", role="link")
    elements = page.elements()
    label = next(element for element in elements if element.name.lower() == f"{detail}:")
    page.click(following(elements, label)[0])


def posts_by(page: Page, user: str) -> list[list[Element]]:
    """Return the elements of each post by a user, such as `@leo`."""
    posts = sections(page.elements()[1:], lambda element: element.role == "text" and "@" in element.name)
    return [post for post in posts if user in post[0].name.split()]


def icon(elements: list[Element], name: str) -> Element:
    """Return the first icon whose hint has this word."""
    return next(element for element in elements if name.lower() in (element.hint or "").split())


@solves("social-media")
def act_on_a_post(page: Page) -> None:
    user, action = page.instruction(r'user (\S+), click on the "(.*)"')
    post = posts_by(page, user)[0]
    if action in POST_ICONS:
        page.click(icon(post, action))
        return
    page.click(icon(post, "more"))
    page.click(f"{action} {user}" if action in ("Mute", "Block") else action)


@solves("social-media-all", "social-media-some")
def act_on_several_posts(page: Page) -> None:
    action, count, user = page.instruction(r'"(.*)" button on (all|\d+) posts? by (\S+)')
    posts = posts_by(page, user)
    for post in posts if count == "all" else posts[: int(count)]:
        page.click(icon(post, action))
    page.click("Submit")


def is_free(page: Page, slot: Element) -> bool:
    """Return whether the pointer can reach a half hour of the calendar, which it cannot under an event."""
    try:
        page.hover(slot, timeout=0)
    except OmaboxError:
        return False
    return True


@solves("daily-calendar")
def create_an_event(page: Page) -> None:
    amount, unit, name, start = page.instruction(r'a ([\d.]+) (hour|min).* named "(.*)", between (\w+)')
    length = round(float(amount) * 2) if unit == "hour" else int(amount) // 30
    elements = page.elements()
    first_hour = next(element for element in elements if element.name == start.lower())
    # The instruction always gives a span of four hours.
    slots = of_role(following(elements, first_hour), "clickable")[:8]
    free: list[Element] = []
    for slot in slots:
        free = [*free, slot] if is_free(page, slot) else []
        if len(free) == length:
            page.drag(free[0], free[-1])
            # Without Arial the page draws the event an hour too high, and waits for a release over it.
            if not page.elements("textbox"):
                page.click("New event")
            page.fill("Event name", name)
            page.click("Create")
            return
    raise GaveUp("no gap in the calendar is long enough")
