"""What can be asked of a box in one document. Most actions are that as they stand; those that stream are adapted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Literal, get_type_hints

import msgspec
from msgspec import Meta, Struct

from omabox.actions import commands, people, transfers
from omabox.actions.base import Action, ScreenIndex, Seconds, every_action, result_type
from omabox.actions.plan import AwaitReady
from omabox.api.box import Box
from omabox.api.transfers import read
from omabox.box.saves import SaveInfo
from omabox.errors import UsageError
from omabox.link.framing import Kind

LARGEST_CONTENT = 8 * 1024 * 1024
Name = Annotated[str, Meta(pattern="^[A-Za-z0-9][A-Za-z0-9_.-]{0,39}$")]


class Request(Struct, forbid_unknown_fields=True):
    pass


@dataclass(frozen=True)
class Operation:
    name: str
    request: type[Struct]
    result: Any
    perform: Callable[[Box, Any], Any]
    # The actions that it offers.
    covers: tuple[type[Action[Any]], ...]

    @property
    def summary(self) -> str:
        return (self.request.__doc__ or "").partition("\n")[0]

    @property
    def person_only(self) -> bool:
        return all(action.person_only for action in self.covers)


_ADAPTED: list[Operation] = []


def _adapts(*covers: type[Action[Any]]) -> Callable[[Callable[[Box, Any], Any]], None]:
    def register(function: Callable[[Box, Any], Any]) -> None:
        hints = get_type_hints(function)
        _ADAPTED.append(Operation(function.__name__, hints["request"], hints["return"], function, covers))

    return register


class RunRequest(Request):
    """Run a command to its end."""

    argv: commands.Argv
    env: dict[str, str] = {}
    cwd: str | None = None
    timeout: Seconds | None = None
    input: str = ""


class Finished(Struct):
    exit_code: int
    stdout: str
    stderr: str
    truncated: bool


@_adapts(commands.Run)
def run(box: Box, request: RunRequest) -> Finished:
    kept = {Kind.DATA: bytearray(), Kind.STDERR: bytearray()}

    def hear(kind: int, data: bytes) -> None:
        if kind in kept and len(kept[kind]) <= LARGEST_CONTENT:
            kept[kind] += data

    action = commands.Run(request.argv, request.env, request.cwd or box.shared_folder(), request.timeout)
    status = box.call(action, hear, iter([request.input.encode()])).exit_code
    stdout, stderr = (data[:LARGEST_CONTENT].decode(errors="replace") for data in kept.values())
    return Finished(status, stdout, stderr, max(map(len, kept.values())) > LARGEST_CONTENT)


class LogRequest(Request):
    """The output of a job, named by its id, or of a program of the desktop."""

    source: str = "hyprland"


class LogText(Struct):
    text: str


@_adapts(commands.ReadLog)
def read_log(box: Box, request: LogRequest) -> LogText:
    return LogText(box.log(request.source))


class WriteRequest(Request):
    """Write a file in the box."""

    path: str
    data: bytes


@_adapts(transfers.PutFiles)
def write_file(box: Box, request: WriteRequest) -> transfers.Transferred:
    return box.put(request.data, request.path)


class ReadRequest(Request):
    """Read a file of the box."""

    path: str


@_adapts(transfers.GetFiles)
def read_file(box: Box, request: ReadRequest) -> bytes:
    def keep(piece: bytes) -> None:
        content.extend(piece)
        if len(content) > LARGEST_CONTENT:
            problem = f"{request.path} is over the limit of {LARGEST_CONTENT >> 20} MiB"
            raise UsageError(problem, hint="read a part with a command, or stream it")

    content = bytearray()
    read(box, request.path, keep)
    return bytes(content)


class SaveRequest(Request):
    """Keep the box's HOME and keyring, for a later box's `from_save`."""

    name: Name
    force: bool = False


@_adapts(transfers.PackHome)
def save(box: Box, request: SaveRequest) -> SaveInfo:
    return box.save(request.name, force=request.force)


@_adapts(people.Handover)
def handover(box: Box, request: people.Handover) -> people.Status:
    return box.handover(request.reason, timeout=request.timeout)


class WatchRequest(Request):
    """A link to a live page of the box. `control` is for a person."""

    screen: ScreenIndex = 0
    control: bool = False


class WatchLink(Struct):
    url: str


@_adapts(people.Watch, people.Attend, people.Drive)
def watch(box: Box, request: WatchRequest) -> WatchLink:
    return WatchLink(box.watch(screen=request.screen, control=request.control))


def _as_declared(box: Box, action: Action[Any]) -> Any:
    if getattr(action, "cwd", "") is None:
        action = msgspec.structs.replace(action, cwd=box.shared_folder())
    return box.call(action)


@cache
def operations() -> dict[str, Operation]:
    adapted = {action for operation in _ADAPTED for action in operation.covers} | {AwaitReady}
    plain = [
        Operation(name, action, result_type(action), _as_declared, (action,))
        for name, action in every_action().items()
        if not action.internal and action not in adapted
    ]
    return {operation.name: operation for operation in sorted([*_ADAPTED, *plain], key=lambda each: each.name)}


class PortableOptions(Request, kw_only=True):
    """Those options of `up` that name nothing on the host."""

    size: str | None = None
    scale: float | None = None
    screens: int | None = None
    layout: str | None = None
    desktop: Literal["auto", "omarchy", "plain"] | None = None
    theme: str | None = None
    xwayland: bool = False
    from_save: Name | None = None
    net: Literal["host", "isolated"] | None = None
    allow: list[str] = []
