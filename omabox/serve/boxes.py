"""The routes for boxes themselves, their traces and their saves."""

from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from omabox.actions.base import Done, Role
from omabox.actions.fields import Described
from omabox.api import forks
from omabox.api.client import Client
from omabox.api.export.pytest_file import PytestFile, export
from omabox.box import names, registry, saves
from omabox.box.names import Name
from omabox.box.registry import BoxInfo, Record
from omabox.errors import NoSuchBox
from omabox.serve.operations import Request
from omabox.trace import store
from omabox.trace.format import Step


class RestCaller(Struct):
    role: Role
    # From the path.
    name: str
    # They go in a header of the response.
    notes: list[str] = []

    def notify(self, note: str) -> None:
        self.notes.append(note)

    def box(self) -> Client:
        return self.attach(registry.running(names.checked(self.name)))

    def attach(self, record: Record) -> Client:
        return Client(record, self.notify, role=self.role)


class ForkRequest(Request):
    """Make a new box, and do the same steps in it."""

    up_to: Annotated[Annotated[int, Meta(ge=0)] | None, Described("The last step to do. Default: all.")] = None
    name: Annotated[Name | None, Described("The new box. Default: NAME-fork.")] = None
    secrets: Annotated[dict[str, str], Described("The secrets that the steps need, by their names.")] = {}


def list_boxes(caller: RestCaller) -> list[BoxInfo]:
    """List the boxes."""
    return Client.ls()


def up(caller: RestCaller, request: Struct) -> BoxInfo:
    options = msgspec.structs.asdict(request)
    if not options["name"]:
        options["new"] = True
    return Client.up(notify=caller.notify, **options).info


def describe(caller: RestCaller) -> BoxInfo:
    """Describe a box."""
    return _any_box(caller).info


def down(caller: RestCaller) -> Done:
    """End a box, and discard what it holds."""
    _any_box(caller).down()
    return Done()


def _any_box(caller: RestCaller) -> Client:
    """Return the box of the path, even a dead one."""
    record = registry.find(names.checked(caller.name))
    if not record:
        raise NoSuchBox(f"no box named {caller.name!r}", hint="see GET /boxes")
    return caller.attach(record)


def trace(caller: RestCaller) -> list[Step]:
    """List what was done to a box, even one that is down."""
    return store.find(caller.name).steps()


def trace_as_pytest(caller: RestCaller) -> PytestFile:
    """Write what was done to a box as a test file."""
    return export(store.find(caller.name))


def fork(caller: RestCaller, request: ForkRequest) -> BoxInfo:
    first = store.find(caller.name)
    return forks.fork(first, request.up_to, request.name, request.secrets, caller.notify, caller.attach).info


def list_saves(caller: RestCaller) -> list[saves.SaveInfo]:
    """List the saves."""
    return saves.listing()


def remove_save(caller: RestCaller) -> Done:
    """Remove a save."""
    saves.remove(caller.name)
    return Done()
