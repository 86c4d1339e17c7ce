"""Hyprland's JSON replies as typed values, for a box's Hyprland and the user's alike.

Unknown keys are ignored, and a key that omabox can do without has a default. A reply that lacks any other is an error
that names the key.
"""

import json
import re
from typing import Generic, NamedTuple, TypeVar

import msgspec
from msgspec import Struct, field

from omabox.errors import OmaboxError

T = TypeVar("T")


class Workspace(Struct, frozen=True):
    # Empty for a monitor's special workspace while it shows none.
    name: str = ""
    # Since Hyprland 0.57, only a numbered workspace has one.
    id: int | None = None

    @property
    def is_special(self) -> bool:
        return self.name.partition(":")[0] == "special"

    @property
    def key(self) -> int | str:
        """Return what identifies this workspace. The id wins, since a numbered one may take another's name."""
        return self.id or self.name


class Monitor(Struct, rename="camel"):
    id: int
    name: str
    x: int
    y: int
    # Pixels, before any rotation. They are 0 if Hyprland could not set a mode.
    width: int
    height: int
    scale: float
    refresh_rate: float
    active_workspace: Workspace
    special_workspace: Workspace = Workspace()
    transform: int = 0
    focused: bool = False
    dpms_status: bool = True
    # Logical pixels that bars take at the left, top, right and bottom.
    reserved: tuple[int, int, int, int] = (0, 0, 0, 0)

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.transform % 2 else (self.width, self.height)


class Client(Struct, rename="camel"):
    address: str
    at: tuple[int, int]
    size: tuple[int, int]
    monitor: int
    workspace: Workspace
    pid: int
    app_class: str = field(name="class")
    title: str
    initial_title: str = ""
    mapped: bool = True
    hidden: bool = False
    visible: bool = True
    pinned: bool = False
    floating: bool = False
    # A mode, where 0 is none.
    fullscreen: int = 0
    xwayland: bool = False


class ActiveWindow(Struct):
    # Empty if no window has the focus.
    address: str = ""
    pid: int = 0
    xwayland: bool = False
    app_class: str = field(name="class", default="")
    tags: list[str] = []


class LayerSurface(Struct):
    address: str
    namespace: str
    x: int
    y: int
    width: int = field(name="w")
    height: int = field(name="h")
    pid: int
    alpha: float = 1


class MonitorLayers(Struct):
    # By level, from "0" for the background to "3" for overlays.
    levels: dict[str, list[LayerSurface]]


class CursorPosition(Struct):
    x: int
    y: int


class TextOption(Struct):
    raw: str = field(name="str")

    @property
    def text(self) -> str:
        return self.raw.replace("[[EMPTY]]", "")


class Version(Struct):
    version: str

    @property
    def numbers(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.version)))


class Query(NamedTuple, Generic[T]):
    """A command for Hyprland's socket, and the type of its reply."""

    command: str
    reply_type: type[T]

    def decode(self, reply: str) -> T:
        return self.decode_first(reply)[0]

    def decode_first(self, replies: str) -> tuple[T, str]:
        """Decode the first of the replies to a batch. Return its value, and the replies that follow it."""
        replies = replies.lstrip()
        try:
            # Hyprland leaves some control characters of a title unescaped, which msgspec's own parser refuses.
            value, end = json.JSONDecoder(strict=False).raw_decode(replies)
            return msgspec.convert(value, self.reply_type), replies[end:]
        except (ValueError, msgspec.ValidationError) as error:
            raise OmaboxError(
                f"Hyprland's reply to `{self.command}` cannot be read: {error}",
                hint="upgrade omabox, which may be older than this Hyprland",
                detail=replies[:300],
            ) from None


MONITORS = Query("monitors", list[Monitor])
CLIENTS = Query("clients", list[Client])
ACTIVE_WINDOW = Query("activewindow", ActiveWindow)
LAYERS = Query("layers", dict[str, MonitorLayers])
CURSOR_POSITION = Query("cursorpos", CursorPosition)
VERSION = Query("version", Version)
CONFIG_ERRORS = Query("configerrors", list[str])


def text_option(name: str) -> Query[TextOption]:
    return Query(f"getoption {name}", TextOption)
