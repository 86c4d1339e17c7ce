"""Reading and answering the system calls that the kernel holds for the monitor. See seccomp_unotify(2)."""

import contextlib
import errno
import fcntl
import os
import select
import struct
from collections.abc import Iterator
from pathlib import Path

from omabox.guard.sandbox.seccomp import call_numbers
from omabox.system import syscalls

RECEIVE, SEND, IS_VALID, ADD_DESCRIPTOR, SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082102, 0x40182103, 0x40082104
NOTIFICATION = struct.Struct("QIIiIQ6Q")  # id, thread, flags, number, architecture, address, arguments
RESPONSE = struct.Struct("QqiI")  # id, value, error, flags
ADDITION = struct.Struct("QIIII")  # id, flags, our descriptor, their descriptor, its flags
CONTINUE, ADD_AND_SEND, WAKE_ON_THIS_CORE = 1, 2, 1
AT_FDCWD = -100
PATH_MAX, MAX_SYMLINKS = 4096, 40


def can_be_monitored() -> bool:
    """Return whether this process may inspect its children, which some containers and hardened systems forbid."""
    with contextlib.suppress(OSError):
        if Path("/proc/sys/kernel/yama/ptrace_scope").read_text().strip() == "3":
            return False
    try:
        with open(syscalls.pidfd_open(os.getpid())) as handle:
            os.close(syscalls.pidfd_getfd(handle.fileno(), handle.fileno()))
    except OSError:
        return False
    return True


def as_int(argument: int) -> int:
    """Return the value of an argument whose C type is `int`."""
    return int.from_bytes(argument.to_bytes(8, "little")[:4], "little", signed=True)


class HeldCall:
    """A call of a sandboxed thread. Reading from it raises OSError if its arguments are bad, or it has been killed."""

    def __init__(self, listener: int, identity: int, thread: int, name: str, arguments: list[int]) -> None:
        self._listener, self._identity = listener, identity
        self.thread, self.name, self.arguments = thread, name, arguments

    def memory(self, address: int, size: int) -> bytes:
        descriptor = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            return os.pread(descriptor, size, address)
        except OverflowError:
            raise OSError(errno.EFAULT, "bad address") from None
        finally:
            os.close(descriptor)

    def text(self, address: int) -> str:
        return os.fsdecode(self.memory(address, PATH_MAX).partition(b"\0")[0])

    def status(self, field: str) -> int:
        """Return a number from the thread's status file, such as `Tgid`."""
        return int(Path(f"/proc/{self.thread}/status").read_bytes().split(f"\n{field}:".encode())[1].split()[0])

    def descriptor(self, number: int) -> int:
        """Return a copy of one of the caller's descriptors."""
        with open(syscalls.pidfd_open(self.status("Tgid"))) as handle:
            self.check_alive()
            return syscalls.pidfd_getfd(handle.fileno(), as_int(number))

    def check_alive(self) -> None:
        """Raise if the caller has exited, in which case what was read by its pid may be another process's."""
        fcntl.ioctl(self._listener, IS_VALID, struct.pack("Q", self._identity))

    def from_outside(self, path: str) -> str:
        """Return the path by which the monitor reaches what the caller knows by `path`."""
        for own in ("/proc/self/", "/proc/thread-self/"):
            if path.startswith(own):
                return f"/proc/{self.thread}/{path.removeprefix(own)}"
        return f"/proc/{self.thread}/root{path}"

    def resolve(self, folder: int, path: str, *, follow: bool) -> str:
        """Return a path as the caller would find it, with no symlink in it. `follow` applies to its last name."""
        resolved = ""
        if not path.startswith("/"):
            start = "cwd" if as_int(folder) == AT_FDCWD else f"fd/{as_int(folder)}"
            resolved = os.readlink(f"/proc/{self.thread}/{start}").rstrip("/")
        pending, symlinks = _names_backwards(path), 0
        while pending:
            name = pending.pop()
            place = resolved.rpartition("/")[0] if name == ".." else f"{resolved}/{name}"
            target = self._target_of(place) if pending or follow else None
            if target is None or symlinks > MAX_SYMLINKS:
                resolved = place
                continue
            symlinks += 1
            pending += _names_backwards(target)
            if target.startswith("/"):
                resolved = ""
        return resolved or "/"

    def _target_of(self, place: str) -> str | None:
        try:
            return os.readlink(self.from_outside(place))
        except OSError:
            return None

    def proceed(self) -> None:
        """Have the kernel carry out the call. It reads the arguments afresh, so they may have changed meanwhile."""
        self._respond(0, CONTINUE)

    def finish(self, error: int = 0) -> None:
        """End the call with success, or with this errno."""
        self._respond(-error, 0)

    def finish_with(self, descriptor: int, flags: int) -> None:
        """End the call with a copy of one of our descriptors as its result."""
        addition = ADDITION.pack(self._identity, ADD_AND_SEND, descriptor, 0, flags & os.O_CLOEXEC)
        fcntl.ioctl(self._listener, ADD_DESCRIPTOR, addition)

    def _respond(self, error: int, flags: int) -> None:
        # The caller may have been killed.
        with contextlib.suppress(FileNotFoundError):
            fcntl.ioctl(self._listener, SEND, RESPONSE.pack(self._identity, 0, error, flags))


def _names_backwards(path: str) -> list[str]:
    return [name for name in reversed(path.split("/")) if name not in ("", ".")]


def held_calls(listener: int) -> Iterator[HeldCall]:
    """Yield each call until the sandbox has ended."""
    names = {number: name for name, number in call_numbers().items()}
    # Linux 6.6 and later can then switch straight to the monitor and back.
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, SET_FLAGS, WAKE_ON_THIS_CORE)
    poll = select.poll()
    poll.register(listener, select.POLLIN)
    while not poll.poll()[0][1] & select.POLLHUP:
        notification = bytearray(NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, RECEIVE, notification)
        except (FileNotFoundError, InterruptedError):
            continue
        identity, thread, _, number, _, _, *arguments = NOTIFICATION.unpack(notification)
        yield HeldCall(listener, identity, thread, names[number], arguments)
