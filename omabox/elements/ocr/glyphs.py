"""Telling a picture's glyphs from the frames around them. It goes by edges, so light and dark themes are alike."""

import bisect
import itertools
from dataclasses import dataclass

from PIL import Image, ImageChops, ImageFilter, ImageStat

from omabox.elements.ocr.shapes import Box, Shape, mask_of, shapes_in

# Neighbouring pixels that differ by this many grey levels make an edge. The borders of a dark theme just do.
EDGE_CONTRAST = 14
# On a texture or a photograph an edge must be stronger, by this many times what is usual in its tile.
TEXTURE_FACTOR = 6
# Letters differ from their background by at least this many grey levels.
INK_CONTRAST = 48
# These lengths are in logical pixels.
TILE = 64
TALLEST_GLYPH = 120
SMALLEST_FRAME = 14
SMALLEST_LABEL = 6
SHORTEST_RULE = 40
THICKEST_RULE = 3
TALLEST_THIN_GLYPH = 30
LARGEST_CORNER = 8


@dataclass(frozen=True)
class Layout:
    # Letters that touch each other share a box.
    glyphs: list[Box]
    # A mask of the straight parts of the frames. No phrase crosses one.
    borders: Image.Image


def find_glyphs(grey: Image.Image, scale: float) -> Layout:
    """Return the glyphs of a greyscale picture that was drawn at `scale`."""
    horizontal, vertical = _edges(grey, 0, 1, scale), _edges(grey, 1, 0, scale)
    shapes = sorted(shapes_in(ImageChops.lighter(horizontal, vertical)), key=lambda shape: shape.top)
    glyphs: list[Box] = []
    frames = []
    for shape in shapes:
        if _has_frames_outline(shape, horizontal, vertical, scale) or _holds_label(shape, shapes, grey, scale):
            frames.append(shape)
        else:
            glyphs.append(shape)

    # A glyph that touches a frame is part of its shape, and is left over when the straight lines are taken away.
    side = SMALLEST_FRAME * scale
    straight = ImageChops.lighter(_straight_runs(horizontal, side, 0), _straight_runs(vertical, 0, side))
    frame_mask = mask_of(frames, grey.size)
    leftovers = shapes_in(ImageChops.subtract(frame_mask, straight))
    glyphs += [shape for shape in leftovers if _is_leftover_glyph(shape, scale)]
    return Layout(glyphs, ImageChops.darker(frame_mask, straight))


def _edges(grey: Image.Image, across: int, down: int, scale: float) -> Image.Image:
    """Return a mask of the pixels that differ from the one before them in that direction."""
    shifted = grey.copy()
    shifted.paste(grey, (across, down))
    contrast = ImageChops.difference(grey, shifted)
    return _at_least(ImageChops.subtract(contrast, _texture(contrast, round(TILE * scale))), EDGE_CONTRAST)


def _texture(contrast: Image.Image, side: int) -> Image.Image:
    """Return the contrast to ignore at each pixel. It is none on a plain background, however dense the text."""
    texture = Image.new("L", contrast.size)
    for top, left in itertools.product(range(0, contrast.height, side), range(0, contrast.width, side)):
        tile = left, top, min(left + side, contrast.width), min(top + side, contrast.height)
        pixels = contrast.crop(tile)
        if pixels.getbbox():
            texture.paste(min(TEXTURE_FACTOR * ImageStat.Stat(pixels).median[0], 255), tile)
    return texture


def _at_least(grey: Image.Image, level: int) -> Image.Image:
    return grey.point([0] * level + [255] * (256 - level))


def _straight_runs(mask: Image.Image, width: float, height: float) -> Image.Image:
    """Return the parts of a mask that a line of this size fits into."""
    blur = ImageFilter.BoxBlur((int(width / 2), int(height / 2)))
    middles = _at_least(mask.filter(blur), 255)
    return _at_least(middles.filter(blur), 1)


def _has_frames_outline(shape: Shape, horizontal: Image.Image, vertical: Image.Image, scale: float) -> bool:
    """Return whether the shape is too tall for a glyph, is or has a long rule, or is a rectangle."""
    if shape.height > TALLEST_GLYPH * scale:
        return True
    if shape.width < SMALLEST_FRAME * scale:
        return shape.width <= THICKEST_RULE * scale and shape.height > TALLEST_THIN_GLYPH * scale
    rows = horizontal.crop(shape.corners)
    if _has_line(rows, max(SHORTEST_RULE * scale, 1.5 * shape.height)):
        return True
    if shape.height < SMALLEST_FRAME * scale or shape.width < 0.8 * shape.height:
        return False
    columns = vertical.crop(shape.corners).transpose(Image.Transpose.TRANSPOSE)
    return _has_straight_sides(rows) and _has_straight_sides(columns)


def _has_line(mask: Image.Image, length: float) -> bool:
    # The extra column is black, and keeps a line from going on into the next row.
    return b"\xff" * round(length) in mask.crop((0, 0, mask.width + 1, mask.height)).tobytes()


def _has_straight_sides(mask: Image.Image) -> bool:
    """Return whether lines run along most of the mask's top and bottom."""
    top, bottom = mask.crop((0, 0, mask.width, 2)), mask.crop((0, mask.height - 2, mask.width, mask.height))
    return _has_line(top, 0.7 * mask.width) and _has_line(bottom, 0.7 * mask.width)


def _holds_label(shape: Shape, by_top: list[Shape], grey: Image.Image, scale: float) -> bool:
    """Return whether the shape has a glyph inside it, as a button does."""
    if min(shape.width, shape.height) < SMALLEST_FRAME * scale:
        return False
    first = bisect.bisect_right(by_top, shape.top, key=lambda other: other.top)
    last = bisect.bisect_left(by_top, shape.bottom, key=lambda other: other.top)
    inside = [other for other in by_top[first:last] if shape.surrounds(other)]
    holes = [other for other in inside if _is_hole(other, shape, grey)]
    labels = [other for other in inside if other not in holes and other.height >= SMALLEST_LABEL * scale]
    # Some fonts put a dot in the hole of a zero.
    return any(not any(hole.surrounds(label) for hole in holes) for label in labels)


def _is_hole(inner: Box, outer: Box, grey: Image.Image) -> bool:
    """Return whether `inner` outlines the hole of a large letter such as O: ink around it, and paper within."""
    if inner.height > 0.85 * outer.height:
        return False
    paper = _level_at(grey, outer.left - 1, outer.top - 1)
    around = _level_at(grey, inner.right - 1, (inner.top + inner.bottom) // 2)
    if abs(around - paper) < INK_CONTRAST:
        return False
    counts = grey.crop((inner.left, inner.top, inner.right - 1, inner.bottom - 1)).histogram()
    like_paper = sum(count for level, count in enumerate(counts) if abs(level - paper) < abs(level - around))
    return like_paper >= 0.35 * sum(counts)


def _level_at(grey: Image.Image, x: int, y: int) -> int:
    x, y = max(x, 0), max(y, 0)
    return grey.crop((x, y, x + 1, y + 1)).tobytes()[0]


def _is_leftover_glyph(shape: Shape, scale: float) -> bool:
    """Return whether a part of a frame that is not straight is a glyph. Rounded corners are small or sparse."""
    is_small = max(shape.width, shape.height) <= LARGEST_CORNER * scale
    return not is_small and shape.height <= TALLEST_GLYPH * scale and shape.density >= 0.4
