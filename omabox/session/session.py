"""A running desktop session: the state that the handlers work on."""

import asyncio
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from PIL.Image import Image

from omabox.actions.plan import Start
from omabox.compositor.compositor import Compositor
from omabox.compositor.frame import Frame
from omabox.errors import describe_exit
from omabox.session.bus import Bus
from omabox.session.by_name import ByName
from omabox.session.jobs import JobTable
from omabox.session.logged_proxy import LoggedFence
from omabox.session.notifications import NotificationRecord
from omabox.session.processes import Daemon, Processes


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
    # Messages for the next caller about what happened in the background, such as a crash.
    notices: list[str] = field(default_factory=list)
    # One action at a time has the pointer and the keyboard.
    input_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # One action at a time changes the screens or the shell.
    desktop_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Each screenshot under way holds a whole frame.
    shot_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))
    # The previous screenshot of each screen or window.
    last_shots: dict[int | str, Frame | Image] = field(default_factory=dict)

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
            if self.daemons.get(name) is daemon:
                self.notices.append(f"the box's {name} {describe_exit(exited.result())}; see `omabox log {name}`")

        daemon.child.exited.add_done_callback(report)
        return daemon
