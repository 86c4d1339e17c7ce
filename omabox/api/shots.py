"""Screenshots as files, and finding the screen's pixel for a pixel of one."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from omabox.actions.elements import Element
from omabox.actions.screen import VIEW_KEY, ImageFormat, Picture, View
from omabox.errors import OmaboxError
from omabox.system import folders

if TYPE_CHECKING:
    from PIL.Image import Image

# The note of what a picture shows lies within its first bytes.
HEAD = 1024
SHOTS_KEPT = 200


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
        if (wanted := format_for(path)) == self.format:
            path.write_bytes(self.data)
        else:
            self.image().save(path, wanted)
        return path

    def locate(self, x: int, y: int) -> tuple[int, int]:
        """The pixel of the screen, or of the window if this shows one, that is at `x`, `y` here."""
        return locate(self.view, x, y)


def format_for(path: Path) -> ImageFormat:
    return "jpeg" if path.suffix.lower() in (".jpg", ".jpeg") else "png"


def locate(view: View, x: int, y: int) -> tuple[int, int]:
    if not (0 <= x < view.width and 0 <= y < view.height):
        raise OmaboxError(f"{x},{y} is outside the shot, which is {view.width}x{view.height}", hint="aim inside it")
    region = view.region
    return region.x + int((x + 0.5) * region.width / view.width), region.y + int(
        (y + 0.5) * region.height / view.height
    )


def read_view(path: Path) -> View:
    with path.open("rb") as file:
        note = file.read(HEAD).partition(VIEW_KEY)[2]
    try:
        # The View is an object with one other inside it.
        return msgspec.json.decode(b"}".join(note.split(b"}")[:2]) + b"}", type=View)
    except msgspec.DecodeError:
        raise OmaboxError(
            f"{path} is not a shot that omabox took", hint="use the path that `omabox shot` printed"
        ) from None


def fresh_path(box_name: str) -> Path:
    folder = folders.state() / "shots"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A name starts with its time, so the oldest sort first.
    for name in sorted(os.listdir(folder))[: 1 - SHOTS_KEPT]:
        (folder / name).unlink(missing_ok=True)
    now = time.time_ns()
    return (
        folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime(now // 10**9))}-{now // 1000 % 10**6:06}-{box_name}.png"
    )
