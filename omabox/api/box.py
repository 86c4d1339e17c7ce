"""`omabox.Box`: a box, as Python sees it."""

import contextlib
import os
import socket
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Self, Unpack

from omabox.actions import commands, people, transfers
from omabox.actions.base import DEFAULT_TIMEOUT, Action, R, Role
from omabox.actions.input import Combo, InputResult, Keys, Text
from omabox.actions.recording import Video
from omabox.actions.screen import ImageFormat, Shot
from omabox.actions.values import Region, parse_duration
from omabox.actions.windows import (
    Hyprctl,
)
from omabox.actions.wire import Kind
from omabox.api.declared import DeclaredMethods
from omabox.api.methods import coerce, coerced
from omabox.api.shots import Screenshot
from omabox.box import names, registry
from omabox.box.client import Call, Feed, Listener
from omabox.box.registry import BoxInfo, Record
from omabox.box.repo import current_folder
from omabox.box.spec import AnyPath, Options, parse_options
from omabox.errors import NoSuchBox, OmaboxError, UsageError

if TYPE_CHECKING:
    from omabox.api.by_name import Browser, Widgets
    from omabox.api.computer import Computer
    from omabox.box.saves import SaveInfo
    from omabox.trace.format import Step

Notify = Callable[[str], None]
Command = Sequence[str | os.PathLike[str]]


# Hears the bytes done, and the bytes in all or 0.
Progress = Callable[[int, int], None]


def _unwatched(done: int, total: int) -> None:
    pass


def warn(note: str) -> None:
    warnings.warn(f"omabox: {note}", stacklevel=2)


@dataclass(frozen=True)
class Completed:
    """A finished command. In `stdout` and `stderr`, bytes that are not UTF-8 are replaced."""

    exit_code: int
    stdout_bytes: bytes
    stderr_bytes: bytes

    @property
    def returncode(self) -> int:
        return self.exit_code

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")


class Box(DeclaredMethods):
    """A running box. Get one from `Box.up`, `Box.get` or `Box.throwaway`. Threads may share it."""

    def __init__(self, record: Record, notify: Notify = warn, *, role: Role = "unmarked") -> None:
        self._record, self.role = record, role
        self.notify = notify
        self._tether: socket.socket | None = None
        self._ends_with_block = False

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
        box._shown_on(display if started else None)
        if url is not None:
            with contextlib.ExitStack() as unless_opened:
                unless_opened.enter_context(box)
                for line in box.browser.open(url).lines()[1:]:
                    notify(line)
                unless_opened.pop_all()
        return box

    @classmethod
    def throwaway(
        cls, *, out: str | os.PathLike[str] | None = None, notify: Notify = warn, **options: Unpack[Options]
    ) -> Self:
        """Start a box that ends with this process. It may write to the repo; only writes under `out` are kept."""
        from omabox.box import lifecycle

        display = _display_for(options)
        record, tether = lifecycle.up_throwaway(parse_options(options), notify, os.fspath(out) if out else None)
        box = cls(record, notify)
        box._tether, box._ends_with_block = tether, True
        return box._shown_on(display)

    def as_own(self) -> Self:
        """Make a `with` block take it down."""
        self._ends_with_block = True
        return self

    def _shown_on(self, display: str | None) -> Self:
        if display:
            from omabox.api.people import open_window
            from omabox.box.host_window import Errand

            try:
                open_window(self, Errand(self.name, display))
            except BaseException:
                self.down()
                raise
        return self

    @classmethod
    def get(cls, name: str | None = None, *, notify: Notify = warn) -> Self:
        """Attach to a running box."""
        return cls(registry.running(names.chosen(name)), notify)

    @staticmethod
    def ls() -> list[BoxInfo]:
        """Every box of this user."""
        return [record.info for record in registry.all_boxes()]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._ends_with_block:
            self.down()

    def __repr__(self) -> str:
        return f"<Box {self.name}>"

    @property
    def name(self) -> str:
        return self._record.info.name

    @property
    def record(self) -> Record:
        """What the front ends know it by. It is no part of the API."""
        return self._record

    @property
    def info(self) -> BoxInfo:
        record = registry.find(self.name)
        if not record or record.id != self._record.id:
            raise NoSuchBox(f"box {self.name!r} is down", hint="start another")
        return record.info

    @property
    def browser(self) -> "Browser":
        from omabox.api.by_name import Browser

        return Browser(self)

    @property
    def widget(self) -> "Widgets":
        from omabox.api.by_name import Widgets

        return Widgets(self)

    def computer(self, *, screen: int = 0, fit: int = 1280) -> "Computer":
        """For a model's computer tool, which sees the screen shrunk to `fit` on its longer side."""
        from omabox.api.computer import Computer

        return Computer(self, screen=screen, fit=fit)

    def down(self) -> None:
        """End the box and discard its HOME."""
        from omabox.box import lifecycle

        lifecycle.down(self._record, as_agent=self.role == "agent")
        if self._tether:
            self._tether.close()

    def call(self, action: Action[R], listener: Listener | None = None, feed: Feed = None) -> R:
        """Carry out any declared action."""
        coerce(action)

        def hear(kind: Kind, payload: bytes) -> None:
            if kind is Kind.NOTE:
                self.notify(payload.decode(errors="replace"))
            elif listener:
                listener(kind, payload)

        return Call(self._record, action, hear, feed, role=self.role).result()

    def shared_folder(self) -> str | None:
        """The current folder, if the box has it too. Commands start there, and otherwise in the box's HOME."""
        here, spec = current_folder(), self._record.spec
        same_place = [dest for source, dest in spec["ro_bind"] if source == dest]
        shared = filter(None, [self._record.info.repo, *same_place, *spec["overlay"]])
        return str(here) if any(here.is_relative_to(folder) for folder in shared) else None

    def run(
        self,
        argv: Command,
        *,
        input: str | bytes = b"",
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        timeout: float | str | None = None,
        check: bool = False,
    ) -> Completed:
        """Run a command to its end. With `check`, a status other than 0 is an error."""
        output = {Kind.DATA: bytearray(), Kind.STDERR: bytearray(), Kind.STARTED: bytearray()}
        action = commands.Run(_words(argv), dict(env or {}), cwd or self.shared_folder(), coerced("timeout", timeout))
        feed = iter([input.encode() if isinstance(input, str) else input])
        status = self.call(action, lambda kind, data: output[kind].extend(data), feed).exit_code
        completed = Completed(status, bytes(output[Kind.DATA]), bytes(output[Kind.STDERR]))
        if check and status:
            raise OmaboxError(
                f"{action.argv[0]} exited with status {status}",
                hint="see its stderr",
                detail=completed.stderr,
            )
        return completed

    def start(
        self,
        argv: Command,
        *,
        env: Mapping[str, str] | None = None,
        cwd: str | None = None,
        wait: bool = False,
        timeout: float | str = 30.0,
    ) -> commands.Job:
        """Start a command in the background. With `wait`, return once it has drawn and the screen has settled."""
        folder = cwd or self.shared_folder()
        return self.call(commands.StartJob(_words(argv), dict(env or {}), folder, wait, parse_duration(timeout)))

    def wait_command(self, argv: Command, *, timeout: float | str = DEFAULT_TIMEOUT) -> None:
        """Run a command again and again until it succeeds."""
        self.call(commands.WaitCommand(_words(argv), self.shared_folder(), parse_duration(timeout)))

    def log(self, source: str | int = "hyprland") -> str:
        """The output of a program of the desktop, or of a job."""
        output = bytearray()
        self.call(commands.ReadLog(str(source)), lambda _, data: output.extend(data))
        return output.decode(errors="replace")

    def shot(
        self,
        *,
        screen: int = 0,
        window: str | None = None,
        region: Region | str | tuple[int, int, int, int] | None = None,
        fit: int | None = None,
        format: ImageFormat = "png",
        marks: bool = False,
    ) -> Screenshot:
        """Take a screenshot. `fit` caps its longer side, and `marks` draws refs on it."""
        return Screenshot.of(self.call(Shot(screen, window, coerced("region", region), fit, False, format, marks)))

    def shot_changed(self, **options: Any) -> Screenshot | None:
        """As `shot`, but only of what changed since the last one. None if nothing did."""
        picture = self.call(Shot(changed=True, **options))
        return Screenshot.of(picture) if picture.view else None

    def keys(
        self,
        *steps: str | Text | Combo,
        screen: int | None = None,
        window: str | None = None,
        wait: bool = False,
        timeout: float | str = DEFAULT_TIMEOUT,
    ) -> InputResult:
        """Press combinations such as `ctrl+l` or `Return`, in order."""
        sequence = [Combo(step) if isinstance(step, str) else step for step in steps]
        return self.call(Keys(sequence, screen, window, wait, parse_duration(timeout)))

    def type(self, text: str, *, secret: str | bool = "", **options: Any) -> InputResult:
        """Type text as it stands. It takes the options of `keys`."""
        return self.keys(Text(text, coerced("secret", secret)), **options)

    def hyprctl(self, *args: str) -> str:
        """Send a command to the box's Hyprland, written as for `hyprctl`."""
        return self.call(Hyprctl(list(args))).text

    def save(self, name: str, *, force: bool = False, progress: Progress = _unwatched) -> "SaveInfo":
        """Keep the box's HOME and keyring, for `Box.up(from_save=name)`."""
        from omabox.box import saves

        def hear(_: Kind, data: bytes) -> None:
            file.write(data)
            progress(file.tell(), 0)

        with saves.writing(name, self.info.desktop, force=force) as file:
            self.call(transfers.PackHome(), hear)
        return saves.describe(name)

    def put(
        self, source: AnyPath | bytes | BinaryIO, dest: str, *, progress: Progress = _unwatched
    ) -> transfers.Transferred:
        """Copy a file or a folder of the host, or some content, into the box. A relative `dest` starts at its HOME."""
        from omabox.api.transfers import put

        return put(self, Path(source) if isinstance(source, str | os.PathLike) else source, dest, progress)

    def get_file(self, source: str, dest: AnyPath, *, progress: Progress = _unwatched) -> transfers.Transferred:
        """Copy a file or a folder out of the box. Nothing lands outside `dest`."""
        from omabox.api.transfers import get

        return get(self, source, os.fspath(dest), progress)

    def read_file(self, source: str) -> bytes:
        """The content of a file in the box."""
        from omabox.api.transfers import read

        read(self, source, (content := bytearray()).extend)
        return bytes(content)

    def handover(self, reason: str, *, timeout: float | str | None = None) -> people.Status:
        """Ask for a person, and wait until they have released the box. After a time-out the request stands."""
        from omabox.api.people import handover

        return handover(self, reason, coerced("timeout", timeout))

    def peek(self, **options: Any) -> None:
        """Open a live, view-only window of the box. It takes `screen`, `workspace` and `focus`."""
        from omabox.api.people import peek

        peek(self, **options)

    def watch(self, *, screen: int = 0, control: bool = False, listen: str = "", hosts: Sequence[str] = ()) -> str:
        """A link to a live page of the box. With `control`, which is for a person, the page can take over."""
        from omabox.api.links import watch

        return watch(self, screen, control, listen, list(hosts))

    def stop_recording(self, dest: AnyPath | None = None) -> Video:
        """Finish the video, an MP4 file, and move it to `dest` if one is given."""
        from omabox.api.transfers import fetch_video

        return fetch_video(self, dest)

    def trace(self) -> "list[Step]":
        """All that has been done to the box, even once it is down."""
        from omabox.trace import store

        return store.find(self._record.id).steps()

    def fork(
        self, *, up_to: int | None = None, name: str | None = None, secrets: Mapping[str, str] | None = None
    ) -> "Box":
        """A new box that has been through the same steps. If it cannot be, the error's `box` is as far as it got."""
        from omabox.api.forks import fork
        from omabox.trace import store

        return fork(store.find(self._record.id), up_to, name, secrets or {}, self.notify, self.role)


def _display_for(options: Options) -> str | None:
    if not options.get("interactive"):
        return None
    from omabox.box.host_window import host_display

    return host_display()


def _words(argv: Command) -> list[str]:
    if isinstance(argv, str):
        raise UsageError(f"the command {argv!r} is one string", hint='pass a list, such as ["sh", "-c", LINE]')
    return [os.fspath(word) for word in argv]
