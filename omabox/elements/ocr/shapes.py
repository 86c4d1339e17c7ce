"""The connected shapes of a black and white mask."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from PIL import Image

SET_PIXELS = re.compile(rb"\xff+")


@dataclass(slots=True, eq=False)
class Box:
    """A rectangle that can grow. `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def corners(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.right, self.bottom

    def include(self, other: "Box") -> None:
        self.left, self.top = min(self.left, other.left), min(self.top, other.top)
        self.right, self.bottom = max(self.right, other.right), max(self.bottom, other.bottom)

    def surrounds(self, other: "Box") -> bool:
        is_within_sides = self.left < other.left and other.right < self.right
        return is_within_sides and self.top < other.top and other.bottom < self.bottom


@dataclass(slots=True, eq=False)
class Shape(Box):
    # Each horizontal run of its pixels, as a slice of the mask's bytes.
    runs: list[tuple[int, int]] = field(default_factory=list)

    @property
    def density(self) -> float:
        """Return the share of its rectangle that its pixels fill."""
        return sum(end - start for start, end in self.runs) / (self.width * self.height)


def shapes_in(mask: Image.Image) -> list[Shape]:
    """Return the groups of white pixels that touch, if only at a corner."""
    pixels, width = mask.tobytes(), mask.width
    runs: list[tuple[int, int]] = []
    # The runs form a union-find forest, in which each tree is one shape.
    parents: list[int] = []

    def root_of(run: int) -> int:
        while parents[run] != run:
            parents[run] = parents[parents[run]]
            run = parents[run]
        return run

    first_in_row = 0
    for row_start in range(0, len(pixels), width):
        above, first_in_row = first_in_row, len(runs)
        for match in SET_PIXELS.finditer(pixels, row_start, row_start + width):
            start, end = match.span()
            run = len(runs)
            runs.append((start, end))
            parents.append(run)
            while above < first_in_row and runs[above][1] + width < start:
                above += 1
            touching = above
            while touching < first_in_row and runs[touching][0] + width <= end:
                parents[root_of(run)] = root_of(touching)
                touching += 1

    by_root: dict[int, list[tuple[int, int]]] = {}
    for run, span in enumerate(runs):
        by_root.setdefault(root_of(run), []).append(span)
    return [_shape_of(own_runs, width) for own_runs in by_root.values()]


def _shape_of(runs: list[tuple[int, int]], width: int) -> Shape:
    left = min(start % width for start, _ in runs)
    right = max((end - 1) % width for _, end in runs) + 1
    return Shape(left, runs[0][0] // width, right, runs[-1][0] // width + 1, runs)


def mask_of(shapes: Iterable[Shape], size: tuple[int, int]) -> Image.Image:
    pixels = bytearray(size[0] * size[1])
    for shape in shapes:
        for start, end in shape.runs:
            pixels[start:end] = b"\xff" * (end - start)
    return Image.frombytes("L", size, bytes(pixels))
