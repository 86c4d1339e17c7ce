"""Finding plain shapes and colours in a picture."""

import colorsys
import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from PIL import ImageChops, ImageColor
from PIL.Image import Image, new

Colour = tuple[int, int, int]
Pixel = tuple[int, int]

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
# The instruction takes this many rows at the top of a task.
INSTRUCTION_HEIGHT = 50


@dataclass
class Blob:
    """Pixels that touch each other."""

    pixels: set[Pixel]

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        """Return the left, top, right and bottom edges."""
        columns, rows = zip(*self.pixels, strict=True)
        return min(columns), min(rows), max(columns) + 1, max(rows) + 1

    @property
    def width(self) -> int:
        return self.bounds[2] - self.bounds[0]

    @property
    def height(self) -> int:
        return self.bounds[3] - self.bounds[1]

    @property
    def centre(self) -> tuple[float, float]:
        """Return the centre of mass."""
        columns, rows = zip(*self.pixels, strict=True)
        return sum(columns) / len(columns) + 0.5, sum(rows) / len(rows) + 0.5

    def row_width(self, row: int) -> int:
        """Count the pixels in a row, where the top one is 0."""
        wanted = self.bounds[1] + row
        return sum(y == wanted for _, y in self.pixels)


def colour_named(name: str) -> Colour:
    """Return the colour that CSS gives a name, or a code such as `#ff8800`."""
    red, green, blue, *_ = ImageColor.getrgb(name)
    return red, green, blue


def colour_at(picture: Image, point: tuple[float, float]) -> Colour:
    return cast(Colour, picture.getpixel((int(point[0]), int(point[1]))))


def middle_colour(picture: Image) -> Colour:
    return colour_at(picture, (picture.width / 2, picture.height / 2))


def colours(picture: Image) -> Counter[Colour]:
    """Count the pixels of each colour."""
    counts = picture.getcolors(picture.width * picture.height) or []
    return Counter({cast(Colour, colour): count for count, colour in counts})


def hue_distance(first: Colour, second: Colour) -> float:
    """Return how far apart two colours lie on the colour wheel, from 0 to 0.5."""
    apart = abs(colorsys.rgb_to_hsv(*first)[0] - colorsys.rgb_to_hsv(*second)[0])
    return min(apart, 1 - apart)


def ink_name(picture: Image, names: Iterable[str]) -> str:
    """Return which of the named colours something is drawn in, on white. Its smoothed edges do not matter."""
    counts = colours(picture)
    ink = [sum((255 - colour[channel]) * count for colour, count in counts.items()) for channel in range(3)]

    def likeness(name: str) -> float:
        named_ink = [255 - level for level in colour_named(name)]
        return sum(a * b for a, b in zip(ink, named_ink, strict=True)) / math.hypot(*named_ink)

    return max(names, key=likeness)


def of_colour(picture: Image, colour: Colour, tolerance: int = 0) -> set[Pixel]:
    """Return the pixels that are within `tolerance` of a colour in every channel."""
    red, green, blue = ImageChops.difference(picture, new("RGB", picture.size, colour)).split()
    distances = ImageChops.lighter(ImageChops.lighter(red, green), blue).tobytes()
    return {
        (index % picture.width, index // picture.width)
        for index, distance in enumerate(distances)
        if distance <= tolerance
    }


def below_instruction(pixels: set[Pixel], bottom: int = 210) -> set[Pixel]:
    """Keep the pixels between the instruction and the row `bottom`."""
    return {(x, y) for x, y in pixels if INSTRUCTION_HEIGHT <= y < bottom}


def solid(pixels: set[Pixel]) -> set[Pixel]:
    """Keep the pixels that have a neighbour on every side, which removes lines and text."""
    return {pixel for pixel in pixels if pixels.issuperset(_neighbours(pixel))}


def _neighbours(pixel: Pixel) -> list[Pixel]:
    x, y = pixel
    return [(x + across, y + down) for across in (-1, 0, 1) for down in (-1, 0, 1)]


def blobs(pixels: set[Pixel]) -> list[Blob]:
    """Group the pixels that touch, and return the largest group first."""
    left, found = set(pixels), []
    while left:
        members = [left.pop()]
        for member in members:
            touching = left.intersection(_neighbours(member))
            left -= touching
            members += touching
        found.append(Blob(set(members)))
    return sorted(found, key=lambda blob: len(blob.pixels), reverse=True)
