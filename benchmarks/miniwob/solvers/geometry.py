"""Points, angles and lines in a drawing, by pixel. A point is a complex number here, so that it can be turned."""

import cmath
import math

from PIL.Image import Image

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import Page, Point
from benchmarks.miniwob.solvers.registry import solves

# The part of a task that takes clicks: its left, top, right and bottom edges.
DRAWING = 3, 53, 151, 178
# The pages draw a clicked point this far below and to the right of the click.
MARKER_OFFSET = complex(2, 2)


def as_point(number: complex) -> Point:
    return number.real, number.imag


def black_dots(picture: Image) -> list[complex]:
    """Return the centres of the black dots, without the lines that join them."""
    pixels = vision.below_instruction(vision.of_colour(picture, vision.BLACK, 100), bottom=183)
    return [complex(*blob.centre) for blob in vision.blobs(vision.solid(pixels))]


def coloured_dot(picture: Image, colour: str) -> complex:
    """Return the centre of the one dot of a colour, which lines may cross."""
    pixels = vision.below_instruction(vision.of_colour(picture, vision.colour_named(colour), 60), bottom=183)
    left, top, right, bottom = vision.Blob(pixels).bounds
    return complex(left + right, top + bottom) / 2


def mark_and_submit(page: Page, point: complex) -> None:
    page.click_at(as_point(point - MARKER_OFFSET))
    page.click("Submit")


def farthest_in_drawing(start: complex, direction: complex) -> complex:
    """Follow a direction from a point for as long as the drawing takes clicks."""
    left, top, right, bottom = DRAWING
    step = direction / abs(direction)
    steps = [start + step * distance for distance in range(200)]
    inside = [point for point in steps if left + 2 <= point.real <= right and top + 2 <= point.imag <= bottom - 5]
    return inside[-1] if inside else start


@solves("find-midpoint")
def mark_the_midpoint(page: Page) -> None:
    first, second = black_dots(page.picture())[:2]
    mark_and_submit(page, (first + second) / 2)


@solves("circle-center")
def mark_the_centre(page: Page) -> None:
    pixels = vision.below_instruction(vision.of_colour(page.picture(), vision.BLACK, 180), bottom=176)
    # The button may hide the bottom of the circle.
    left, top, right, _ = vision.Blob(pixels).bounds
    radius = (right - left) / 2
    mark_and_submit(page, complex(left + radius, top + radius))


@solves("bisect-angle")
def bisect_an_angle(page: Page) -> None:
    picture = page.picture()
    vertex = coloured_dot(picture, "blue")
    arms = [end - vertex for end in black_dots(picture)[:2]]
    bisector = sum(arm / abs(arm) for arm in arms)
    mark_and_submit(page, farthest_in_drawing(vertex, bisector))


@solves("right-angle")
def make_a_right_angle(page: Page) -> None:
    picture = page.picture()
    vertex = coloured_dot(picture, "blue")
    arm = black_dots(picture)[0] - vertex
    ends = [farthest_in_drawing(vertex, arm * quarter_turn) for quarter_turn in (1j, -1j)]
    mark_and_submit(page, max(ends, key=lambda end: abs(end - vertex)))


@solves("draw-circle")
def draw_a_circle(page: Page) -> None:
    radius, corners = 18, 16
    centre = coloured_dot(page.picture(), "green")
    points = [centre + cmath.rect(radius, math.tau * corner / corners) for corner in range(corners + 1)]
    page.drag_along(*map(as_point, points))
    page.click("Submit")


@solves("draw-line")
def draw_a_line(page: Page) -> None:
    (direction,) = page.instruction("(horizontal|vertical)")
    # The page measures from the top left of the dot, so the line passes through that side of it.
    dot = coloured_dot(page.picture(), "purple") - complex(2, 2)
    step = 1 if direction == "horizontal" else 1j
    page.move_to(as_point(dot - 20 * step))
    page.hold_button(down=True)
    page.move_to(as_point(dot))
    page.move_to(as_point(dot + 20 * step))
    page.hold_button(down=False)
    page.click("Submit")
