"""The rule for carets, on text of more sizes than real apps could be tried with."""

import itertools
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from omabox.actions.values import Region
from omabox.session.fixed_fonts import SYSTEM_FONTS
from omabox.session.handlers.baselines import carets, differences
from omabox.session.handlers.baselines.text_fields import SHARE_OF_A_LINE

pytestmark = pytest.mark.no_box

FIELD = Region(0, 0, 90, 50)
MARGIN = 4
# Each caret is hidden, or stands before the letter with this index.
CARETS = [None, 0, -1]


def field_with(text, caret, font, smoothing):
    picture = Image.new("RGB", (FIELD.width, FIELD.height), "white")
    pen = ImageDraw.Draw(picture)
    pen.fontmode = smoothing
    pen.text((MARGIN, MARGIN), text, "black", font)
    if caret is not None:
        x = MARGIN + int(font.getlength(text[:caret]))
        pen.line((x, MARGIN, x, MARGIN + sum(font.getmetrics()) - 1), "black")
    return picture


@pytest.mark.parametrize("smoothing", ["L", "1"])
def test_a_caret_is_erased_and_a_thin_letter_never_is(smoothing):
    file = next(Path(SYSTEM_FONTS).rglob("DejaVuSans.ttf"))
    for size, text, before, after in itertools.product(
        range(9, 33, 3), ["ai", "al", "ail", "ai.", "a"], CARETS, CARETS
    ):
        font = ImageFont.truetype(file, size)
        expected, actual = field_with("ai", before, font, smoothing), field_with(text, after, font, smoothing)
        field = carets.Field(FIELD, 1, sum(font.getmetrics()) * SHARE_OF_A_LINE)
        rest = carets.erased(differences.changed_pixels(expected, actual, []), expected, actual, field)
        assert bool(rest.getbbox()) == (text != "ai"), (size, text, before, after)
