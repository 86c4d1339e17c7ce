"""OCR of pictures that the tests draw, so that they know what is where. Real apps are in tests/session/test_text.py."""

import asyncio
import os
import subprocess

import pytest
from PIL import Image, ImageDraw, ImageFont

from omabox.elements.ocr.reader import OcrReader
from omabox.elements.ocr.tesseract import Finished
from omabox.errors import CommandNotFound, OcrMissing

pytestmark = pytest.mark.no_box

THEMES = {"light": ("#f6f5f4", "#2e3436"), "dark": ("#1a1b26", "#c0caf5")}


def font(family, size):
    path = subprocess.run(["fc-match", "--format=%{file}", family], capture_output=True, text=True, check=True).stdout
    return ImageFont.truetype(path, size)


class Engine:
    """Runs the real tesseract, and counts the lines that each run is given."""

    def __init__(self):
        self.line_counts = []
        self._reader = OcrReader(self._run)

    async def _run(self, argv, env, given):
        done = subprocess.run(argv, env=os.environ | env, input=given, capture_output=True, check=False)
        self.line_counts.append(sum(row.startswith(b"1\t") for row in done.stdout.splitlines()))
        return Finished(done.returncode, done.stdout, done.stderr)

    def read(self, picture, scale=1):
        return asyncio.run(self._reader.read(picture, scale))


def dialog(theme, scale=1, title="Order 4711: 3 items"):
    """Return a picture of a title above buttons that touch, and the rectangle that each button's label has."""
    paper, ink = THEMES[theme]
    picture = Image.new("RGB", (round(420 * scale), round(130 * scale)), paper)
    pen, face, rectangles = ImageDraw.Draw(picture), font("DejaVu Sans", round(13 * scale)), {}
    pen.text((10 * scale, 10 * scale), title, ink, face)
    for labels, top, width in ((["Cancel", "Approve"], 40, 64), (list("0123456789"), 80, 22)):
        for column, label in enumerate(labels):
            left = 10 + column * width
            pen.rectangle([round(edge * scale) for edge in (left, top, left + width, top + 26)], outline="grey")
            middle = round((left + width / 2) * scale), round((top + 13) * scale)
            pen.text(middle, label, ink, face, anchor="mm")
            rectangles[label] = pen.textbbox(middle, label, face, anchor="mm")
    return picture, rectangles


@pytest.mark.parametrize(("theme", "scale"), [("light", 1), ("dark", 1), ("dark", 1.25), ("light", 2)])
def test_each_button_and_lone_digit_is_a_phrase_where_it_was_drawn(theme, scale):
    picture, rectangles = dialog(theme, scale)
    title, *buttons = Engine().read(picture, scale)
    assert title.text == "Order 4711: 3 items"
    assert [phrase.text for phrase in buttons] == list(rectangles)
    for phrase in buttons:
        assert phrase.region.corners == pytest.approx(rectangles[phrase.text], abs=4 * scale)


def test_each_word_of_a_phrase_has_its_own_rectangle():
    picture, face = Image.new("RGB", (200, 30), "white"), font("DejaVu Sans", 14)
    ImageDraw.Draw(picture).text((10, 5), "File Edit View", "black", face)
    (phrase,) = Engine().read(picture)
    left, _, right, _ = phrase.words[1].region.corners
    assert phrase.words[1].text == "Edit"
    assert (left, right) == pytest.approx((10 + face.getlength("File "), 10 + face.getlength("File Edit")), abs=4)


def test_only_lines_that_are_new_go_to_the_engine():
    engine = Engine()
    first = engine.read(dialog("dark")[0])
    assert engine.read(dialog("dark")[0]) == first
    assert engine.read(dialog("dark", title="Order 4712 is paid")[0])[0].text == "Order 4712 is paid"
    assert engine.read(Image.new("RGB", (300, 200), "navy")) == []
    assert engine.line_counts == [13, 1]


def test_a_caret_is_not_read_and_a_dotted_zero_is_a_zero():
    picture, face = Image.new("RGB", (300, 70), "white"), font("DejaVu Sans", 14)
    pen = ImageDraw.Draw(picture)
    pen.text((10, 8), "Lovelace", "black", face)
    caret = 11 + face.getlength("Lovelace")
    pen.line((caret, 7, caret, 25), "black")
    pen.text((10, 40), "version 0.50 of 2008", "black", font("JetBrains Mono", 15))
    assert [phrase.text for phrase in Engine().read(picture)] == ["Lovelace", "version 0.50 of 2008"]


@pytest.mark.parametrize("size", [(1, 1), (1, 300), (300, 1), (5, 5)])
def test_a_sliver_has_no_text(size):
    assert Engine().read(Image.linear_gradient("L").resize(size)) == []


def test_a_missing_engine_is_named():
    async def run(argv, env, given):
        raise CommandNotFound(f"{argv[0]}: command not found in the box", hint="")

    with pytest.raises(OcrMissing, match=r"OCR needs tesseract, .* install tesseract-ocr"):
        asyncio.run(OcrReader(run).read(dialog("light")[0], 1))
