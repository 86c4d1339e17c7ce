"""Making a line of text look as Tesseract likes it: black on white, at one size, with a margin."""

import itertools

from PIL import Image

from omabox.elements.ocr.shapes import Box, shapes_in

# In pixels. They were chosen by measuring: lone digits are read best at about this size.
LINE_HEIGHT = 32
EQUALS_SIGN_HEIGHT = 14
SIDE_MARGIN, TOP_MARGIN = 10, 8
# Tesseract refuses a picture that is more than 32,767 pixels wide.
WIDEST_LINE = 30_000
# The most pixels that a caret is wide, as a share of its height.
CARET_WIDTH = 0.15


def cleaned(line: Image.Image) -> Image.Image:
    """Return the page for a greyscale picture of one line, which has a rim of background."""
    line = _without_caret(_black_on_white(line))
    height = EQUALS_SIGN_HEIGHT if _is_equals_sign(line) else LINE_HEIGHT
    width = min(max(round(line.width * height / line.height), 1), WIDEST_LINE)
    page = Image.new("L", (width + 2 * SIDE_MARGIN, LINE_HEIGHT + 2 * TOP_MARGIN), 255)
    page.paste(line.resize((width, height), Image.Resampling.BICUBIC), (SIDE_MARGIN, (page.height - height) // 2))
    _erase_dots_in_zeros(page)
    return page


def column_in_line(x: int, page: Image.Image, line: Image.Image) -> int:
    """Return the column of a line that a column of its page shows."""
    column = round((x - SIDE_MARGIN) * line.width / (page.width - 2 * SIDE_MARGIN))
    return min(max(column, 0), line.width)


def _black_on_white(line: Image.Image) -> Image.Image:
    width, height = line.size
    sides = [(0, 0, width, 1), (0, height - 1, width, height), (0, 0, 1, height), (width - 1, 0, width, height)]
    rim = sorted(b"".join(line.crop(side).tobytes() for side in sides))
    paper = rim[len(rim) // 2]
    counts = line.histogram()
    darker = sum(count * (paper - level) for level, count in enumerate(counts[:paper]))
    lighter = sum(count * offset for offset, count in enumerate(counts[paper:]))
    levels = [level for level, count in enumerate(counts) if count]
    ink = levels[0] if darker > lighter else levels[-1]
    contrast = paper - ink or 1
    return line.point([min(max(round(255 * (level - ink) / contrast), 0), 255) for level in range(256)])


def _without_caret(line: Image.Image) -> Image.Image:
    """Erase a bar at either end that is taller than the text. It would be read as a letter, each time it blinks."""
    ink = line.point([255] * 160 + [0] * 96)
    extent = ink.getbbox()
    if not extent:
        return line
    left, top, right, bottom = extent
    widest = max(round(CARET_WIDTH * line.height), 2)
    for width in range(1, widest + 1):
        for bar_left, rest_left, rest_right in ((left, left + width, right), (right - width, left, right - width)):
            if rest_right <= rest_left:
                return line
            rest = ink.crop((rest_left, top, rest_right, bottom)).getbbox()
            is_solid = 0 not in ink.crop((bar_left, top, bar_left + width, bottom)).tobytes()
            if is_solid and rest and rest[1] > 0 and rest[3] < bottom - top:
                line.paste(255, (bar_left, 0, bar_left + width, line.height))
                return line
    return line


def _erase_dots_in_zeros(page: Image.Image) -> None:
    """Make the dotted zeros of a terminal's font plain. Tesseract takes them for eights and sixes."""
    shapes = sorted(shapes_in(page.point([255] * 110 + [0] * 146)), key=lambda shape: shape.left)
    for outer, inner in itertools.pairwise(shapes):
        if _is_dot_in_zero(inner, outer):
            page.paste(255, (inner.left - 1, inner.top - 2, inner.right + 1, inner.bottom + 2))


def _is_dot_in_zero(inner: Box, outer: Box) -> bool:
    is_level = abs((inner.top + inner.bottom) - (outer.top + outer.bottom)) <= 0.2 * outer.height
    return outer.surrounds(inner) and is_level and outer.width < outer.height and inner.height < 0.4 * outer.height


def _is_equals_sign(line: Image.Image) -> bool:
    """Return whether the line is two bars, one above the other. As high as a letter, they would be read as one."""
    if not line.height <= line.width <= 3.5 * line.height:
        return False
    shapes = shapes_in(line.point([255] * 160 + [0] * 96))
    return len(shapes) == 2 and all(shape.density > 0.8 and shape.width > 0.7 * line.width for shape in shapes)
