"""A box with all of its methods. The front ends use this; `omabox.Box` adds hints in Python's spelling."""

import contextlib
import os
import socket
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self, Unpack

from omabox.actions.elements import TARGET_TIMEOUT
from omabox.actions.input import Combo, InputResult, Keys, Text
from omabox.actions.meanings import DEFAULT_TIMEOUT, SECRET_NAME
from omabox.actions.people import Handover, Status
from omabox.actions.recording import Video
from omabox.actions.screen import ImageFormat, Shot
from omabox.actions.transfers import PackHome, Transferred
from omabox.actions.values import Region
from omabox.actions.windows import Hyprctl
from omabox.api.commands import OutputMethods
from omabox.api.core import Notify, Progress, ignore_progress, warn
from omabox.api.methods.box import DeclaredMethods
from omabox.api.methods.options import Options
from omabox.api.shots import Screenshot
from omabox.box import registry
from omabox.box.options.given import parse_options
from omabox.box.registry import BoxInfo, Record

# Each of these costs a program nothing until it calls the method that needs it.
if TYPE_CHECKING:
    from omabox.api.baselines import Comparison, Mask
    from omabox.api.by_name import Browser, Widgets
    from omabox.api.computer import Computer
    from omabox.api.locators import Locator
    from omabox.box.saves import SaveInfo
    from omabox.trace.format import Step

AnyPath = str | os.PathLike[str]
AnyRegion = Region | str | tuple[int, int, int, int]


class Client(DeclaredMethods, OutputMethods):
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
        """Make a `with` block take it down."""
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

    def shot(
        self,
        *,
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        fit: int | None = None,
        format: ImageFormat = "png",
        marks: bool = False,
        widget: str | None = None,
    ) -> Screenshot:
        """Take a screenshot. `fit` caps its longer side, and `marks` draws refs on it."""
        return Screenshot.of(self._perform(Shot, locals()))

    def shot_changed(
        self,
        *,
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        fit: int | None = None,
        format: ImageFormat = "png",
        marks: bool = False,
        widget: str | None = None,
    ) -> Screenshot | None:
        """Take a screenshot of only what changed since the last one. Return None if nothing did."""
        picture = self._perform(Shot, locals() | {"changed": True})
        return Screenshot.of(picture) if picture.view else None

    def compare_shot(
        self,
        baseline: AnyPath,
        *,
        update: bool = False,
        mask: "Mask | Iterable[Mask]" = (),
        screen: int = 0,
        window: str | None = None,
        region: AnyRegion | None = None,
        element: "Locator | str | None" = None,
        timeout: float | str = TARGET_TIMEOUT,
        evidence: AnyPath | None = None,
    ) -> "Comparison":
        """Try until a screenshot matches a PNG file. A difference is not raised, but leaves pictures in `evidence`.

        A missing baseline is written unless the variable CI is set. With `update`, so is one that differs.
        """
        from omabox.actions.baselines import CompareShot
        from omabox.api.baselines import compare, masks_of, target_of

        targets = {"mask": masks_of(mask), "element": None if element is None else target_of(element)}
        action = self._action(CompareShot, locals() | targets)
        assert isinstance(action, CompareShot)
        return compare(self, action, Path(baseline), None if evidence is None else Path(evidence))

    def keys(
        self,
        *steps: str | Text | Combo,
        screen: int | None = None,
        window: str | None = None,
        wait: bool = False,
        timeout: float | str = DEFAULT_TIMEOUT,
        hold: float | str = 0,
        expect: str | None = None,
    ) -> InputResult:
        """Press combinations such as `ctrl+l` or `Return`, in order. With `hold`, each stays down that long."""
        sequence = [Combo(step) if isinstance(step, str) else step for step in steps]
        return self._perform(Keys, locals() | {"steps": sequence})

    def type(
        self,
        text: str,
        *,
        secret: str | bool = "",
        screen: int | None = None,
        window: str | None = None,
        wait: bool = False,
        timeout: float | str = DEFAULT_TIMEOUT,
        expect: str | None = None,
    ) -> InputResult:
        """Type text as it stands. With `secret`, which may be a name for it, the text stays out of the trace."""
        assert SECRET_NAME.accept
        step = Text(text, SECRET_NAME.accept(secret))
        return self.keys(step, screen=screen, window=window, wait=wait, timeout=timeout, expect=expect)

    def hyprctl(self, *args: str) -> str:
        """Send a command to the box's Hyprland, written as for `hyprctl`."""
        return self.call(Hyprctl(list(args))).text

    def save(self, name: str, *, force: bool = False, progress: Progress = ignore_progress) -> "SaveInfo":
        """Keep the box's HOME and keyring, for `Box.up(from_save=name)`. The result's `left_out` names the rest."""
        from omabox.box import saves

        def hear(_: int, data: bytes) -> None:
            file.write(data)
            progress(file.tell(), 0)

        with saves.writing(name, self.info.desktop, force=force) as file:
            packed = self.call(PackHome(), hear)
        saved = saves.describe(name)
        saved.left_out = packed.left_out
        return saved

    def put(
        self, source: AnyPath | bytes | BinaryIO, dest: str, *, progress: Progress = ignore_progress
    ) -> Transferred:
        """Copy a file or a folder of the host, or some content, into the box. A relative `dest` starts at its HOME."""
        from omabox.api.transfers import put

        return put(self, Path(source) if isinstance(source, str | os.PathLike) else source, dest, progress)

    def get_file(self, source: str, dest: AnyPath, *, progress: Progress = ignore_progress) -> Transferred:
        """Copy a file or a folder out of the box. Nothing lands outside `dest`."""
        from omabox.api.transfers import get

        return get(self, source, os.fspath(dest), progress)

    def read_file(self, source: str) -> bytes:
        """Return the content of a file in the box."""
        from omabox.api.transfers import read

        content = bytearray()
        read(self, source, content.extend)
        return bytes(content)

    def handover(self, reason: str, *, timeout: float | str | None = None) -> Status:
        """Ask for a person, and wait until they have released the box. After a time-out the request stands."""
        from omabox.api.people import handover

        return handover(self, Handover(reason, timeout))  # type: ignore[arg-type]

    def peek(self, *, screen: int = 0, workspace: str | None = None, focus: bool = False) -> None:
        """Open a live, view-only window of the box, on workspace 9 of your desktop unless you name another."""
        from omabox.api.people import PEEK_WORKSPACE, peek

        peek(self, screen=screen, workspace=PEEK_WORKSPACE if workspace is None else workspace, focus=focus)

    def watch(self, *, screen: int = 0, control: bool = False, listen: str = "", hosts: Sequence[str] = ()) -> str:
        """Return a link to a live page of the box. With `control`, which is for a person, the page can take over."""
        from omabox.api.links import watch

        return watch(self, screen, control, listen, list(hosts))

    def stop_recording(self, dest: AnyPath | None = None) -> Video:
        """Finish the video, an MP4 file, and move it to `dest` if one is given."""
        from omabox.api.transfers import fetch_video

        return fetch_video(self, dest)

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
