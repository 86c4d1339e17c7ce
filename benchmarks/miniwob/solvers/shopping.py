"""Tickets, flights and a restaurant's menu."""

import re
from dataclasses import dataclass

from benchmarks.miniwob.page import Page
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import named, sections
from benchmarks.miniwob.solvers.widgets import complete, pick_date
from omabox.actions.elements import Element


@dataclass
class Offer:
    button: Element
    dollars: int
    minutes: int


def offers(page: Page) -> list[Offer]:
    """Read the tickets on offer. Each gives its duration, and then its price on a button."""
    found = []
    for _, duration, button, *_ in sections(page.elements(), lambda element: element.name == "Duration:"):
        hours, minutes = map(int, re.findall(r"\d+", duration.name))
        found.append(Offer(button, int(button.name.split("$")[1]), hours * 60 + minutes))
    return found


def book(page: Page, wish: str) -> None:
    """Book the ticket that is cheapest, most expensive, shortest or longest."""
    by_price = sorted(offers(page), key=lambda offer: offer.dollars)
    by_duration = sorted(by_price, key=lambda offer: offer.minutes)
    best = {
        "cheapest": by_price[0],
        "most expensive": by_price[-1],
        "shortest": by_duration[0],
        "longest": by_duration[-1],
    }
    page.click(best[wish].button)


@solves("buy-ticket")
def buy_a_ticket(page: Page) -> None:
    (wish,) = page.instruction("with the (.*) (?:cost|duration)")
    book(page, wish)


@solves("book-flight", "book-flight-nodelay")
def book_a_flight(page: Page) -> None:
    wish, origin, destination, day = page.instruction(r"Book the (\w+) .* from: (.*) to: (.*) on ([\d/]+)")
    complete(page, "From", origin, lambda name: origin in name)
    complete(page, "To", destination, lambda name: destination in name)
    pick_date(page, page.elements("textbox")[-1], day)
    page.click("Search")
    book(page, wish)


@solves("order-food")
def order_food(page: Page) -> None:
    names, count, kind = page.instruction(r"each item: (.*)|Order (\d+) items that are (.*)")
    dishes = sections(page.elements()[1:], lambda element: element.role == "text")
    if names:
        wanted = [dish for dish in dishes if dish[0].name in names]
    else:
        suitable = next(dish for dish in dishes if any(part.name == kind for part in dish))
        wanted = [suitable] * int(count)
    for dish in wanted:
        page.click(named(dish, "+")[0])
    page.click("Order!")
