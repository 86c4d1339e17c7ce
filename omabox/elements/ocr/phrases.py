"""What OCR finds: phrases, which are made of words."""

from collections.abc import Iterable
from dataclasses import dataclass

from omabox.actions.values import Region


@dataclass(frozen=True)
class Word:
    text: str
    region: Region


@dataclass(frozen=True)
class Phrase:
    """Words that are side by side on one line, with no more than a space between them."""

    words: tuple[Word, ...]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def region(self) -> Region:
        return Region.around(word.region for word in self.words)

    def moved(self, x: int, y: int) -> "Phrase":
        return Phrase(tuple(Word(word.text, word.region.moved(x, y)) for word in self.words))


def in_rows(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    """Return the phrases in reading order: rows from top to bottom, each from left to right."""
    rows: list[list[Phrase]] = []
    row_bottom = 0
    for phrase in sorted(phrases, key=lambda phrase: phrase.region.middle[1]):
        region = phrase.region
        if not rows or region.middle[1] >= row_bottom:
            rows.append([])
            row_bottom = region.y + region.height
        rows[-1].append(phrase)
    return [sorted(row, key=lambda phrase: phrase.region.x) for row in rows]


def as_text(phrases: Iterable[Phrase], within: Region | None = None) -> str:
    """Return a line for each row, with two spaces between its phrases. `within` keeps only the words in a region."""
    lines = []
    for row in in_rows(phrases):
        texts = [_words_within(phrase, within) for phrase in row]
        lines.append("  ".join(filter(None, texts)))
    return "\n".join(filter(None, lines))


def _words_within(phrase: Phrase, region: Region | None) -> str:
    return " ".join(word.text for word in phrase.words if not region or region.holds(*word.region.middle))
