"""Telling a caret from any other difference between two pictures.

Its size alone would not do, since an "l" or a "." is smaller. So a difference is taken for a caret only if it is in
the field that has the keyboard, is as tall as a whole line of that field, and is a solid bar or a terminal's block.
Each picture may have one.
"""

from dataclasses import dataclass
from typing import cast

from PIL import Image, ImageChops

from omabox.actions.values import Region
from omabox.session.handlers.baselines import differences

Colour = tuple[int, int, int]

# These are in logical pixels. The first allows for two blocks in a large font.
MOST_PIXELS = 2 * 32 * 64
WIDEST_BAR = 4
# A bar is at least this many times as tall as it is wide. That is more than the stem of a letter is.
LEAST_SLENDERNESS = 9
# Of 255: how much the strength of a letter's pixel may change when a block gives it other colours.
INK_TOLERANCE = 64


@dataclass(frozen=True)
class Field:
    """Where the keyboard's caret can be, and what it is like. All is in pixels of the picture."""

    region: Region
    scale: float
    # A caret is at least this tall, and the letters are not.
    least_height: float
    # The size of a character's cell, in a terminal.
    cell: tuple[int, int] | None = None


def are_few_enough(changed: Image.Image, scale: float) -> bool:
    """Return whether the changes could be carets at all. If not, the app need not be asked about its field."""
    return differences.count(changed) <= MOST_PIXELS * scale**2


def erased(changed: Image.Image, expected: Image.Image, actual: Image.Image, field: Field) -> Image.Image:
    """Return no changes if carets account for them all. Otherwise return them as they are."""
    rest = changed.copy()
    # Each is a picture that may yet have a caret, and the other picture.
    candidates = [(expected, actual), (actual, expected)]
    while corner := _first_change(rest):
        for number, (picture, other) in enumerate(candidates):
            block = _block_at(corner, picture, other, field)
            caret = block or _bar_at(corner, picture, other, rest, field)
            if caret and caret.overlap(field.region) == caret:
                rest.paste(0, caret.corners)
                if block:
                    # It also recolours what a wide letter puts beside its cell. The next block's corner must stay.
                    left, top, right, bottom = block.corners
                    rest.paste(0, (left - 1, top + 1, right + 1, bottom))
                del candidates[number]
                break
        else:
            return changed
    return rest


def _first_change(changed: Image.Image) -> tuple[int, int] | None:
    """Return the leftmost changed pixel of the topmost row that has any."""
    if not (region := differences.bounds(changed)):
        return None
    top_row = changed.crop((0, region.y, changed.width, region.y + 1))
    return top_row.tobytes().index(differences.CHANGED), region.y


def _colour_at(picture: Image.Image, x: int, y: int) -> Colour | None:
    is_inside = 0 <= x < picture.width and 0 <= y < picture.height
    return cast(Colour, picture.getpixel((x, y))) if is_inside else None


def _bar_at(
    corner: tuple[int, int], picture: Image.Image, other: Image.Image, changed: Image.Image, field: Field
) -> Region | None:
    """Return the caret of `picture` that has this top left corner, if there is one and it is a bar."""
    left, top = corner
    # Its first and last rows are paler if its ends fall between pixels.
    second_row = top + 1
    own_colours = {_colour_at(picture, left, top), _colour_at(picture, left, second_row)}
    if own_colours & {_colour_at(picture, left - 1, top), _colour_at(picture, left, top - 1)}:
        # This is the background, so any caret here is the other picture's.
        return None

    def is_on_the_bar(x: int, y: int) -> bool:
        own, behind = _colour_at(picture, x, y), _colour_at(other, x, y)
        # Qt inverts what is behind its caret.
        return behind is not None and (own in own_colours or own == tuple(255 - part for part in behind))

    def has_changed(x: int, y: int) -> bool:
        return x < changed.width and y < changed.height and bool(changed.getpixel((x, y)))

    right, last_row = left, second_row
    while has_changed(right, second_row) and is_on_the_bar(right, second_row):
        right += 1
    while all(is_on_the_bar(x, last_row) for x in range(left, right)) and last_row < picture.height:
        last_row += 1
    # Only what has changed counts towards its height, or the background behind a new letter would pass for a bar.
    while last_row > top and not has_changed(left, last_row):
        last_row -= 1
    bar = Region.between(left, top, right, last_row + 1)
    is_thin = 0 < bar.width <= min(WIDEST_BAR * field.scale, bar.height / LEAST_SLENDERNESS)
    return bar if is_thin and bar.height >= field.least_height else None


def _block_at(corner: tuple[int, int], picture: Image.Image, other: Image.Image, field: Field) -> Region | None:
    """Return the cell with this corner, if both pictures have the same letter there on different backgrounds."""
    if not field.cell:
        return None
    cell = Region(*corner, *field.cell)
    last_pixel = cell.x + cell.width - 1, cell.y + cell.height - 1
    if _colour_at(picture, *last_pixel) == _colour_at(other, *last_pixel):
        return None
    if _colour_at(picture, *corner) == _colour_at(picture, cell.x, cell.y - 1) != _colour_at(other, *corner):
        # This is the background, so any block here is the other picture's.
        return None
    # A wide letter reaches a pixel into the next cell, so the columns at each edge prove nothing.
    left, top, right, bottom = cell.corners
    inside = left + 1, top, right - 1, bottom
    unlikeness = ImageChops.difference(_ink(picture.crop(inside)), _ink(other.crop(inside)))
    return cell if max(unlikeness.tobytes()) <= INK_TOLERANCE else None


def _ink(cell: Image.Image) -> Image.Image:
    """Return a cell's letter in white on black, whatever its colours are."""
    colours = cell.getcolors(cell.width * cell.height)
    assert colours
    _, commonest = max(colours)
    background = Image.new("RGB", cell.size, cast(Colour, commonest))
    ink = ImageChops.difference(cell, background).convert("L")
    strongest = max(ink.tobytes()) or 1
    return ink.point(lambda strength: min(strength * 255 // strongest, 255))
