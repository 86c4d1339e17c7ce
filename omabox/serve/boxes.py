"""The routes for boxes themselves, their traces and their saves."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import Done, Role, Seconds
from omabox.api import forks
from omabox.api.box import Box
from omabox.api.core import Notify
from omabox.box import names, registry, saves
from omabox.box.registry import BoxInfo
from omabox.errors import NoSuchBox
from omabox.serve.operations import Name, PortableOptions, Request
from omabox.trace import store
from omabox.trace.format import Step


class RestCaller(Struct):
    role: Role
    notify: Notify
    # From the path.
    name: str

    def box(self) -> Box:
        return Box(registry.running(names.checked(self.name)), self.notify, role=self.role)


class UpRequest(PortableOptions, kw_only=True):
    """Start a box, or join the one of that name. With no name, it takes a free one."""

    name: Name | None = None
    new: bool = False
    url: str | None = None
    idle: Seconds | None = None
    env: dict[str, str] = {}
    ro_bind: list[str] = []
    overlay: list[str] = []
    plugin: list[str] = []
    publish: list[str] = []
    stock_bar: bool = False
    no_shell: bool = False
    systemd: bool = False
    runtime: str | None = None
    image: str | None = None
    cpus: float | None = None
    memory: str | None = None
    render: Literal["auto", "gpu", "labwc", "cpu"] | None = None


class ForkRequest(Request):
    """Make a new box, and do the same steps in it."""

    up_to: Annotated[int, Meta(ge=0)] | None = None
    name: Name | None = None
    secrets: dict[str, str] = {}


def list_boxes(caller: RestCaller) -> list[BoxInfo]:
    """List the boxes."""
    return Box.ls()


def up(caller: RestCaller, request: UpRequest) -> BoxInfo:
    options = msgspec.structs.asdict(request)
    options["new"] |= not request.name
    return Box.up(notify=caller.notify, **options).info


def describe(caller: RestCaller) -> BoxInfo:
    """A box's state."""
    return _any_box(caller).info


def down(caller: RestCaller) -> Done:
    """End a box, and discard what it holds."""
    _any_box(caller).down()
    return Done()


def _any_box(caller: RestCaller) -> Box:
    """A dead one too."""
    if not (record := registry.find(names.checked(caller.name))):
        raise NoSuchBox(f"no box named {caller.name!r}", hint="see GET /boxes")
    return Box(record, caller.notify, role=caller.role)


def trace(caller: RestCaller) -> list[Step]:
    """What was done to a box, even one that is down."""
    return store.find(caller.name).steps()


def fork(caller: RestCaller, request: ForkRequest) -> BoxInfo:
    first = store.find(caller.name)
    return forks.fork(first, request.up_to, request.name, request.secrets, caller.notify, caller.role).info


def list_saves(caller: RestCaller) -> list[saves.SaveInfo]:
    """List the saves."""
    return saves.listing()


def remove_save(caller: RestCaller) -> Done:
    """Remove a save."""
    saves.remove(caller.name)
    return Done()
