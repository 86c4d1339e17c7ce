"""The first process in the sandbox. It sends its listeners to the process outside, then executes the command.

This file's text is run by a bare Python, so it imports nothing of omabox's, and as little else as it can.
"""

import _socket
import array
import ctypes
import os
import signal
import sys

SET_MODE_FILTER = 1
# SECCOMP_FILTER_FLAG_NEW_LISTENER, and WAIT_KILLABLE_RECV so that only SIGKILL interrupts a call being answered.
WITH_LISTENER = 8 | 32
INSTRUCTION_SIZE = 8


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def install_filter(seccomp: int, hexadecimal: str, flags: int) -> int:
    instructions = bytes.fromhex(hexadecimal)
    program = Program(len(instructions) // INSTRUCTION_SIZE, instructions)
    return int(ctypes.CDLL(None).syscall(*map(ctypes.c_long, (seccomp, SET_MODE_FILTER, flags)), ctypes.byref(program)))


def main(outside: str, ports: str, seccomp: str, monitor_filter: str, fallback_filter: str, *argv: str) -> None:
    listeners = []
    for port in ports.split(","):
        listener = _socket.socket()
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(128)
        listeners.append(listener)
    descriptors = array.array("i", (listener.fileno() for listener in listeners))
    # This fails before Linux 5.19, and under another program that has a seccomp listener.
    seccomp_listener = install_filter(int(seccomp), monitor_filter, WITH_LISTENER) if monitor_filter else -1
    if seccomp_listener >= 0:
        descriptors.append(seccomp_listener)
    elif install_filter(int(seccomp), fallback_filter, 0) < 0:
        sys.exit("omabox: the kernel refused the sandbox's system call filter")
    connection = _socket.socket(fileno=int(outside))
    connection.sendmsg([b"up"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
    connection.close()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
