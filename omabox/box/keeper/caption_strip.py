"""Drawing a caption on a strip below the screen, so that it hides nothing."""

import contextlib
import itertools
import subprocess
from dataclasses import dataclass
from functools import lru_cache

from PIL import Image, ImageDraw, ImageFont

from omabox.system.deadlines import stretched
from omabox.trace.captions import Caption

BACKGROUND, FAILED_BACKGROUND, NUMBER_COLOUR, TEXT_COLOUR = "#202020", "#a01818", "#c0c0c0", "#ffffff"
# The text grows with the screen, since a player shrinks a wide video to fit the page.
SMALLEST_TEXT, WIDTH_IN_EMS = 16, 46
# Noto Color Emoji has bitmaps of this one size.
BITMAP_SIZE = 109
# These join or vary the character before them, and so must be drawn with it.
JOINERS = "\u200d\ufe0e\ufe0f"
FONT_LIST = ["fc-match", "--sort", "--format", "%{index}\t%{charset}\t%{file}\n", "sans-serif"]


@dataclass(frozen=True, eq=False)
class Face:
    """A font of the host, and the characters that it has."""

    file: str
    index: int
    ranges: list[range]


class CaptionStrip:
    """Making one and drawing with it both block, so they belong in a thread."""

    def __init__(self) -> None:
        self._faces = _installed_faces()
        self._strip = Image.new("RGB", (0, 0))
        self._caption_drawn: Caption | None = None

    def below(self, screen: Image.Image, caption: Caption | None) -> Image.Image:
        """Return the screen with the strip added. The strip is empty if there is no caption."""
        if (screen.width, caption) != (self._strip.width, self._caption_drawn):
            self._strip, self._caption_drawn = self._draw(screen.width, caption), caption
        image = Image.new("RGB", (screen.width, screen.height + self._strip.height))
        image.paste(screen)
        image.paste(self._strip, (0, screen.height))
        return image

    def _draw(self, width: int, caption: Caption | None) -> Image.Image:
        size = max(SMALLEST_TEXT, width // WIDTH_IN_EMS)
        background = FAILED_BACKGROUND if caption and caption.has_failed else BACKGROUND
        strip = Image.new("RGB", (width, 2 * size), background)
        if caption:
            left = self._write(strip, size, str(caption.number), size, NUMBER_COLOUR) + size
            text = self._fitted(caption.text, size, width - left - size)
            self._write(strip, left, text, size, TEXT_COLOUR)
        return strip

    def _fitted(self, text: str, size: int, room: int) -> str:
        """Return the text, with an ellipsis for its end if it is wider than the room."""
        fitted = text
        while text and (width := sum(_width(run, face, size) for face, run in self._runs(fitted))) > room:
            text = text[: min(len(text) - 1, max(len(text) * room // width, 0))]
            fitted = f"{text}…"
        return fitted

    def _write(self, strip: Image.Image, left: int, text: str, size: int, colour: str) -> int:
        """Draw the text from `left` on, and return where it ends."""
        for face, run in self._runs(text):
            if width := _width(run, face, size):
                font = _font(face, size)
                patch = Image.new("RGB", (round(font.getlength(run)), round(2 * font.size)), strip.getpixel((0, 0)))
                ImageDraw.Draw(patch).text((0, 1.35 * font.size), run, colour, font, "ls", embedded_color=True)
                strip.paste(patch.resize((width, strip.height)), (left, 0))
                left += width
        return left

    def _runs(self, text: str) -> list[tuple[Face | None, str]]:
        """Split the text where it needs another font, since Pillow draws with one at a time."""
        faces: list[Face | None] = []
        for character in text:
            is_joined = bool(faces) and character in JOINERS
            faces.append(faces[-1] if is_joined else self._face_for(character))
        groups = itertools.groupby(zip(faces, text, strict=True), key=lambda pair: pair[0])
        return [(face, "".join(character for _, character in pairs)) for face, pairs in groups]

    def _face_for(self, character: str) -> Face | None:
        code = ord(character)
        return next((face for face in self._faces if any(code in codes for codes in face.ranges)), None)


def _installed_faces() -> list[Face]:
    """Return the host's fonts, the most fitting first. There are none without fontconfig."""
    try:
        listing = subprocess.run(
            FONT_LIST, capture_output=True, text=True, errors="surrogateescape", timeout=stretched(20.0)
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return []
    faces = []
    for line in listing.splitlines():
        with contextlib.suppress(ValueError):
            index, charset, file = line.split("\t", 2)
            faces.append(Face(file, int(index), [_code_range(word) for word in charset.split()]))
    return faces


def _code_range(word: str) -> range:
    """Parse a part of fontconfig's character set, such as `20-7e` or `a0`."""
    first, _, last = word.partition("-")
    return range(int(first, 16), int(last or first, 16) + 1)


@lru_cache(maxsize=16)
def _font(face: Face | None, size: int) -> ImageFont.FreeTypeFont:
    """Load a font at this size, or at its bitmaps' size. Pillow's own stands in for one that cannot be loaded."""
    if face:
        for attempted_size in (size, BITMAP_SIZE):
            with contextlib.suppress(OSError):
                return ImageFont.truetype(face.file, attempted_size, face.index)
    font = ImageFont.load_default(size)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font


def _width(run: str, face: Face | None, size: int) -> int:
    font = _font(face, size)
    return round(font.getlength(run) * size / font.size)
