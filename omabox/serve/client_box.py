"""The box of one MCP client: it starts on first use, and ends with the client."""

import contextlib
import os
import threading
from functools import partial
from typing import Any

import msgspec

from omabox.api import forks
from omabox.api.client import Client
from omabox.api.core import Notify
from omabox.box import lifecycle, names, registry
from omabox.box.options import settings
from omabox.box.options.given import parse_options
from omabox.box.registry import Record
from omabox.errors import OmaboxError
from omabox.host.caller import session_suffix
from omabox.trace import store

# Models shrink a larger picture, and then aim badly.
SIZE = "1280x800"


def _why_gone(record: Record) -> str | None:
    """Return why a box can no longer be used, or None if it still runs."""
    now = registry.find(record.info.name)
    if now and now.id != record.id:
        return "the box was replaced"
    if now and now.info.state != "dead":
        return None
    return registry.absence(record.info.name, now).problem


class ClientBox:
    def __init__(self, name: str | None, *, shares: bool) -> None:
        """With `shares`, it is the box that the same agent's commands use."""
        self._name = name
        self._joins = bool(names.given(name) or (shares and session_suffix()))
        self._record: Record | None = None
        self._is_ours = self._ended = False
        self._lock = threading.Lock()

    def get(self, notify: Notify) -> Client:
        with self._lock:
            if self._record and (why := _why_gone(self._record)):
                self._record = None
                raise OmaboxError(why, hint="its apps are gone; the next call starts afresh")
            return Client(self._record or self._start({}, notify), notify, role="agent")

    def _start(self, options: dict[str, Any], notify: Notify) -> Record:
        if self._ended:
            raise OmaboxError("the client has left", hint="connect again")
        name = self._name if self._joins else "mcp"
        if not (self._joins and registry.find(names.given(name) or names.default())):
            options = self._with_size(options)
        self._record, self._is_ours = lifecycle.up(name, options, notify, new=not self._joins, owner_pid=os.getpid())
        return self._record

    def _with_size(self, options: dict[str, Any]) -> dict[str, Any]:
        return options if "size" in settings.load() else {"size": SIZE} | options

    def restart(self, request: msgspec.Struct, notify: Notify) -> Client:
        options = parse_options(msgspec.structs.asdict(request))
        with self._lock:
            if self._record:
                # Many faults, such as a missing theme or a damaged save, show only as a box starts.
                trial, tether = lifecycle.up_throwaway(self._with_size(options), lambda _: None, None)
                with tether:
                    lifecycle.down(trial, as_agent=True)
                lifecycle.down(self._record, as_agent=True)
                self._record = None
            return Client(self._start(options, notify), notify, role="agent")

    def fork(self, up_to: int | None, notify: Notify) -> Client:
        first = self.get(notify).record
        try:
            attach = partial(Client, notify=notify, role="agent")
            box = forks.fork(store.find(first.id), up_to, None, {}, notify, attach, owner_pid=os.getpid())
        except forks.ForkStopped as stopped:
            self._move_to(stopped.box.record)
            raise
        self._move_to(box.record)
        return box

    def _move_to(self, record: Record) -> None:
        with self._lock:
            self._leave()
            self._record, self._is_ours = record, True

    def _leave(self) -> None:
        # A person who is in the middle of something keeps the box.
        with contextlib.suppress(OmaboxError):
            if self._record and self._is_ours:
                lifecycle.down(self._record, as_agent=True)

    def end(self) -> None:
        with self._lock:
            self._ended = True
            self._leave()
