"""Telling colours, shapes and sizes apart, and then acting by name."""

import cmath
import math
import statistics
from dataclasses import dataclass

from PIL.Image import Image

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import GaveUp, Page
from benchmarks.miniwob.solvers.forms import submit_answer
from benchmarks.miniwob.solvers.registry import solves
from benchmarks.miniwob.solvers.snapshots import inside
from omabox.actions.elements import Element

FIGURE_COLOURS = ("red", "green", "blue", "aqua", "black", "magenta", "yellow")
# A small figure is about 10 pixels high, and a large one about 20.
LARGE_HEIGHT = 17
BLOCK_COLOUR = (127, 176, 255)


def swatches(page: Page) -> dict[Element, vision.Colour]:
    """Return the colour of each patch that can be clicked, which the snapshot gives as its hint."""
    return {swatch: vision.colour_named(swatch.hint or "") for swatch in page.elements("clickable")}


@solves("click-color")
def click_a_colour(page: Page) -> None:
    (name,) = page.instruction(r"Click on the(?: (\w+) colored)?")
    colours = swatches(page)
    # With no name, the instruction holds the first swatch.
    wanted = vision.colour_named(name) if name else colours.pop(next(iter(colours)))
    page.click(next(swatch for swatch, colour in colours.items() if colour == wanted))


@solves("click-shades")
def click_the_shades_of_a_colour(page: Page) -> None:
    (name,) = page.instruction(r"shades of (\w+)")
    for swatch, colour in swatches(page).items():
        if vision.hue_distance(colour, vision.colour_named(name)) < 1 / 6:
            page.click(swatch)
    page.click("Submit")


def outline_of(picture: Image) -> str:
    """Name the filled shape that fits the picture exactly, by how much of it is covered."""
    ink = [255 * 3 - sum(colour) for colour in vision.colours(picture).elements()]
    covered = sum(ink) / len(ink) / (255 * 3 - sum(vision.middle_colour(picture)))
    expected = {"triangle": 0.5, "circle": math.pi / 4, "rectangle": 1}
    return min(expected, key=lambda name: abs(expected[name] - covered))


@dataclass
class Figure:
    """A letter, a digit or a shape, and the words that describe it."""

    element: Element
    words: set[str]


def describe(page: Page, element: Element) -> Figure:
    picture = page.picture(element)
    size = "large" if picture.height >= LARGE_HEIGHT else "small"
    if element.name:
        kind = {element.name, "digit" if element.name.isdigit() else "letter"}
    else:
        kind = {outline_of(picture), "shape"}
    # The box of a large letter overlaps the figures above and below it.
    margin = picture.height // 8
    inner = picture.crop((0, margin, picture.width, picture.height - margin))
    return Figure(element, {"item", size, vision.ink_name(inner, FIGURE_COLOURS), *kind})


def figure_elements(page: Page) -> list[Element]:
    """Return the letters, digits and shapes of the page's drawing."""
    elements = page.elements()
    drawn = [element for element in elements if element.role in ("clickable", "graphics-symbol")]
    # The drawing as a whole may be listed too.
    return [element for element in drawn if not inside(elements, element)]


@solves("click-shape")
def click_a_described_figure(page: Page) -> None:
    (description,) = page.instruction("Click on a (.*)")
    for element in figure_elements(page):
        if describe(page, element).words.issuperset(description.split()):
            page.click(element)
            return
    raise GaveUp(f"no figure looks like a {description}")


@solves("count-shape")
def count_described_figures(page: Page) -> None:
    (description,) = page.instruction("How many (.*)s are there")
    count = sum(describe(page, element).words.issuperset(description.split()) for element in figure_elements(page))
    page.click(str(count), role="button")


@solves("identify-shape")
def name_a_figure(page: Page) -> None:
    (element,) = figure_elements(page)
    if element.name:
        page.click("Number" if element.name.isdigit() else "Letter")
    else:
        page.click(outline_of(page.picture(element)).capitalize())


@solves("count-sides")
def count_the_sides(page: Page) -> None:
    outline = vision.Blob(vision.of_colour(page.picture("", role="canvas", nth=0), vision.BLACK, 100))
    centre = complex(*outline.centre)
    spokes = [complex(x + 0.5, y + 0.5) - centre for x, y in outline.pixels]
    mean_radius = statistics.mean(abs(spoke) for spoke in spokes)

    def ripple(sides: int) -> float:
        """Return how strongly the radius rises and falls this many times in a turn."""
        return abs(sum((abs(spoke) - mean_radius) * cmath.rect(1, sides * cmath.phase(spoke)) for spoke in spokes))

    page.click(max(page.elements("button"), key=lambda button: ripple(int(button.name))))


@solves("visual-addition")
def count_the_blocks(page: Page) -> None:
    submit_answer(page, len(vision.blobs(vision.solid(vision.of_colour(page.picture(), BLOCK_COLOUR)))))


@solves("number-checkboxes")
def copy_a_pattern(page: Page) -> None:
    columns, rows = 4, 7
    picture = page.picture()
    frame = vision.blobs(vision.below_instruction(vision.of_colour(picture, vision.BLACK, 120)))[0]
    example = picture.crop(frame.bounds)
    # The cells are grey or white, and the frame's width varies.
    cells = vision.Blob(vision.solid(vision.of_colour(example, vision.WHITE, 175)))
    left, top, _, _ = cells.bounds
    for position, box in enumerate(page.elements("checkbox")):
        row, column = divmod(position, columns)
        middle = left + cells.width * (column + 0.5) / columns, top + cells.height * (row + 0.5) / rows
        if min(vision.colour_at(example, middle)) > 200:
            page.check(box)
    page.click("Submit")


@solves("grid-coordinate")
def click_a_grid_point(page: Page) -> None:
    x, y = map(int, page.instruction(r"\((-?\d),(-?\d)\)"))
    # The points run from -2 to 2, column by column and from the top.
    page.click(figure_elements(page)[(x + 2) * 5 + (2 - y)])
