"""The system call filters of a sandboxed command: what it is refused, and what the monitor is asked about."""

import errno
import os
import socket
import struct

from omabox.errors import OmaboxError

LOAD, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, JUMP_IF_ANY_BIT, AND, RETURN = 0x20, 0x15, 0x35, 0x45, 0x54, 0x06
NUMBER, ARCHITECTURE, ARGUMENTS = 0, 4, (16, 24, 32)
ALLOW, ASK = 0x7FFF0000, 0x7FC00000
REFUSE, UNKNOWN = 0x00050000 | errno.EPERM, 0x00050000 | errno.ENOSYS
X32_CALLS = 0x40000000
SOCKET_TYPE_MASK = 0xF
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

AUDIT_NUMBERS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
EVERYWHERE = {"io_uring_setup": 425, "openat2": 437}
# fmt: off
CALL_NUMBERS = {
    "x86_64": EVERYWHERE | {
        "seccomp": 317, "socket": 41, "socketpair": 53, "connect": 42, "add_key": 248, "request_key": 249,
        "keyctl": 250, "openat": 257, "mkdirat": 258, "mknodat": 259, "unlinkat": 263, "renameat": 264,
        "renameat2": 316, "linkat": 265, "symlinkat": 266,
        "open": 2, "creat": 85, "mkdir": 83, "mknod": 133, "unlink": 87, "rmdir": 84, "rename": 82, "link": 86,
        "symlink": 88,
    },
    "aarch64": EVERYWHERE | {
        "seccomp": 277, "socket": 198, "socketpair": 199, "connect": 203, "add_key": 217, "request_key": 218,
        "keyctl": 219, "openat": 56, "mkdirat": 34, "mknodat": 33, "unlinkat": 35, "renameat": 38,
        "renameat2": 276, "linkat": 37, "symlinkat": 36,
    },
}
# fmt: on
ALWAYS_ASKED = {
    *("connect", "creat", "mkdir", "mkdirat", "mknod", "mknodat", "unlink", "unlinkat", "rmdir"),
    *("rename", "renameat", "renameat2", "link", "linkat", "symlink", "symlinkat"),
}
# These are asked about only when they write. Each has the position of its flags.
OPENING = {"open": 1, "openat": 2}


def call_numbers() -> dict[str, int]:
    machine = os.uname().machine
    if machine not in CALL_NUMBERS:
        raise OmaboxError(f"there is no system call filter for {machine}", hint="use x86_64 or aarch64")
    return CALL_NUMBERS[machine]


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)


def _when(value: int, outcome: int, test: int = JUMP_IF_EQUAL) -> list[bytes]:
    return [_step(test, value, skip_if_not=1), _step(RETURN, outcome)]


def _within(value: int, steps: list[bytes]) -> list[bytes]:
    """Return steps that are taken only if the loaded value is this one, and that allow whatever they do not decide."""
    return [_step(JUMP_IF_EQUAL, value, skip_if_not=len(steps) + 1), *steps, _step(RETURN, ALLOW)]


def refusing(*, unix_sockets: bool) -> bytes:
    """Return the filter that every sandbox has. The others count on its check of the architecture."""
    numbers = call_numbers()
    architecture = AUDIT_NUMBERS[os.uname().machine]
    steps = [_step(LOAD, ARCHITECTURE), _step(JUMP_IF_EQUAL, architecture, skip_if_so=1), _step(RETURN, REFUSE)]
    steps += [_step(LOAD, NUMBER), *_when(X32_CALLS, REFUSE, JUMP_IF_AT_LEAST)]
    # io_uring does the work of other calls where no filter sees it.
    for name in ("io_uring_setup", "add_key", "request_key", "keyctl"):
        steps += _when(numbers[name], REFUSE)
    families = [_step(LOAD, ARGUMENTS[0]), *_when(socket.AF_VSOCK, REFUSE)]
    if not unix_sockets:
        # A datagram socket can send to any address with no call to `connect`.
        datagrams = [_step(LOAD, ARGUMENTS[1]), _step(AND, SOCKET_TYPE_MASK)]
        datagrams += [*_when(socket.SOCK_DGRAM, REFUSE), *_when(socket.SOCK_RAW, REFUSE)]
        families += _within(socket.AF_UNIX, datagrams)
    for name in ("socket", "socketpair"):
        steps += _within(numbers[name], families)
    return b"".join([*steps, _step(RETURN, ALLOW)])


def asking() -> bytes:
    """Return the filter that holds each connection, and each change to a file's name, until the monitor answers."""
    numbers = call_numbers()
    # A filter cannot read the flags of openat2. Its callers fall back on openat.
    steps = [_step(LOAD, NUMBER), *_when(numbers["openat2"], UNKNOWN)]
    for name, number in numbers.items():
        if name in ALWAYS_ASKED:
            steps += _when(number, ASK)
        elif name in OPENING:
            steps += _within(number, [_step(LOAD, ARGUMENTS[OPENING[name]]), *_when(WRITING, ASK, JUMP_IF_ANY_BIT)])
    return b"".join([*steps, _step(RETURN, ALLOW)])


def without_monitor(*, unix_sockets: bool) -> bytes:
    """Return the filter that stands in for the monitor. A read-only mount does not stop a connection to a socket."""
    steps = [_step(LOAD, NUMBER)]
    if not unix_sockets:
        steps += _within(call_numbers()["socket"], [_step(LOAD, ARGUMENTS[0]), *_when(socket.AF_UNIX, REFUSE)])
    return b"".join([*steps, _step(RETURN, ALLOW)])
