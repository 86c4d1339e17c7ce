"""Encoding tiles of a frame as patches: exact, sharp, or as rough as it takes to fit."""

import io

from isal import isal_zlib
from PIL import Image

from omabox.actions.patches import Patch
from omabox.actions.values import Region
from omabox.compositor.frame import Frame
from omabox.session.encoding import encode_png
from omabox.session.handlers.patches.tiles import Tile, rectangles

SHARP_QUALITY = 70
# Ever rougher settings for JPEG: the factor by which the picture is shrunk, and the quality.
ROUGH_STEPS = ((1, 70), (1, 35), (2, 45), (3, 40), (4, 35), (6, 35), (8, 30), (16, 30), (32, 30), (64, 30))
# A picture that moves seldom takes fewer bytes a pixel than this, so steps that need it to are not tried.
LEAST_BYTES_PER_PIXEL = 0.04
# What a patch and each of its parts add to a message, besides the image.
PATCH_OVERHEAD, PART_OVERHEAD = 60, 50
TILES_SAMPLED = 12


def size_of(patches: list[Patch]) -> int:
    return sum(len(patch.image) + PATCH_OVERHEAD + PART_OVERHEAD * len(patch.parts) for patch in patches)


def estimated_size(tiles: list[Tile]) -> int:
    """Return about how many bytes the tiles take as PNG, judging by a few of them. As WebP they take fewer."""
    sample = tiles[:: len(tiles) // TILES_SAMPLED + 1]
    compressed = sum(len(isal_zlib.compress(tile.pixels, 1)) for tile in sample)
    return compressed * len(tiles) // len(sample)


def exact(frame: Frame, tiles: list[Tile], *, compact: bool) -> list[Patch]:
    """Encode the tiles without loss: as WebP if `compact`, or else as PNG, which is larger and much quicker."""
    encode = _webp if compact else _png
    return [Patch(area, [area], encode(frame, area)) for area in rectangles(tiles)]


def sharp(frame: Frame, tiles: list[Tile]) -> list[Patch]:
    return [Patch(area, [area], _jpeg(_crop(frame, area), SHARP_QUALITY)) for area in rectangles(tiles)]


def rough(frame: Frame, tiles: list[Tile], room: int) -> Patch:
    """Encode the tiles as one JPEG, the best that fits in `room` bytes, or else the smallest."""
    parts = rectangles(tiles)
    area = Region.around(parts)
    image = _crop(frame, area)
    pixels = sum(part.width * part.height for part in parts)
    steps = [step for step in ROUGH_STEPS[:-1] if pixels / step[0] ** 2 * LEAST_BYTES_PER_PIXEL <= room]
    for factor, quality in [*steps, ROUGH_STEPS[-1]]:
        shrunk = _shrink(image, [part.moved(-area.x, -area.y) for part in parts], factor)
        stretched = Region(area.x, area.y, shrunk.width * factor, shrunk.height * factor)
        patch = Patch(stretched, parts, _jpeg(shrunk, quality))
        if size_of([patch]) <= room:
            break
    return patch


def _shrink(image: Image.Image, parts: list[Region], factor: int) -> Image.Image:
    """Shrink the image, and blank what lies outside `parts` so that it takes no bytes."""
    whole = image.reduce(factor)
    shrunk = Image.new("RGB", whole.size)
    # The margin keeps the blank from bleeding into a part when the page stretches it.
    margin = 2
    for part in parts:
        left, top, right, bottom = (edge // factor for edge in part.corners)
        corners = (left - margin, top - margin, right + margin, bottom + margin)
        shrunk.paste(whole.crop(corners), corners)
    return shrunk


def _crop(frame: Frame, area: Region) -> Image.Image:
    data = memoryview(frame.data)[area.y * frame.stride + area.x * 4 :]
    return Image.frombytes("RGB", (area.width, area.height), data, "raw", "BGRX", frame.stride)


def _png(frame: Frame, area: Region) -> bytes:
    def rgb_rows(top: int, bottom: int, row_size: int) -> bytes:
        return _crop(frame, Region(area.x, area.y + top, area.width, bottom - top)).tobytes("raw", "RGB", row_size)

    return encode_png((area.width, area.height), rgb_rows, b"")


def _webp(frame: Frame, area: Region) -> bytes:
    file = io.BytesIO()
    # Without loss, the quality and the method only say how hard to try.
    _crop(frame, area).save(file, "WEBP", lossless=True, quality=20, method=1)
    return file.getvalue()


def _jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality, optimize=True)
    return file.getvalue()
