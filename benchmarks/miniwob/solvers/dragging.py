"""Sorting lists, and moving shapes, a handle and a cube."""

from PIL.Image import Image

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import Page, Point
from benchmarks.miniwob.solvers.figures import FIGURE_COLOURS
from benchmarks.miniwob.solvers.registry import solves

DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
GRID_ROWS, GRID_COLUMNS = ("top", "center", "bottom"), ("left", "center", "right")
# The cube always starts in the same position. These drags turn each face to the front.
CUBE_DRAGS = {"1": (0, -110), "2": (-115, -37), "3": (-38, -37), "4": (36, -37), "5": (113, -37), "6": (0, 40)}


def item_names(page: Page) -> list[str]:
    return [item.name for item in page.elements("listitem")]


def move_item(page: Page, source: int, destination: int) -> None:
    """Drag the item at one position of the list to another."""
    names = item_names(page)
    page.drag(names[source], names[destination], "after" if destination > source else "before")


@solves("drag-items")
def move_in_a_list(page: Page) -> None:
    name, place = page.instruction(r"Drag (.*?) (?:to the )?(top|bottom|up|down|\d)")
    names = item_names(page)
    source = names.index(name)
    places = {"top": 0, "bottom": len(names) - 1, "up": source - 1, "down": source + 1}
    move_item(page, source, int(place) - 1 if place.isdigit() else places[place])


@solves("drag-items-grid")
def move_in_a_grid(page: Page) -> None:
    name, direction, row, column = page.instruction(r"Drag (.*?) (?:(\w+) by one|to the (\w+) ?(\w*))")
    source = item_names(page).index(name)
    if direction:
        across, down = DIRECTIONS[direction]
        destination = source + across + down * len(GRID_COLUMNS)
    else:
        destination = GRID_ROWS.index(row) * len(GRID_COLUMNS) + GRID_COLUMNS.index(column or "center")
    move_item(page, source, destination)


@solves("drag-sort-numbers")
def sort_numbers(page: Page) -> None:
    for position, number in enumerate(sorted(item_names(page), key=int)):
        source = item_names(page).index(number, position)
        if source != position:
            move_item(page, source, position)
    page.click("Submit")


@solves("drag-box")
def drag_a_box_into_another(page: Page) -> None:
    page.drag("s", "L")
    page.click("Submit")


def shifted(point: Point, across: float, down: float) -> Point:
    return point[0] + across, point[1] + down


def outline(page: Page, button_top: int) -> vision.Blob:
    """Return the largest dark line above the page's button."""
    dark = vision.of_colour(page.picture(), vision.BLACK, 180)
    return vision.blobs(vision.below_instruction(dark, bottom=button_top))[0]


@solves("drag-circle", "drag-single-shape")
def drag_in_a_direction(page: Page) -> None:
    (direction,) = page.instruction(r"(\w+) then press")
    across, down = DIRECTIONS[direction]
    centre = outline(page, button_top=160).centre
    page.drag_along(centre, shifted(centre, across * 20, down * 20))
    page.click("Submit")


@solves("resize-textarea")
def resize_a_field(page: Page) -> None:
    side, change = page.instruction("the (width|height) is (smaller|larger)")
    _, _, right, bottom = outline(page, button_top=178).bounds
    distance = 15 if change == "larger" else -15
    grip = right - 5, bottom - 5
    page.drag_along(grip, shifted(grip, distance, 0) if side == "width" else shifted(grip, 0, distance))
    page.click("Submit")


def kind_of(shape: vision.Blob) -> str:
    """Name a shape by its top rows, since the button may hide its lower half."""
    if shape.row_width(0) >= 14:
        return "rectangles"
    return "circles" if shape.row_width(3) >= 10 else "triangles"


def shapes_in(picture: Image) -> list[tuple[Point, set[str]]]:
    """Return a point of each filled shape, with its colour and kind."""
    shapes = []
    for colour in FIGURE_COLOURS:
        for blob in vision.blobs(vision.below_instruction(vision.of_colour(picture, vision.colour_named(colour)))):
            if vision.solid(blob.pixels) and blob.width <= 20:
                shapes.append((blob.centre, {colour, kind_of(blob)}))
    return shapes


def boxes_in(picture: Image) -> list[Point]:
    """Return the centres of the black boxes, from left to right."""
    lines = vision.blobs(vision.below_instruction(vision.of_colour(picture, vision.BLACK)))
    edges = [line.bounds for line in lines if line.width > 60]
    return sorted(((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in edges)


@solves("drag-shapes", "drag-shapes-2")
def sort_shapes_into_boxes(page: Page) -> None:
    (wanted,) = page.instruction(r"Drag all (\w+)")
    picture = page.picture()
    first_box, *other_boxes = boxes_in(picture)
    for point, words in shapes_in(picture):
        if wanted in words:
            page.drag_along(point, first_box)
        elif other_boxes:
            page.drag_along(point, other_boxes[0])
    page.click("Submit")


@solves("drag-cube")
def turn_a_cube(page: Page) -> None:
    (face,) = page.instruction(r'"(\d)"')
    start = 120, 130
    page.move_to(start)
    page.wait_still()
    page.hold_button(down=True)
    page.move_to(shifted(start, *CUBE_DRAGS[face]))
    # A cube that is let go while it turns spins on.
    page.wait_still()
    page.hold_button(down=False)
    page.click("Submit")
