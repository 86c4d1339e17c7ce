"""Joining glyphs into lines of text, each of which is one phrase."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from omabox.elements.ocr.glyphs import THICKEST_RULE, find_glyphs
from omabox.elements.ocr.shapes import Box

# As a share of a line's height. A wider gap than this is more than a space, and ends the phrase.
WIDEST_SPACE = 0.85
# In pixels. Nothing lower than this can be read.
LOWEST_LINE = 6


@dataclass(slots=True, eq=False)
class _Line(Box):
    """As a box, it has the height of its letters alone, so that a mark cannot lead it into the next line."""

    with_marks: Box
    glyphs: list[Box]

    def add(self, other: "_Line", *, as_mark: bool) -> None:
        letters = max(self, other, key=lambda line: line.height)
        band = letters.top, letters.bottom
        self.with_marks.include(other.with_marks)
        self.glyphs += other.glyphs
        self.include(other)
        if as_mark:
            self.top, self.bottom = band


def find_lines(grey: Image.Image, scale: float) -> list[Box]:
    """Return the box of each phrase in a greyscale picture that was drawn at `scale`."""
    layout = find_glyphs(grey, scale)
    lines = [_Line(*glyph.corners, with_marks=Box(*glyph.corners), glyphs=[glyph]) for glyph in layout.glyphs]
    bars = [line for line in lines if line.height < LOWEST_LINE * scale]
    lines = [line for line in lines if line.height >= LOWEST_LINE * scale] + _joined(bars, _are_bars, layout.borders)
    # A line's height, and so the width of its spaces, is known only once its letters are joined. So they join again.
    for belong_together in (_are_neighbours, _is_mark_of, _are_neighbours, _is_mark_of, _are_neighbours):
        lines = _joined(lines, belong_together, layout.borders)
    # A lone bar is a caret or a separator.
    readable = [line for line in lines if line.height >= LOWEST_LINE and line.width > THICKEST_RULE * scale]
    return [_without_icon(line) for line in readable]


def _without_icon(line: _Line) -> Box:
    """Return the line's box without a radio button or an icon at its start, which overhangs the text on both sides."""
    first = min(line.glyphs, key=lambda glyph: glyph.left)
    rest = [glyph for glyph in line.glyphs if glyph.right > first.right]
    if not rest or not 0.8 * first.height <= first.width <= 1.3 * first.height:
        return line.with_marks
    text = Box(*rest[0].corners)
    for glyph in rest:
        text.include(glyph)
    baseline = statistics.median_low(glyph.bottom for glyph in rest)
    overhangs = first.top <= text.top and first.bottom > baseline + 0.05 * first.height
    is_apart = text.left - first.right >= 0.15 * first.height
    return text if overhangs and is_apart and text.height >= 0.5 * first.height else line.with_marks


def _joined(lines: list[_Line], belong_together: Callable[[Box, Box], bool], borders: Image.Image) -> list[_Line]:
    """Go from left to right, and add each line to an earlier one that it belongs with."""
    reach = max((line.height for line in lines), default=0)
    result: list[_Line] = []
    # The lines so far, by the strip of the picture that their top was in.
    strips: dict[int, list[_Line]] = defaultdict(list)
    for line in sorted(lines, key=lambda line: line.left):
        strip = line.top // reach
        strips[strip] = [other for other in strips[strip] if other.right + reach >= line.left]
        for other in (*strips[strip], *strips[strip - 1], *strips[strip + 1]):
            if belong_together(other, line) and not _is_border_between(other, line, borders):
                other.add(line, as_mark=belong_together is _is_mark_of)
                break
        else:
            result.append(line)
            strips[strip].append(line)
    return result


def _is_within_a_space(left: Box, right: Box) -> bool:
    return right.left - left.right <= WIDEST_SPACE * max(left.height, right.height)


def _are_neighbours(left: Box, right: Box) -> bool:
    """Return whether two boxes are of about one height and side by side."""
    lower, higher = sorted((left.height, right.height))
    shared_height = min(left.bottom, right.bottom) - max(left.top, right.top)
    return shared_height >= 0.6 * lower and higher <= 2.2 * lower and _is_within_a_space(left, right)


def _are_bars(one: Box, other: Box) -> bool:
    """Return whether two boxes are the bars of an equals sign."""
    are_aligned = abs(one.left - other.left) <= 1 and abs(one.right - other.right) <= 1
    height = max(one.bottom, other.bottom) - min(one.top, other.top)
    return are_aligned and 0.8 * height <= one.width <= 3.5 * height


def _is_mark_of(left: Box, right: Box) -> bool:
    """Return whether the lower of two boxes is an accent, a dot or punctuation of the other."""
    mark, line = sorted((left, right), key=lambda box: box.height)
    if mark.height > 0.6 * line.height or mark.width > 2 * line.height:
        return False
    # A wide mark above a line is an underscore of the line before. A dot below it belongs to the line after.
    is_wide = mark.width > 0.5 * line.height
    highest = line.top if is_wide else line.top - 0.5 * line.height
    lowest = line.bottom + 0.25 * line.height if is_wide else line.bottom
    return highest <= mark.top <= lowest and _is_within_a_space(left, right)


def _is_border_between(left: Box, right: Box, borders: Image.Image) -> bool:
    if right.left <= left.right:
        return False
    middle = (right.top + right.bottom) // 2
    return borders.crop((left.right, middle, right.left, middle + 1)).getbbox() is not None
