"""Reading a picture's phrases, and never the same pixels twice."""

import asyncio
import hashlib
from typing import TypeVar

from PIL import Image

from omabox.actions.values import Region
from omabox.elements.ocr import cleaning, tesseract
from omabox.elements.ocr.lines import find_lines
from omabox.elements.ocr.phrases import Phrase, Word, in_rows
from omabox.elements.ocr.shapes import Box
from omabox.elements.ocr.tesseract import Guess
from omabox.errors import OmaboxError

T = TypeVar("T")

REMEMBERED_PICTURES = 16
REMEMBERED_LINES = 8000
# This bounds the time that one picture takes.
MOST_LINES = 3000
# An icon is read as a character or two, and seldom with confidence. Longer words may be unsure and still right.
SHORT_WORD = 2
SURE_OF_SHORT_WORD = 60
SURE_OF_NUMBER = 40
SURE_OF_LONG_WORD = 20


class OcrReader:
    """Remembers whole pictures, and also single lines, so that a change costs only the lines that are new."""

    def __init__(self, run: tesseract.Run) -> None:
        self._run = run
        self._pictures: dict[tuple[bytes, float], list[Phrase]] = {}
        # In pixels of the line's own picture. A line with no words is an icon or the like.
        self._lines: dict[bytes, Phrase] = {}
        # A second caller waits for the first one's result.
        self._lock = asyncio.Lock()

    async def read(self, picture: Image.Image, scale: float) -> list[Phrase]:
        """Return, in reading order, the phrases of a picture that was drawn at `scale`."""
        grey = picture.convert("L")
        key = _digest(grey), scale
        async with self._lock:
            phrases = self._pictures.pop(key, None)
            if phrases is None:
                phrases = await self._read_new(grey, scale)
            self._pictures[key] = phrases
            _forget_oldest(self._pictures, REMEMBERED_PICTURES)
            return phrases

    async def _read_new(self, grey: Image.Image, scale: float) -> list[Phrase]:
        boxes = [_with_rim(box) for box in await asyncio.to_thread(find_lines, grey, scale)]
        if len(boxes) > MOST_LINES:
            raise OmaboxError(f"OCR found over {MOST_LINES:,} things to read", hint="make the window smaller")
        lines = [grey.crop(box.corners) for box in boxes]
        digests = list(map(_digest, lines))
        unread = {digest: line for digest, line in zip(digests, lines, strict=True) if digest not in self._lines}
        if unread:
            pages = await asyncio.to_thread(lambda: list(map(cleaning.cleaned, unread.values())))
            guesses = await tesseract.read_lines(self._run, pages)
            for (digest, line), page, words in zip(unread.items(), pages, guesses, strict=True):
                self._lines[digest] = _phrase_of(words, page, line)
        phrases = []
        for box, digest in zip(boxes, digests, strict=True):
            # Putting it back makes it the newest.
            phrase = self._lines[digest] = self._lines.pop(digest)
            if phrase.words:
                phrases.append(phrase.moved(box.left, box.top))
        _forget_oldest(self._lines, REMEMBERED_LINES)
        return [phrase for row in in_rows(phrases) for phrase in row]


def _digest(picture: Image.Image) -> bytes:
    return hashlib.sha256(f"{picture.size}".encode() + picture.tobytes()).digest()


def _forget_oldest(remembered: dict[T, Phrase] | dict[T, list[Phrase]], most: int) -> None:
    for key in list(remembered)[:-most]:
        del remembered[key]


def _with_rim(box: Box) -> Box:
    """Return the box with a pixel of background on every side. Its edges give it one on the right and below."""
    return Box(max(box.left - 1, 0), max(box.top - 1, 0), box.right, box.bottom)


def _phrase_of(guesses: list[Guess], page: Image.Image, line: Image.Image) -> Phrase:
    if not any(map(_is_sure, guesses)):
        return Phrase(())
    words = []
    for guess in guesses:
        left, right = (cleaning.column_in_line(x, page, line) for x in (guess.left, guess.right))
        words.append(Word(guess.text, Region(left, 0, max(right - left, 1), line.height)))
    return Phrase(tuple(words))


def _is_sure(guess: Guess) -> bool:
    if len(guess.text) > SHORT_WORD:
        return guess.confidence >= SURE_OF_LONG_WORD
    return guess.confidence >= (SURE_OF_NUMBER if guess.text.isdigit() else SURE_OF_SHORT_WORD)
