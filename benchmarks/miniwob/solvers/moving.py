"""Tasks that change by themselves, and must be followed as they do."""

import math
import re
import time

from PIL.Image import Image

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import COVER_COLOUR, Page, Point
from benchmarks.miniwob.solvers.registry import solves

# These tasks last for ten seconds.
DURATION = 10.0


def patches(picture: Image, colours: list[vision.Colour]) -> list[vision.Blob] | None:
    """Return the patches of these colours, or None if the episode is over."""
    if vision.colour_at(picture, (1, 1)) == COVER_COLOUR:
        return None
    pixels = set().union(*(vision.of_colour(picture, colour) for colour in colours))
    return vision.blobs(vision.below_instruction(pixels))


def point_on(blob: vision.Blob) -> Point:
    """Return the pixel that is nearest to the centre, which may lie between two circles that overlap."""
    centre = blob.centre
    return min(blob.pixels, key=lambda pixel: math.dist(pixel, centre))


@solves("chase-circle")
def chase_a_circle(page: Page) -> None:
    circles = patches(page.picture(), [vision.BLACK])
    while circles:
        page.move_to(circles[0].centre)
        circles = patches(page.glimpse(), [vision.BLACK])


@solves("hover-shape")
def hover_over_the_coloured_square(page: Page) -> None:
    """Follow the square until the time is up. The page works out a score, but never gives it as a reward."""
    colours = [vision.colour_named(name) for name in ("red", "green", "blue")]
    while (squares := patches(page.picture(), colours)) is not None:
        if squares:
            page.move_to(squares[0].centre)


@solves("moving-items")
def click_moving_circles(page: Page) -> None:
    while (circles := patches(page.picture(), [vision.BLACK])) is not None:
        if circles:
            page.click_at(point_on(circles[0]))


def price(page: Page) -> float:
    """Return the stock's price, which is infinite until the first one is shown."""
    shown = re.search(r"price:\s*\$([\d.]+)", page.text())
    return float(shown[1]) if shown else math.inf


@solves("stock-market")
def buy_at_a_low_price(page: Page) -> None:
    (limit,) = page.instruction(r"\$(\d+\.\d+)")
    page.press("Tab")
    previous = price(page)
    deadline = time.monotonic() + DURATION
    while time.monotonic() < deadline:
        current = price(page)
        # Only a new price will last until the key arrives.
        if current != previous and current <= float(limit):
            page.press("Enter")
            return
        previous = current
