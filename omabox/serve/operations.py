"""What can be asked of a box in one document. Most actions are that as they stand; those that stream are adapted."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, get_type_hints

from msgspec import Struct

from omabox.actions import commands, patches, people, transfers
from omabox.actions.base import Action, Effect, result_type
from omabox.actions.catalog import every_action
from omabox.actions.fields import Described
from omabox.actions.meanings import ScreenOption
from omabox.actions.plan import AwaitReady
from omabox.api.client import Client
from omabox.api.transfers import read
from omabox.box.names import Name
from omabox.box.saves import SaveInfo
from omabox.errors import UsageError
from omabox.link.framing import Kind

LARGEST_CONTENT = 8 * 1024 * 1024

Perform = Callable[[Client, Any], Any]
PathInTheBox = Annotated[str, Described("A path in the box. A relative one starts at its HOME.")]


class Request(Struct, forbid_unknown_fields=True):
    pass


@dataclass(frozen=True)
class Operation:
    name: str
    request: type[Struct]
    result: Any
    perform: Perform
    # The actions that it offers. The first gives it its place in MCP.
    covers: tuple[type[Action[Any]], ...]

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.request) or "").partition("\n")[0]

    @property
    def only_reads(self) -> bool:
        return all(action.effect is Effect.READ for action in self.covers)


_ADAPTED: list[Operation] = []


def _adapts(*covers: type[Action[Any]]) -> Callable[[Perform], None]:
    def register(function: Perform) -> None:
        types = get_type_hints(function)
        _ADAPTED.append(Operation(covers[0].route_name(), types["request"], types["return"], function, covers))

    return register


class RunRequest(Request):
    """Run a command to its end."""

    argv: commands.Argv
    env: commands.Variables = {}
    cwd: commands.Folder = None
    timeout: commands.RunLimit = None
    input: Annotated[str, Described("Its stdin.")] = ""


class Finished(Struct):
    exit_code: int
    stdout: str
    stderr: str
    truncated: bool


@_adapts(commands.Run)
def run(box: Client, request: RunRequest) -> Finished:
    kept = {Kind.DATA: bytearray(), Kind.STDERR: bytearray()}

    def hear(kind: int, data: bytes) -> None:
        if kind in kept and len(kept[kind]) <= LARGEST_CONTENT:
            kept[kind] += data

    action = box.in_shared_folder(commands.Run(request.argv, request.env, request.cwd, request.timeout))
    status = box.call(action, hear, iter([request.input.encode()])).exit_code
    stdout, stderr = (data[:LARGEST_CONTENT].decode(errors="replace") for data in kept.values())
    return Finished(status, stdout, stderr, max(map(len, kept.values())) > LARGEST_CONTENT)


class LogRequest(Request):
    """Read the output of a job, or of a program of the desktop."""

    source: commands.LogSource = "hyprland"


class LogText(Struct):
    text: str


@_adapts(commands.ReadLog)
def read_log(box: Client, request: LogRequest) -> LogText:
    return LogText(box.log(request.source))


class WriteRequest(Request):
    """Write a file in the box."""

    path: PathInTheBox
    data: Annotated[bytes, Described("The content.")]


@_adapts(transfers.PutFiles)
def write_file(box: Client, request: WriteRequest) -> transfers.Transferred:
    return box.put(request.data, request.path)


class ReadRequest(Request):
    """Read a file of the box."""

    path: PathInTheBox


@_adapts(transfers.GetFiles)
def read_file(box: Client, request: ReadRequest) -> bytes:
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

    name: Annotated[Name, Described("The save's name.")]
    force: Annotated[bool, Described("Replace a save of that name.")] = False


@_adapts(transfers.PackHome)
def save(box: Client, request: SaveRequest) -> SaveInfo:
    return box.save(request.name, force=request.force)


@_adapts(people.Handover)
def handover(box: Client, request: people.Handover) -> people.Status:
    return box.handover(request.reason, timeout=request.timeout)


class WatchRequest(Request):
    """Get the user a link to a live page."""

    screen: ScreenOption = 0
    control: Annotated[bool, Described("Let the page take over. That is for a person.")] = False


class WatchLink(Struct):
    url: str


@_adapts(people.Watch, patches.WatchPatches, people.Attend, people.Drive)
def watch(box: Client, request: WatchRequest) -> WatchLink:
    return WatchLink(box.watch(screen=request.screen, control=request.control))


def _as_declared(box: Client, action: Action[Any]) -> Any:
    return box.call(box.in_shared_folder(action))


@cache
def operations() -> dict[str, Operation]:
    adapted = {operation.covers[0]: operation for operation in _ADAPTED}
    left_out = {action for operation in _ADAPTED for action in operation.covers} | {AwaitReady}
    found = []
    for action in every_action().values():
        if action in adapted:
            found.append(adapted[action])
        elif action not in left_out and action.effect is not Effect.INTERNAL:
            found.append(Operation(action.route_name(), action, result_type(action), _as_declared, (action,)))
    return {operation.name: operation for operation in found}
