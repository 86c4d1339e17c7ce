"""A screenshot, as Python gives it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from omabox.actions.elements import Element
from omabox.actions.screen import ImageFormat, Picture, View, format_for

if TYPE_CHECKING:
    from PIL.Image import Image


class Screenshot(msgspec.Struct, frozen=True):
    data: bytes
    format: ImageFormat
    view: View
    marks: Sequence[Element] = ()

    @classmethod
    def of(cls, picture: Picture) -> "Screenshot":
        assert picture.view
        return cls(picture.image, picture.format, picture.view, picture.marks)

    def __repr__(self) -> str:
        return f"<Screenshot {self.view.width}x{self.view.height} {self.format}>"

    @property
    def size(self) -> tuple[int, int]:
        return self.view.width, self.view.height

    def image(self) -> "Image":
        import io

        import PIL.Image

        return PIL.Image.open(io.BytesIO(self.data))

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write it in the format that the name's ending asks for."""
        path = Path(path)
        wanted = format_for(path.name)
        if wanted == self.format:
            path.write_bytes(self.data)
        else:
            self.image().save(path, wanted)
        return path

    def locate(self, x: int, y: int) -> tuple[int, int]:
        """Return the pixel of the screen, or of the window if this shows one, that is at `x`, `y` here."""
        return self.view.locate(x, y)
