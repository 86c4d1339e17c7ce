"""Running a guarded command so that signals reach it, and `omabox stop` can halt all that it started."""

import contextlib
import ctypes
import os
import select
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence

from omabox.box import registry
from omabox.errors import CannotStart, CommandNotFound, stopped
from omabox.guard import guarded_commands
from omabox.guard.guarded_commands import Guarded, printable
from omabox.host.confinement import SANDBOX_MARKER
from omabox.host.descendants import descendants
from omabox.host.processes import live_process
from omabox.host.time_limits import TimeIsUp
from omabox.system import syscalls
from omabox.system.descriptors import becomes_readable
from omabox.system.signals import send_signal

SET_CHILD_SUBREAPER = 36
FORWARDED = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def supervise(
    argv: Sequence[str],
    env: Mapping[str, str],
    shown: str,
    *,
    sandbox_descriptors: Sequence[int] = (),
    started: Callable[[], None] = lambda: None,
) -> int:
    """Run a command, and return its status as a shell gives it.

    Call this from the main thread of a process with no other children.
    """
    # Become the parent of any orphans, so that none escapes a stop.
    ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (SET_CHILD_SUBREAPER, 1, 0, 0, 0)))
    confined = bool(sandbox_descriptors)
    with contextlib.ExitStack() as cleanup, contextlib.ExitStack() as while_running:
        signals = while_running.enter_context(_signals())
        # Inside a sandbox there is no need to register: the outer supervisor halts this command too.
        entry = Guarded(state="running", command=printable(shown))
        listeners = []
        if SANDBOX_MARKER not in os.environ:
            listeners.append(while_running.enter_context(guarded_commands.registered(entry)))
        while_running.enter_context(_halting_when_time_is_up())
        child = _start(argv, env, sandbox_descriptors)
        started()
        while (status := _reap(child)) is None:
            ready, _, _ = select.select([signals, *(each.fileno() for each in listeners)], [], [])
            if signals in ready:
                number = os.read(signals, 1)[0]
                if number in FORWARDED and (confined or not _terminal_sent(number)):
                    # Skip bubblewrap, which would die and give the command no chance to clean up.
                    send_signal([pid for pid in _descendants() if not confined or pid != child.pid], number)
            elif guarded_commands.take_answer(listeners[0], cleanup):
                _halt()
                raise stopped()
        return status


@contextlib.contextmanager
def _halting_when_time_is_up() -> Iterator[None]:
    try:
        yield
    except TimeIsUp:
        _halt()
        raise


def _start(argv: Sequence[str], env: Mapping[str, str], descriptors: Sequence[int]) -> subprocess.Popen[bytes]:
    try:
        # With no terminal of its own, a sandboxed command cannot type into the user's.
        return subprocess.Popen(argv, env=env, pass_fds=descriptors, start_new_session=bool(descriptors))
    except OSError as error:
        raise not_started(argv[0], env, error) from None


def not_started(program: str, env: Mapping[str, str], error: OSError | ValueError) -> CannotStart:
    # A folder on the PATH that cannot be read turns a missing program into "permission denied".
    absent = "/" not in program and not shutil.which(program, os.F_OK, env.get("PATH"))
    failure = CannotStart(f"{program}: {getattr(error, 'strerror', error)}", hint="check that it is an executable file")
    if absent or isinstance(error, FileNotFoundError):
        failure = CommandNotFound(f"{program}: command not found", hint="check its spelling and the PATH")
    failure.exit_code = failure.shell_status
    return failure


@contextlib.contextmanager
def _signals() -> Iterator[int]:
    """Yield a descriptor from which each signal's number can be read."""
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
    # This handler is never removed. An orphan may end at any moment, and Python prints an error if a signal
    # arrives just as its handler is removed.
    signal.signal(signal.SIGCHLD, lambda *_: None)
    numbers = [number for number in FORWARDED if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda *_: None) for number in numbers}
    try:
        yield reading
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(-1)
        os.close(reading)
        os.close(writing)


def _terminal_sent(number: int) -> bool:
    """Return whether a signal probably came from the terminal, as Ctrl-C does, and so reached the command too."""
    process = live_process(os.getpid())
    if number not in (signal.SIGINT, signal.SIGQUIT) or not process:
        return False
    return process.group == process.foreground_group


def _reap(child: subprocess.Popen[bytes]) -> int | None:
    """Reap every child that has exited. Return the shell status of `child` if it is one of them."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if not pid:
            return None
        if pid == child.pid:
            child.returncode = os.waitstatus_to_exitcode(status)
            return child.returncode if child.returncode >= 0 else 128 - child.returncode


def _descendants() -> list[int]:
    """Return the pids of our descendants, parents first. A box that the command started is left out."""
    keepers = set() if SANDBOX_MARKER in os.environ else {record.info.pid for record in registry.all_boxes()}
    return descendants(keepers)


def _halt() -> None:
    # Stop them all before killing any, so that no shell sees one command die and starts the next.
    frozen: set[int] = set()
    while more := set(_descendants()) - frozen:
        send_signal(more, signal.SIGSTOP)
        frozen |= more
    pidfds = []
    for pid in send_signal(frozen, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            pidfds.append(syscalls.pidfd_open(pid))
    for pidfd in pidfds:
        becomes_readable(pidfd, timeout=1)
        os.close(pidfd)
