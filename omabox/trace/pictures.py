"""The pictures of a trace, in files named `pictures-N.jsonl`.

A line is one picture of all screens. A file's first, whose number is N, is whole. Each later one holds the rows that
differ from the line before. So a file can be dropped without harm to the others.
"""

import contextlib
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from omabox.actions.evidence import ScreenChanges
from omabox.trace import format
from omabox.trace.store import Trace
from omabox.trace.writer import Writer


class StoredPicture(Struct):
    number: int
    screens: list[ScreenChanges]


class PictureWriter:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._last = self._first_in_file = self._file_size = 0
        self._file: str | None = None

    @property
    def needs_a_whole_one(self) -> bool:
        """Return whether the next picture starts a file."""
        if not self._file or not self._writer.has_frame(self._file):
            return True
        is_long = self._last - self._first_in_file >= format.MOST_PICTURES_IN_FILE
        return is_long or self._file_size >= format.LARGEST_PICTURE_FILE

    def start_afresh(self) -> None:
        """Ask for a whole picture next. The box compares with the last that it took, which may not have been kept."""
        self._file = None

    def add(self, screens: list[ScreenChanges], *, is_whole: bool) -> int | None:
        """Store a picture. Return its number, which is the last one's if nothing changed, or None if it was lost."""
        if not is_whole and not (self._file and self._writer.has_frame(self._file)):
            return None
        if not any(screen.patches for screen in screens):
            return None if is_whole else self._last
        self._last += 1
        if is_whole:
            self._file, self._first_in_file, self._file_size = f"pictures-{self._last}.jsonl", self._last, 0
        assert self._file
        line = msgspec.json.encode(StoredPicture(self._last, screens)) + b"\n"
        self._file_size += len(line)
        self._file = self._writer.frame(self._file, line)
        return self._last if self._file else None


def read(trace: Trace) -> Iterator[list[StoredPicture]]:
    """Yield the pictures of each file, up to any that is damaged or missing, since the later ones build on that."""
    for path in trace.folder.glob("pictures-*.jsonl"):
        pictures: list[StoredPicture] = []
        with contextlib.suppress(msgspec.DecodeError, ValueError):
            first = int(path.stem.removeprefix("pictures-"))
            for number, line in enumerate((trace.file(path.name) or b"").splitlines(), first):
                picture = msgspec.json.decode(line, type=StoredPicture)
                if picture.number != number:
                    break
                pictures.append(picture)
        if pictures:
            yield pictures
