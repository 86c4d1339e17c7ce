"""Calling actions on a box. Every method of `Box` is built on this."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

from omabox.actions.base import Action, R, Role
from omabox.actions.fields import fields_of, names_with
from omabox.actions.meanings import PLUGIN_FOLDER, WORKING_FOLDER
from omabox.box import client, names, registry
from omabox.box.client import Feed, Listener
from omabox.box.registry import BoxInfo, Record
from omabox.errors import NoSuchBox, UsageError
from omabox.host.git_root import current_folder
from omabox.link.blocking import Connection
from omabox.link.framing import Kind

Notify = Callable[[str], None]
# Is given the bytes that are done, and the bytes in all, or 0 if that is not known.
Progress = Callable[[int, int], None]


def warn(note: str) -> None:
    warnings.warn(f"omabox: {note}", stacklevel=2)


def ignore_progress(done: int, total: int) -> None:
    pass


class BoxCore:
    def __init__(self, record: Record, notify: Notify = warn, *, role: Role = "unmarked") -> None:
        self._record, self.role = record, role
        self.notify = notify
        self._spare_connections: list[Connection] = []

    @classmethod
    def get(cls, name: str | None = None, *, notify: Notify = warn) -> Self:
        """Attach to a running box."""
        return cls(registry.running(names.chosen(name)), notify)

    def __repr__(self) -> str:
        return f"<Box {self.name}>"

    @property
    def name(self) -> str:
        return self._record.info.name

    @property
    def record(self) -> Record:
        """The box's entry in the registry, for the front ends. It is no part of the API."""
        return self._record

    @property
    def info(self) -> BoxInfo:
        record = registry.latest(self._record)
        if not record:
            raise NoSuchBox(f"box {self.name!r} is down", hint="start another")
        return record.info

    def call(self, action: Action[R], listener: Listener | None = None, feed: Feed = None) -> R:
        """Carry out any declared action."""

        def hear(kind: int, payload: bytes) -> None:
            if kind == Kind.NOTE:
                self.notify(payload.decode(errors="replace"))
            elif listener:
                listener(kind, payload)

        return client.call(self._record, _accepted(action), hear, feed, role=self.role, spare=self._spare_connections)

    def shared_folder(self) -> str | None:
        """Return the current folder, if the box has it too. Commands start there, and otherwise in the box's HOME."""
        if not self._record.shared_folders():
            # A current folder that has been removed is then no error.
            return None
        here = str(current_folder())
        return here if self._record.has_folder(here) else None

    def in_shared_folder(self, action: Action[R]) -> Action[R]:
        """Let an action that names no working folder start in the shared one. It is no part of the API."""
        for name in names_with(type(action), WORKING_FOLDER):
            setattr(action, name, getattr(action, name) or self.shared_folder())
        return action

    def _action(self, declared: type[Action[R]], arguments: Mapping[str, Any]) -> Action[R]:
        """Make an action from those of a method's local variables that are its fields."""
        fields = {name: arguments[name] for name in declared.__struct_fields__ if name in arguments}
        for name in names_with(declared, PLUGIN_FOLDER):
            if fields.get(name):
                from omabox.api.plugin_folders import in_the_box

                fields[name] = in_the_box(self, fields[name])
        return self.in_shared_folder(declared(**fields))

    def _perform(self, declared: type[Action[R]], arguments: Mapping[str, Any]) -> R:
        return self.call(self._action(declared, arguments))


def _accepted(action: Action[R]) -> Action[R]:
    """Return the action with its fields' looser forms, such as "500ms", converted."""
    values = {}
    for field in fields_of(type(action)):
        value = getattr(action, field.name)
        try:
            values[field.name] = field.accept(value)
        except TypeError:
            raise UsageError(f"{field.name} cannot be this {type(value).__name__}", hint=field.help) from None
    return type(action)(**values)


class Part:
    """Some of a box's methods, under an attribute such as `box.browser`."""

    def __init__(self, box: BoxCore) -> None:
        self._box = box

    @property
    def box(self) -> BoxCore:
        return self._box

    def call(self, action: Action[R]) -> R:
        """Carry out any declared action."""
        return self._box.call(action)

    def notify(self, note: str) -> None:
        self._box.notify(note)

    def _perform(self, declared: type[Action[R]], arguments: Mapping[str, Any]) -> R:
        return self._box._perform(declared, arguments)
