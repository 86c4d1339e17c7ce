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
WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

AUDIT_NUMBERS = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
COMMON_NUMBERS = {"io_uring_setup": 425, "openat2": 437}
# fmt: off
CALL_NUMBERS = {
    "x86_64": COMMON_NUMBERS | {
        "seccomp": 317, "socket": 41, "socketpair": 53, "connect": 42, "add_key": 248, "request_key": 249,
        "keyctl": 250, "openat": 257, "mkdirat": 258, "mknodat": 259, "unlinkat": 263, "renameat": 264,
        "renameat2": 316, "linkat": 265, "symlinkat": 266,
        "open": 2, "creat": 85, "mkdir": 83, "mknod": 133, "unlink": 87, "rmdir": 84, "rename": 82, "link": 86,
        "symlink": 88,
    },
    "aarch64": COMMON_NUMBERS | {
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
# The monitor is asked about these only when they write. Each maps to the index of its flags argument.
OPEN_CALLS = {"open": 1, "openat": 2}


def call_numbers() -> dict[str, int]:
    machine = os.uname().machine
    if machine not in CALL_NUMBERS:
        raise OmaboxError(f"there is no system call filter for {machine}", hint="use x86_64 or aarch64")
    return CALL_NUMBERS[machine]


def _bpf(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, value)


def _return_if(value: int, outcome: int, test: int = JUMP_IF_EQUAL) -> list[bytes]:
    """Return BPF instructions that end with `outcome` if the loaded value passes the test against `value`."""
    return [_bpf(test, value, skip_if_false=1), _bpf(RETURN, outcome)]


def _block_if(value: int, program: list[bytes]) -> list[bytes]:
    """Return instructions that run only if the loaded value equals `value`, and allow what they do not decide."""
    return [_bpf(JUMP_IF_EQUAL, value, skip_if_false=len(program) + 1), *program, _bpf(RETURN, ALLOW)]


def base_filter(*, unix_sockets: bool) -> bytes:
    """Return the filter that every sandbox has. The other filters rely on its check of the architecture."""
    numbers = call_numbers()
    architecture = AUDIT_NUMBERS[os.uname().machine]
    program = [_bpf(LOAD, ARCHITECTURE), _bpf(JUMP_IF_EQUAL, architecture, skip_if_true=1), _bpf(RETURN, REFUSE)]
    program += [_bpf(LOAD, NUMBER), *_return_if(X32_CALLS, REFUSE, JUMP_IF_AT_LEAST)]
    # io_uring does the work of other calls where no filter sees it.
    for name in ("io_uring_setup", "add_key", "request_key", "keyctl"):
        program += _return_if(numbers[name], REFUSE)
    families = [_bpf(LOAD, ARGUMENTS[0]), *_return_if(socket.AF_VSOCK, REFUSE)]
    if not unix_sockets:
        # A datagram socket can send to any address with no call to `connect`.
        datagrams = [_bpf(LOAD, ARGUMENTS[1]), _bpf(AND, SOCKET_TYPE_MASK)]
        datagrams += [*_return_if(socket.SOCK_DGRAM, REFUSE), *_return_if(socket.SOCK_RAW, REFUSE)]
        families += _block_if(socket.AF_UNIX, datagrams)
    for name in ("socket", "socketpair"):
        program += _block_if(numbers[name], families)
    return b"".join([*program, _bpf(RETURN, ALLOW)])


def monitor_filter() -> bytes:
    """Return the filter that holds each connection, and each change to a file's name, until the monitor answers."""
    numbers = call_numbers()
    # A filter cannot read the flags of openat2. Its callers fall back on openat.
    program = [_bpf(LOAD, NUMBER), *_return_if(numbers["openat2"], UNKNOWN)]
    for name, number in numbers.items():
        if name in ALWAYS_ASKED:
            program += _return_if(number, ASK)
        elif name in OPEN_CALLS:
            program += _block_if(
                number, [_bpf(LOAD, ARGUMENTS[OPEN_CALLS[name]]), *_return_if(WRITE_FLAGS, ASK, JUMP_IF_ANY_BIT)]
            )
    return b"".join([*program, _bpf(RETURN, ALLOW)])


def fallback_filter(*, unix_sockets: bool) -> bytes:
    """Return the filter that stands in for the monitor. A read-only mount does not stop a connection to a socket."""
    program = [_bpf(LOAD, NUMBER)]
    if not unix_sockets:
        program += _block_if(call_numbers()["socket"], [_bpf(LOAD, ARGUMENTS[0]), *_return_if(socket.AF_UNIX, REFUSE)])
    return b"".join([*program, _bpf(RETURN, ALLOW)])
