"""Waiting for a new job to open its window, and to finish drawing it."""

import contextlib
import time
from dataclasses import dataclass, field

from msgspec.structs import replace

from omabox.actions.values import Change, Region
from omabox.actions.windows import Layer, Window
from omabox.errors import OmaboxError, TimedOut
from omabox.link.waiting import first_of
from omabox.session.handlers.commands.job_control import TERMINAL_ADVICE, needs_x11
from omabox.session.jobs import RunningJob
from omabox.session.motion import MOTION_LIMIT, Watch
from omabox.session.process_table import family_of, living_processes, open_files, read_process
from omabox.session.processes import seconds_busy
from omabox.session.session import Session
from omabox.session.x11_advice import CURE, may_draw_off_screen
from omabox.system.deadlines import stretched

# A tray item and the end of a process come with no event from Hyprland, so they are looked for this often.
POLL_INTERVAL = 0.25
# After a job has shown itself in some other way, or has ended, its window may still take this long.
WINDOW_GRACE = stretched(5.0)
# A floating window of an app that is still busy may be a splash screen. Its main window gets this long to follow.
SPLASH_LIMIT = stretched(10.0)
PAGES_OF_GROWTH = 512

Surface = Window | Layer


class EndedEarly(OmaboxError):
    """The job crashed before it had drawn its window. The record of problems has the crash too."""


@dataclass
class Appearance:
    """Waits for one job to show itself. `watch` and `earlier_pids` date from before the job started."""

    session: Session
    watch: Watch
    earlier_pids: set[int]
    timeout: float
    began: float = field(default_factory=time.monotonic)

    @classmethod
    async def begin(cls, session: Session, timeout: float) -> "Appearance":
        watch = await Watch.of_focused_screen(session.compositor)
        return cls(session, watch, {process.pid for process in living_processes()}, timeout)

    @property
    def time_left(self) -> float:
        return self.began + self.timeout - time.monotonic()

    async def wait(self, job: RunningJob) -> Change:
        """Return what has changed, once the job is on show. If it dies first, raise an error with its last output."""
        moving = None
        while surfaces := await self._first_surfaces(job):
            moving = await self._drawn(job, surfaces)
            now = await self._surfaces_of(job)
            # A splash screen has given way to the main window, or a dialog has come.
            if self.time_left <= 0 or {each.address for each in now} == {each.address for each in surfaces}:
                break
        self._check_alive(job)
        await self.watch.moves_within(0)
        return replace(await self.watch.change(), moving=moving)

    def _check_alive(self, job: RunningJob) -> None:
        if not job.has_exited:
            return
        lacked_x11 = needs_x11(self.session, job)
        reason, hint = ("because it needs X11", CURE) if lacked_x11 else ("", f"see `omabox jobs log {job.id}`")
        if crash := job.crash:
            job.is_awaited = True
            self.session.problems.mark_told(crash)
            raise EndedEarly(f"{crash.summary} {reason}".rstrip(), hint=hint, detail=crash.detail)
        # A launcher may exit at once, with success, and leave its app to draw. But Java does so with no X11.
        if job.daemon.child.exit_code or lacked_x11:
            raise job.daemon.failure(reason, hint=hint)

    def _pids_of(self, job: RunningJob) -> set[int]:
        """Return the job's processes, and the new ones of no other job, which it may have had the bus start."""
        processes = living_processes()
        commands = self.session.processes.children_other_than(job.daemon.child.pid, self.earlier_pids)
        taken = family_of(commands, processes)
        for other in self.session.jobs:
            if other is not job:
                taken |= other.pids(processes)
        return {process.pid for process in processes} - self.earlier_pids - taken

    async def _new_surfaces(self) -> list[Surface]:
        first, scene = self.watch.first_scene, await self.session.compositor.scene()
        earlier = {(each.address, each.pid) for each in (*first.windows, *first.layers)}
        return [each for each in scene.surfaces if (each.address, each.pid) not in earlier]

    async def _surfaces_of(self, job: RunningJob) -> list[Surface]:
        new = await self._new_surfaces()
        pids = self._pids_of(job) if new else set()
        own = [each for each in new if each.pid in pids]
        # A job that has ended has handed over, as the second instance of an app does to the first.
        return own or ([] if job.pids() else new)

    async def _first_surfaces(self, job: RunningJob) -> list[Surface]:
        """Wait for the job's windows or layers. Return none if it has shown itself only in another way."""
        give_up_at = None
        while True:
            event = self.session.compositor.ipc.next_event
            self._check_alive(job)
            if surfaces := await self._surfaces_of(job):
                return surfaces
            has_ended, is_shown = not job.pids(), await self._is_shown_otherwise(job)
            if not (has_ended or is_shown):
                give_up_at = None
            elif give_up_at is None:
                give_up_at = time.monotonic() + min(WINDOW_GRACE, self.timeout / 2)
            # What the bus or Hyprland has started for the job may be slow.
            is_starting = has_ended and not is_shown and bool(self._pids_of(job))
            if self.time_left <= 0 or (give_up_at and time.monotonic() >= give_up_at and not is_starting):
                if not is_shown:
                    raise self._never_shown(job, has_ended)
                self.session.notices.append(f"{job} has opened no window of its own")
                return []
            await first_of(event.wait(), timeout=POLL_INTERVAL)

    async def _is_shown_otherwise(self, job: RunningJob) -> bool:
        """Return whether the job has a tray item, or seems to have made another program show something."""
        pids = job.pids()
        if not pids:
            await self.watch.moves_within(0)
            return bool(self.watch.last_motion)
        # One that has connected to nothing, such as a script that sleeps first, cannot be the cause.
        if not any(map(_has_a_socket, pids)):
            return False
        if any(isinstance(each, Window) for each in await self._new_surfaces()) and not any(map(_is_a_client, pids)):
            return True
        from omabox.session.handlers.services.tray import owners_of_items

        return bool(pids & await owners_of_items(self.session.bus))

    async def _drawn(self, job: RunningJob, surfaces: list[Surface]) -> Region | None:
        """Wait until the newest surface is still and its app is idle. Return where it keeps moving, if it does."""
        compositor, surface = self.session.compositor, surfaces[-1]
        screen = await compositor.screen(surface.screen)
        watch = await Watch.begin(compositor, surface.screen, surface.region.overlap(screen.region))
        may_be_splash = all(isinstance(each, Window) and each.floating for each in surfaces)
        end = time.monotonic() + min(SPLASH_LIMIT if may_be_splash else MOTION_LIMIT, self.time_left)
        while True:
            busy, size, began = seconds_busy([surface.pid]), _size_of(surface.pid), time.monotonic()
            moving = await watch.still_or_moving(min(MOTION_LIMIT, self.time_left))
            self._check_alive(job)
            # An app that moves is busy with that alone.
            is_busy = not moving and seconds_busy([surface.pid]) - busy > (time.monotonic() - began) / 2
            is_loading = may_be_splash and _size_of(surface.pid) != size
            is_open = surface.address in {each.address for each in await self._new_surfaces()}
            if not (is_open and (is_busy or is_loading)) or time.monotonic() >= end:
                break
        if moving:
            compositor.restless_windows.add(surface.address)
        return moving

    def _never_shown(self, job: RunningJob, has_ended: bool) -> TimedOut:
        hint = f"see `omabox jobs log {job.id}`; {TERMINAL_ADVICE}"
        if may_draw_off_screen(job.daemon.child.pid, self.session.env) or needs_x11(self.session, job):
            hint = f"it may need X11: {CURE}; or see `omabox jobs log {job.id}`"
        fate = "it has ended, and it" if has_ended else f"in {self.timeout:g}s it"
        return TimedOut(f"{job} was started, but {fate} drew nothing", hint=hint, detail=job.daemon.log.tail(6))


def _size_of(pid: int) -> tuple[int, int] | None:
    """Return figures that change while a process loads: its memory, and the work of the helpers that it has run."""
    process = read_process(pid)
    return (process.resident_pages // PAGES_OF_GROWTH, process.faults_of_children) if process else None


def _has_a_socket(pid: int) -> bool:
    return any(file.startswith("socket:") for file in open_files(pid).values())


def _is_a_client(pid: int) -> bool:
    """Return whether the process could open a window of its own."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as file:
        libraries = file.read()
        return b"/libwayland-client" in libraries or b"/libxcb" in libraries
    return True
