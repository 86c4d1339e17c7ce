"""A box with all of its methods. The front ends use this; `omabox.Box` adds hints in Python's spelling."""

import contextlib
import os
import socket
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self, Unpack

from omabox.api.core import Notify, warn
from omabox.api.handwritten import AnyPath
from omabox.api.handwritten.commands import OutputMethods
from omabox.api.handwritten.files import FileMethods
from omabox.api.handwritten.keyboard import KeyboardMethods
from omabox.api.handwritten.people import PersonMethods
from omabox.api.handwritten.shots import ShotMethods
from omabox.api.methods.box import DeclaredMethods
from omabox.api.methods.options import Options
from omabox.box import registry
from omabox.box.options.given import parse_options
from omabox.box.registry import BoxInfo, Record

# Each of these costs a program nothing until it calls the method that needs it.
if TYPE_CHECKING:
    from omabox.api.by_name import Browser, Widgets
    from omabox.api.computer import Computer
    from omabox.trace.format import Step


class Client(DeclaredMethods, FileMethods, KeyboardMethods, OutputMethods, PersonMethods, ShotMethods):
    """Starts, forks and ends a box. Its base classes have the methods that act on one."""

    _tether: socket.socket | None = None
    _ends_with_block = False

    @classmethod
    def up(
        cls,
        name: str | None = None,
        *,
        new: bool = False,
        url: str | None = None,
        notify: Notify = warn,
        **options: Unpack[Options],
    ) -> Self:
        """Start a box, or join the running one of that name. With `new`, take a free name instead.

        As a context manager, it takes the box down at the end if this call started it.
        """
        from omabox.box import lifecycle

        display = _display_for(options)
        record, started = lifecycle.up(name, parse_options(options), notify, new=new)
        box = cls(record, notify)
        box._ends_with_block = started
        if started and display:
            box._show_on(display)
        if url is not None:
            with contextlib.ExitStack() as unless_opened:
                unless_opened.enter_context(box)
                # The first line only says that the page was opened.
                for line in box.browser.open(url).lines()[1:]:
                    notify(line)
                unless_opened.pop_all()
        return box

    @classmethod
    def throwaway(cls, *, out: AnyPath | None = None, notify: Notify = warn, **options: Unpack[Options]) -> Self:
        """Start a box that ends with this process. It may write to the repo; only writes under `out` are kept."""
        from omabox.box import lifecycle

        display = _display_for(options)
        record, tether = lifecycle.up_throwaway(parse_options(options), notify, os.fspath(out) if out else None)
        box = cls(record, notify).as_own()
        box._tether = tether
        if display:
            box._show_on(display)
        return box

    def as_own(self) -> Self:
        """Have the end of a `with` block take the box down, and return the box."""
        self._ends_with_block = True
        return self

    def _show_on(self, display: str) -> None:
        from omabox.api.people import open_window
        from omabox.host.window import WindowRequest

        try:
            open_window(self, WindowRequest(self.name, display))
        except BaseException:
            self.down()
            raise

    @staticmethod
    def ls() -> list[BoxInfo]:
        """List every box of this user."""
        return [record.info for record in registry.all_boxes()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._ends_with_block:
            self.down()

    @property
    def browser(self) -> "Browser":
        from omabox.api.by_name import Browser

        return Browser(self)

    @property
    def widget(self) -> "Widgets":
        from omabox.api.by_name import Widgets

        return Widgets(self)

    def computer(self, *, screen: int = 0, fit: int = 1280) -> "Computer":
        """Serve a model's computer tool, which sees the screen shrunk to `fit` on its longer side."""
        from omabox.api.computer import Computer

        return Computer(self, screen=screen, fit=fit)

    def down(self) -> None:
        """End the box and discard its HOME."""
        from omabox.box import lifecycle

        lifecycle.down(self._record, as_agent=self.role == "agent")
        self._spare_connections.clear()
        if self._tether:
            self._tether.close()

    def trace(self) -> "list[Step]":
        """Return all that has been done to the box, even once it is down."""
        from omabox.trace import store

        return store.find(self._record.id).steps()

    def trace_as_pytest(self) -> str:
        """Return a test file that repeats what has been done to the box."""
        from omabox.api.export.pytest_file import export
        from omabox.trace import store

        exported = export(store.find(self._record.id))
        for note in exported.notes:
            self.notify(note)
        return exported.text

    def fork(
        self, *, up_to: int | None = None, name: str | None = None, secrets: Mapping[str, str] | None = None
    ) -> Self:
        """Make a new box that has been through the same steps. If that fails, the error's `box` is as far as it got."""
        from omabox.api.forks import fork
        from omabox.trace import store

        return fork(store.find(self._record.id), up_to, name, secrets or {}, self.notify, self._sibling)

    def _sibling(self, record: Record) -> Self:
        return self.__class__(record, self.notify, role=self.role).as_own()


def _display_for(options: Options) -> str | None:
    if not options.get("interactive"):
        return None
    from omabox.host.window import host_display

    return host_display()
