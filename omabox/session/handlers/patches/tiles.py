"""A screen as a grid of tiles: which have changed, and how well the page shows each."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from PIL import Image

from omabox.actions.values import Region
from omabox.compositor.frame import Frame

SIDE = 64
# A tile is in motion once it has changed in this many successive updates.
CHANGES_IN_MOTION = 4


class Quality(Enum):
    # Shrunk, or compressed so hard that small text may be unreadable.
    ROUGH = auto()
    # Lossy, but hard to tell from the real thing.
    SHARP = auto()
    EXACT = auto()


@dataclass(eq=False)
class Tile:
    region: Region
    # Its newest XRGB pixels.
    pixels: bytes = b""
    # How well the page shows those.
    quality: Quality = Quality.ROUGH
    changed_at: float = 0.0
    successive_changes: int = 0

    @property
    def is_in_motion(self) -> bool:
        return self.successive_changes >= CHANGES_IN_MOTION


class Grid:
    def __init__(self) -> None:
        self._frame: Frame | None = None
        self._rows: list[list[Tile]] = []
        self._last_changed: list[Tile] = []

    def inexact(self) -> list[Tile]:
        return [tile for row in self._rows for tile in row if tile.quality is not Quality.EXACT]

    def update(self, frame: Frame, now: float) -> list[Tile]:
        """Take in an upright XRGB frame, and return the tiles that it changes."""
        if frame is self._frame:
            return []
        before, self._frame = self._frame, frame
        if not before or (before.size, before.stride) != (frame.size, frame.stride):
            before, self._rows = None, _rows_of_tiles(frame.width, frame.height)
        # This shares the frame's memory. The order of the colours does not matter to a comparison.
        image = Image.frombuffer("RGBX", frame.size, frame.data, "raw", "RGBX", frame.stride, 1)
        changed = []
        for row in self._rows:
            start = row[0].region.y * frame.stride
            # `startswith` compares without copying.
            if before and before.data.startswith(memoryview(frame.data)[start : start + SIDE * frame.stride], start):
                continue
            for tile in row:
                pixels = image.crop(tile.region.corners).tobytes()
                if pixels != tile.pixels:
                    tile.pixels, tile.changed_at = pixels, now
                    changed.append(tile)
        if changed:
            self._count_changes(changed)
        return changed

    def _count_changes(self, changed: list[Tile]) -> None:
        for tile in set(self._last_changed).difference(changed):
            tile.successive_changes = 0
        for tile in changed:
            tile.successive_changes += 1
        self._last_changed = changed


def _rows_of_tiles(width: int, height: int) -> list[list[Tile]]:
    return [
        [Tile(Region(x, y, min(SIDE, width - x), min(SIDE, height - y))) for x in range(0, width, SIDE)]
        for y in range(0, height, SIDE)
    ]


def clusters(tiles: Iterable[Tile]) -> list[list[Tile]]:
    """Return the groups of tiles that touch."""
    unvisited = {(tile.region.x, tile.region.y): tile for tile in tiles}
    groups = []
    while unvisited:
        group = [unvisited.popitem()[1]]
        # The loop also reaches the tiles that it appends.
        for tile in group:
            x, y = tile.region.x, tile.region.y
            for place in ((x - SIDE, y), (x + SIDE, y), (x, y - SIDE), (x, y + SIDE)):
                if place in unvisited:
                    group.append(unvisited.pop(place))
        groups.append(group)
    return groups


def rectangles(tiles: Iterable[Tile]) -> list[Region]:
    """Return a few rectangles that cover exactly these tiles."""
    strips: list[Region] = []
    for region in sorted((tile.region for tile in tiles), key=lambda region: (region.y, region.x)):
        if strips and (strips[-1].x + strips[-1].width, strips[-1].y) == (region.x, region.y):
            strips[-1] = Region.around([strips[-1], region])
        else:
            strips.append(region)
    by_bottom_edge: dict[tuple[int, int, int], Region] = {}
    for strip in strips:
        above = by_bottom_edge.pop((strip.x, strip.width, strip.y), strip)
        by_bottom_edge[strip.x, strip.width, strip.y + strip.height] = Region.around([above, strip])
    return list(by_bottom_edge.values())
