"""The first process in the sandbox. It opens what only an insider can, hands that out, and becomes the command.

This file's text is run by a bare Python, so it imports nothing of omabox's, and as little else as it can.
"""

import _socket
import array
import ctypes
import os
import signal
import sys

SET_MODE_FILTER = 1
# Ask for a listener, and let no signal but SIGKILL interrupt a call that the monitor has taken up.
WITH_LISTENER = 8 | 32
STEP_SIZE = 8


class Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("steps", ctypes.c_char_p))


def install_filter(seccomp: int, hexadecimal: str, flags: int) -> int:
    steps = bytes.fromhex(hexadecimal)
    program = Program(len(steps) // STEP_SIZE, steps)
    return int(ctypes.CDLL(None).syscall(*map(ctypes.c_long, (seccomp, SET_MODE_FILTER, flags)), ctypes.byref(program)))


def main(outside: str, ports: str, seccomp: str, asking: str, without_monitor: str, *argv: str) -> None:
    listeners = []
    for port in ports.split(","):
        listener = _socket.socket()
        listener.bind(("127.0.0.1", int(port)))
        listener.listen(128)
        listeners.append(listener)
    handed_out = array.array("i", (listener.fileno() for listener in listeners))
    # This fails on a kernel before 5.19, and under another program that listens in the same way.
    calls = install_filter(int(seccomp), asking, WITH_LISTENER) if asking else -1
    if calls >= 0:
        handed_out.append(calls)
    elif install_filter(int(seccomp), without_monitor, 0) < 0:
        sys.exit("omabox: the kernel refused the sandbox's system call filter")
    connection = _socket.socket(fileno=int(outside))
    connection.sendmsg([b"up"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, handed_out)])
    connection.close()
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(argv[0], argv)


if __name__ == "__main__":
    main(*sys.argv[1:])
