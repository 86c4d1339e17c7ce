"""Starting and reaping the box's processes. As process 1, the server also reaps every orphan."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from omabox.errors import CannotStart, CommandNotFound, OmaboxError, describe_exit
from omabox.link.waiting import first_of
from omabox.session import out_of_memory
from omabox.session.log import Log
from omabox.session.process_table import Process, read_process, read_threads
from omabox.system import box_paths
from omabox.system.deadlines import stretched

T = TypeVar("T")

# Seconds between SIGTERM and SIGKILL.
STOP_GRACE = stretched(2.0)


@dataclass(frozen=True)
class Child:
    """A process that leads a group of its own."""

    pid: int
    program: str
    # The exit status, negative for a signal. Await `wait` instead: cancelling a direct waiter would cancel this.
    exited: asyncio.Future[int]

    async def wait(self) -> int:
        return await asyncio.shield(self.exited)

    @property
    def exit_code(self) -> int | None:
        """Return the exit code as a shell gives it (128+N for signal N), or None if the process is running."""
        if not self.exited.done():
            return None
        status = self.exited.result()
        return status if status >= 0 else 128 - status

    def signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def terminate(self) -> None:
        """Send SIGTERM to the group, and SIGKILL once its leader has exited or STOP_GRACE has passed."""
        self.signal(signal.SIGTERM)
        self.signal(signal.SIGCONT)
        timer = asyncio.get_running_loop().call_later(STOP_GRACE, self.signal, signal.SIGKILL)
        self.exited.add_done_callback(lambda _: timer.cancel())
        self.exited.add_done_callback(lambda _: self.signal(signal.SIGKILL))


@dataclass(frozen=True)
class Daemon:
    """A process whose output is kept."""

    name: str
    child: Child
    log: Log

    def failure(self, when: str = "", *, hint: str = "see `omabox doctor`") -> OmaboxError:
        problem = f"{self.name} {describe_exit(self.child.exited.result())} {when}".rstrip()
        return OmaboxError(problem, hint=hint, detail=self.log.tail())

    async def reach(self, fact: Awaitable[T], what: str) -> T:
        """Wait for `fact`. If the process exits first, raise an error that says it did so before `what`."""
        task = asyncio.ensure_future(fact)
        try:
            await first_of(task, self.child.exited)
            if task.done() and task.exception():
                # A lost connection is often the first sign of a crash, and the exit status makes a better error.
                await first_of(self.child.exited, timeout=0.2)
            if self.child.exited.done():
                raise self.failure(f"before {what}")
            return task.result()
        finally:
            task.cancel()


def working_folder(cwd: str | None) -> str:
    """Return the folder in which a command starts. A relative one, or none, starts at HOME."""
    folder = box_paths.place_of(cwd or "")
    if "\0" in folder or not os.access(f"{folder}/.", os.X_OK):
        raise OmaboxError(
            f"nothing was run, since the box has no folder {folder!r} to start in",
            hint=f"make it first; a relative folder starts at the box's HOME, {box_paths.HOME}",
        )
    return os.path.normpath(folder)


def seconds_busy(pids: Sequence[int]) -> float:
    """Return how long these processes have spent running or waiting for a core."""
    nanoseconds = 0
    for pid in pids:
        for schedstat in read_threads(pid, "schedstat"):
            nanoseconds += sum(map(int, schedstat.split()[:2]))
    return nanoseconds / 1e9


class Processes:
    def __init__(self) -> None:
        self._running: dict[int, tuple[subprocess.Popen[bytes], Child]] = {}
        self.kills = out_of_memory.KillWatch()
        # It is called with each orphan that has died of a signal, and its status.
        self.on_orphan_killed: Callable[[Process, int], None] = lambda process, status: None
        asyncio.get_running_loop().add_signal_handler(signal.SIGCHLD, self._reap)

    def find(self, pid: int) -> Child | None:
        return self._running[pid][1] if pid in self._running else None

    def children_other_than(self, pid: int, earlier_pids: Collection[int]) -> list[int]:
        """Return the other processes that the server has started, apart from the earlier ones."""
        return [other for other in self._running if other != pid and other not in earlier_pids]

    def spawn(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        *,
        cwd: str | None = None,
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.DEVNULL,
        stderr: int = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
    ) -> Child:
        cwd = working_folder(cwd)
        try:
            process = subprocess.Popen(
                argv,
                env={**env, "PWD": cwd},
                cwd=cwd,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                pass_fds=pass_fds,
                start_new_session=True,
            )
        except FileNotFoundError:
            raise CommandNotFound(
                f"{argv[0]}: command not found in the box", hint="install it, or bring it in with --ro-bind"
            ) from None
        except (OSError, ValueError) as cause:
            reason = cause.strerror if isinstance(cause, OSError) else cause
            raise CannotStart(f"{argv[0]}: {reason}", hint="name an executable program") from None
        child = Child(process.pid, os.path.basename(argv[0]), asyncio.get_running_loop().create_future())
        self._running[child.pid] = process, child
        return child

    def start_daemon(
        self,
        name: str,
        argv: Sequence[str],
        env: Mapping[str, str],
        *,
        cwd: str | None = None,
        stdin: int = subprocess.DEVNULL,
        pass_fds: Sequence[int] = (),
    ) -> Daemon:
        ours, theirs = os.pipe()
        log = Log(ours)
        try:
            child = self.spawn(argv, env, cwd=cwd, stdin=stdin, stdout=theirs, stderr=theirs, pass_fds=pass_fds)
            return Daemon(name, child, log)
        finally:
            os.close(theirs)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while True:
                # The first call leaves the process in /proc, where an orphan's name can be read.
                ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
                if not ended:
                    return
                is_killed_orphan = ended.si_code != os.CLD_EXITED and ended.si_pid not in self._running
                orphan = read_process(ended.si_pid) if is_killed_orphan else None
                pid, status = os.waitpid(ended.si_pid, 0)
                if orphan:
                    self.on_orphan_killed(orphan, os.waitstatus_to_exitcode(status))
                if pid in self._running:
                    process, child = self._running.pop(pid)
                    process.returncode = os.waitstatus_to_exitcode(status)
                    # A shell exits with 128+N if its last command died of signal N.
                    if process.returncode in (-signal.SIGKILL, 128 + signal.SIGKILL):
                        self.kills.killed.append(child.program)
                    child.exited.set_result(process.returncode)
