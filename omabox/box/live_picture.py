"""The host's copy of a box's screen, built from the updates that the box sends."""

from isal import isal_zlib

from omabox.actions.people import Update
from omabox.link.framing import BrokenLink


class Picture:
    """A screen's XRGB pixels, kept up to date from the box's updates."""

    def __init__(self) -> None:
        self.width = self.height = self.stride = 0
        self.pixels = bytearray()
        self.pointer: tuple[int, int] | None = None
        # The first row and the number of rows of each part that the last update changed.
        self.damage: list[tuple[int, int]] = []

    def apply(self, update: Update) -> None:
        if update.stride < update.width * 4 or update.stride % 4:
            raise BrokenLink("the box sent a malformed frame")
        if (update.width, update.height, update.stride) != (self.width, self.height, self.stride):
            self.width, self.height, self.stride = update.width, update.height, update.stride
            self.pixels = bytearray(self.stride * self.height)
        self.pointer, self.damage = update.pointer, []
        for band in update.bands:
            start = band.top * self.stride
            room = len(self.pixels) - start
            if room <= 0:
                raise BrokenLink("the box sent rows outside its frame")
            try:
                rows = isal_zlib.decompressobj().decompress(band.pixels, room)
            except isal_zlib.error:  # type: ignore[misc]
                raise BrokenLink("the box sent damaged rows") from None
            self.pixels[start : start + len(rows)] = rows
            self.damage.append((band.top, len(rows) // self.stride))
