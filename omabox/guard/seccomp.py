"""The system calls that a sandboxed command is refused. A read-only mount still lets it connect to a socket there."""

import errno
import os
import socket
import struct

from omabox.errors import OmaboxError

LOAD, JUMP_IF_EQUAL, JUMP_IF_AT_LEAST, AND, RETURN = 0x20, 0x15, 0x35, 0x54, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
X32_CALLS = 0x40000000
# It can make a socket with no call to `socket`.
IO_URING_SETUP = 425
SOCKET_TYPE_MASK = 0xF

# The audit number, then `socket`, `socketpair`, and the first of the kernel keyring's three calls.
MACHINES = {"x86_64": (0xC000003E, 41, 53, 248), "aarch64": (0xC00000B7, 198, 199, 217)}


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)


def _refuse_if(value: int, test: int = JUMP_IF_EQUAL) -> list[bytes]:
    return [_step(test, value, skip_if_not=1), _step(RETURN, REFUSE)]


def _only_for(call: int, steps: list[bytes]) -> list[bytes]:
    return [_step(JUMP_IF_EQUAL, call, skip_if_not=len(steps) + 1), *steps, _step(RETURN, ALLOW)]


def program(*, unix_sockets: bool) -> bytes:
    if (machine := os.uname().machine) not in MACHINES:
        raise OmaboxError(f"there is no system call filter for {machine}", hint="use x86_64 or aarch64")
    architecture, make_socket, make_pair, keyring = MACHINES[machine]
    steps = [_step(LOAD, ARCHITECTURE), _step(JUMP_IF_EQUAL, architecture, skip_if_so=1), _step(RETURN, REFUSE)]
    steps += [_step(LOAD, NUMBER), *_refuse_if(X32_CALLS, JUMP_IF_AT_LEAST)]
    for call in (IO_URING_SETUP, keyring, keyring + 1, keyring + 2):
        steps += _refuse_if(call)
    families = _refuse_if(socket.AF_VSOCK) + ([] if unix_sockets else _refuse_if(socket.AF_UNIX))
    steps += _only_for(make_socket, [_step(LOAD, FIRST_ARGUMENT), *families])
    if not unix_sockets:
        # One of a pair of datagram sockets can send to any address.
        kinds = [*_refuse_if(socket.SOCK_DGRAM), *_refuse_if(socket.SOCK_RAW)]
        steps += _only_for(make_pair, [_step(LOAD, SECOND_ARGUMENT), _step(AND, SOCKET_TYPE_MASK), *kinds])
    return b"".join([*steps, _step(RETURN, ALLOW)])
