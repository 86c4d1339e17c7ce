"""Moving things in and out: files, saves and the clipboard. Paths are the box's, and relative to its HOME."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct

from omabox.actions.base import Action, Done, Effect, Handwritten, Names
from omabox.actions.fields import Argument, Described, Option
from omabox.actions.meanings import DEFAULT_TIMEOUT, SECRET, SecretName, TimeoutOption
from omabox.actions.reports import Listed

LARGEST_CLIPBOARD = 64 * 1024 * 1024
TEXT = "text/plain;charset=utf-8"

MimeType = Annotated[str, Meta(pattern=r"^[!-~][ -~]{0,199}$")]
TYPE = Option("A MIME type, such as text/html.", metavar="MIME")
Primary = Annotated[bool, Option("The selection that a middle click pastes.")]
# No text starts so. It may start with "GIF8", but unlike a GIF's header it never holds a NUL.
IMAGE_STARTS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8[^\0]{0,1024}\0": "image/gif"}

FileKind = Literal["file", "folder", "link", "other"]


class Transferred(Struct):
    path: str
    files: int
    bytes: int


class FileInfo(Listed):
    name: str
    kind: FileKind
    size: int
    modified: str

    def row(self) -> Mapping[str, object]:
        return {"KIND": self.kind, "SIZE": self.size, "MODIFIED": self.modified, "NAME": self.name}


class PutFiles(Action[Transferred]):
    """Unpack the archive that streams in at `dest`, or at `name` in it if that is a folder."""

    names = Names(cli=Handwritten("file put"), python=Handwritten("put"), mcp="files write_file", rest="write_file")
    effect = Effect.CHANGE

    dest: Annotated[str, Described("Where it goes in the box.")]
    name: Annotated[str, Described("Its own name.")]

    def deadline(self) -> None:
        return None


class GetFiles(Action[Done]):
    """Stream out a file or a folder as an archive, after telling its size."""

    names = Names(cli=Handwritten("file get"), python=Handwritten("get_file"), mcp="files read_file", rest="read_file")
    effect = Effect.READ

    source: Annotated[str, Described("Its path in the box.")]

    def deadline(self) -> None:
        return None


class ListFiles(Action[list[FileInfo]]):
    """List a folder of the box."""

    names = Names(cli="file ls", python="list_files", mcp="files list_files")
    effect = Effect.READ

    folder: Annotated[str, Argument("Default: the box's HOME.", "DIR")] = ""


class Packed(Struct):
    # The places that a save leaves out, by the reason.
    left_out: dict[str, list[str]] = {}


class PackHome(Action[Packed]):
    """Stream out the box's HOME as it is at one moment, compressed."""

    names = Names(cli=Handwritten("save"), python=Handwritten("save"), mcp="box save", rest="save")
    effect = Effect.CONTROL

    def deadline(self) -> None:
        return None


class Clipping(Struct):
    type: str
    data: bytes
    # A password manager has marked it, to keep it out of clipboard histories.
    sensitive: bool = False


class ClipboardTypes(Action[list[str]]):
    """List the MIME types that the clipboard offers."""

    names = Names(cli="clipboard types", python="clipboard_types", mcp="files clipboard_types")
    effect = Effect.READ

    primary: Primary = False


class GetClipboard(Action[Clipping]):
    """Read the clipboard: by default its text, or else its image."""

    names = Names(cli=Handwritten("clipboard get"), python="get_clipboard", mcp="files get_clipboard")
    effect = Effect.READ

    type: Annotated[MimeType | None, TYPE] = None
    primary: Primary = False
    timeout: TimeoutOption = DEFAULT_TIMEOUT


class SetClipboard(Action[Done]):
    """Fill the clipboard. PNG, JPEG and GIF images are recognised."""

    names = Names(cli=Handwritten("clipboard set"), python="set_clipboard", mcp="files set_clipboard")
    effect = Effect.CHANGE

    data: Annotated[bytes, SECRET, Described("The content.")]
    type: Annotated[MimeType, TYPE] = TEXT
    primary: Primary = False
    sensitive: Annotated[bool, Described("Keep it out of clipboard histories.")] = False
    secret: SecretName = ""

    def __post_init__(self) -> None:
        self.sensitive = self.sensitive or bool(self.secret)
        if self.sensitive and not self.secret:
            self.secret = "CLIPBOARD"
        if self.type == TEXT and isinstance(self.data, bytes):
            self.type = next((kind for start, kind in IMAGE_STARTS.items() if re.match(start, self.data)), TEXT)
