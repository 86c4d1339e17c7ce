"""A running desktop session: the state that the handlers work on."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from PIL.Image import Image

from omabox.actions.plan import Start
from omabox.actions.problems import Problem
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import Frame
from omabox.errors import describe_exit
from omabox.session.bus import Bus
from omabox.session.by_name import ByName
from omabox.session.jobs import JobTable
from omabox.session.logged_proxy import LoggedFence
from omabox.session.notifications import NotificationRecord
from omabox.session.problems.crashes import FAULTS, Crash, signal_in
from omabox.session.problems.record import ProblemRecord
from omabox.session.process_table import Process
from omabox.session.processes import Daemon, Processes
from omabox.text.escaping import one_line

if TYPE_CHECKING:
    from omabox.session.camera import Camera
    from omabox.session.hardware.devices import Device
    from omabox.session.shell.watched import WatchedPlugins


@dataclass
class Session:
    plan: Start
    env: dict[str, str]
    processes: Processes
    compositor: Compositor
    bus: Bus
    # The daemons whose exit ends the box.
    vital: dict[str, Daemon]
    # The vital daemons and the desktop's programs, by lower-case name.
    daemons: dict[str, Daemon]
    fence: LoggedFence | None
    notifications: NotificationRecord = field(default_factory=NotificationRecord)
    by_name: ByName = field(default_factory=ByName)
    jobs: JobTable = field(default_factory=JobTable)
    problems: ProblemRecord = field(default_factory=ProblemRecord)
    # It is set if the box has Omarchy 4's shell.
    watched_plugins: "WatchedPlugins | None" = None
    # The fake devices, by name.
    hardware: dict[str, "Device"] = field(default_factory=dict)
    # When the latest action that could cause something began, by `time.monotonic`.
    acted_at: float = 0
    # Messages for the next caller about what happened in the background.
    notices: list[str] = field(default_factory=list)
    # One action at a time has the pointer and the keyboard.
    input_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # One action at a time changes the screens or the shell.
    desktop_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Each screenshot under way holds a whole frame.
    shot_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))
    # The previous screenshot of each screen or window.
    last_shots: dict[int | str, Frame | Image] = field(default_factory=dict)
    # It is set once the keeper has asked for a picture for the trace.
    camera: "Camera | None" = None

    def __post_init__(self) -> None:
        self.processes.on_orphan_killed = self._note_orphan_killed

    @property
    def shell_pid(self) -> int | None:
        """Return the process of Omarchy 4's shell, if that is running."""
        daemon = self.daemons.get("shell") if self.watched_plugins else None
        return daemon.child.pid if daemon and not daemon.child.exited.done() else None

    def _note_orphan_killed(self, process: Process, status: int) -> None:
        """Record the crash of an app whose launcher has exited, or that Hyprland or the bus has started."""
        job = self.jobs.led_by(process.session)
        if signal_in(status) not in FAULTS or (job and job.is_stopped):
            return
        name = one_line(process.name)
        crash = Crash(f"process {process.pid}", name, status)
        if job:
            crash = job.crash = Crash.of(str(job), name, status, job.daemon.log)
        self.problems.add_crash(crash)

    def add_notice_once(self, notice: str) -> None:
        """Leave a notice for the caller, though the attempt that leaves it may be retried many times."""
        if notice not in self.notices:
            self.notices.append(notice)

    @contextlib.contextmanager
    def no_notices(self) -> Iterator[None]:
        kept, self.notices = self.notices, []
        try:
            yield
        finally:
            self.notices = kept

    def start_daemon(self, name: str, argv: list[str], env: dict[str, str]) -> Daemon:
        """Start a program of the desktop. If it exits, the box goes on and the next caller gets a notice."""
        daemon = self.daemons[name] = self.processes.start_daemon(name, argv, self.env | env)

        def report(exited: asyncio.Future[int]) -> None:
            # Omarchy's own restart asks the shell to quit.
            has_quit = name == "shell" and exited.result() == 0
            if self.daemons.get(name) is daemon and not has_quit:
                fate = f"{describe_exit(exited.result())}; see `omabox log {name}`"
                self.notices.append(f"the box's {name} {fate}")
                self.problems.add(Problem(name, "error", f"it {fate}"))

        daemon.child.exited.add_done_callback(report)
        return daemon
