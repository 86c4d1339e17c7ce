"""Asking the probe, which is omabox's own plugin in the shell. Its code is in `desktops/omarchy/probe`."""

import asyncio
from types import NoneType
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct

from omabox.errors import OmaboxError, TimedOut
from omabox.system import box_paths
from omabox.system.deadlines import naming_the_factor, stretched

T = TypeVar("T")

SOCKET = f"{box_paths.PRIVATE}/shell.sock"
ANSWER_TIMEOUT = stretched(10.0)

# The left, top, right and bottom, in logical pixels of the item's window.
Corners = tuple[float, float, float, float]


class ProbeAbsent(OmaboxError):
    """The shell is not running, or has not loaded the probe."""


class Place(Struct):
    """What tells which of Hyprland's surfaces a window is. One with neither a layer nor a title is a popup."""

    layer: str | None
    title: str | None
    screen: str
    size: tuple[float, float]


class Item(Struct, rename="camel"):
    id: int
    kind: Literal["window", "plugin", "area", "text", "image", "field", "range", "choice", "scroller"]
    children: list["Item"]
    # The part that is on show, if any.
    rect: Corners | None = None
    has_size: bool = True
    # A plugin's id, a field's placeholder, an image's source, or the text that is drawn.
    text: str = ""
    may_be_markup: bool = False
    label: str = ""
    tooltip: str = ""
    object_name: str = ""
    value: str | None = None
    is_password: bool = False
    enabled: bool = True
    focused: bool = False
    selected: bool = False
    checked: bool | None = None
    # The pointer becomes a hand on it, or it is a control of Qt's.
    invites: bool = False
    # It holds a window that is closed.
    has_panel: bool = False
    place: Place | None = None


class Aim(Struct, rename="camel"):
    point: tuple[float, float] | None = None
    problem: Literal["hidden", "covered"] | None = None
    # An open panel that covers it would pass the click on.
    is_forwarded: bool = False


class _Answer(Struct):
    result: msgspec.Raw = msgspec.Raw(b"null")
    error: str | None = None


async def ask(returned: type[T], request: str, *values: object) -> T:
    """Call a function of Requests.qml."""
    try:
        async with asyncio.timeout(ANSWER_TIMEOUT):
            line = await _exchange(msgspec.json.encode([request, *values]))
    except TimeoutError:
        hint = "a plugin may be in an endless loop; see `omabox log shell`"
        raise TimedOut("the shell does not answer", hint=naming_the_factor(hint)) from None
    except OSError:
        line = b""
    if not line:
        raise ProbeAbsent("the shell is not running, or has lost omabox's plugin", hint="use `omabox restart-shell`")
    try:
        answer = msgspec.json.decode(line, type=_Answer)
        if answer.error is None:
            return msgspec.json.decode(answer.result, type=returned)
        cause = answer.error
    except msgspec.DecodeError as error:
        cause = str(error)
    raise OmaboxError(f"omabox's plugin failed in the shell: {cause}", hint="omabox may be older than this Omarchy")


async def tell(request: str, *values: object) -> None:
    await ask(NoneType, request, *values)


async def _exchange(request: bytes) -> bytes:
    reader, writer = await asyncio.open_unix_connection(SOCKET)
    try:
        writer.write(request + b"\n")
        return await reader.read()
    finally:
        writer.close()
