"""Moving things in and out: files, saves and the clipboard. Paths are the box's, and relative to its HOME."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Struct

from omabox.actions.base import DEFAULT_TIMEOUT, Action, Done, Seconds

LARGEST_CLIPBOARD = 64 * 1024 * 1024
TEXT = "text/plain;charset=utf-8"

MimeType = Annotated[str, Meta(pattern=r"^[!-~][ -~]{0,199}$")]


FileKind = Literal["file", "folder", "link", "other"]


class Transferred(Struct):
    path: str
    files: int
    bytes: int


class FileInfo(Struct):
    name: str
    kind: FileKind
    size: int
    modified: str


class PutFiles(Action[Transferred]):
    """Unpack the archive that streams in at `dest`, or at `name` in it if that is a folder."""

    replays: ClassVar[bool] = True
    dest: str
    name: str

    def deadline(self) -> None:
        return None


class GetFiles(Action[Done]):
    """Stream out a file or a folder as an archive, after telling its size."""

    source: str

    def deadline(self) -> None:
        return None


class ListFiles(Action[list[FileInfo]]):
    """List a folder of the box."""

    folder: str = ""


class Packed(Struct):
    # The places that a save leaves out, by the reason.
    left_out: dict[str, list[str]] = {}


class PackHome(Action[Packed]):
    """Stream out the box's HOME as it is at one moment, compressed."""

    def deadline(self) -> None:
        return None


class Clipping(Struct):
    type: str
    data: bytes
    # A password manager has marked it, to keep it out of clipboard histories.
    sensitive: bool = False


class ClipboardTypes(Action[list[str]]):
    """List the MIME types that the clipboard offers."""

    primary: bool = False


class GetClipboard(Action[Clipping]):
    """Read the clipboard: as `type`, or else as text, or else as an image."""

    type: MimeType | None = None
    primary: bool = False
    timeout: Seconds = DEFAULT_TIMEOUT


class SetClipboard(Action[Done]):
    """Fill the clipboard."""

    replays: ClassVar[bool] = True
    secret_field: ClassVar[str] = "data"
    data: bytes
    type: MimeType = TEXT
    primary: bool = False
    sensitive: bool = False
    # What the trace calls it. Content with a name is sensitive.
    secret: str = ""

    def __post_init__(self) -> None:
        self.sensitive = self.sensitive or bool(self.secret)
        self.secret = self.secret or "CLIPBOARD" * self.sensitive
