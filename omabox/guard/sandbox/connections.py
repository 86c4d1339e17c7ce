"""Making a sandboxed command's connections for it, so that it reaches only its own Unix sockets.

Checking the address and then letting the call continue would be unsafe: another thread could change it in between.
"""

import contextlib
import errno
import ipaddress
import os
import select
import socket
import struct
import sys
from pathlib import Path

from omabox.guard.sandbox.file_changes import AT_FDCWD_ARGUMENT
from omabox.guard.sandbox.held_calls import HeldCall, as_int
from omabox.guard.sandbox.obstacles import Obstacles
from omabox.system import syscalls

LONGEST_ADDRESS = 128
DNS_PORT = 53
# Where the host's address lies in a sockaddr of each family.
HOST_BYTES: dict[int, slice] = {socket.AF_INET: slice(4, 8), socket.AF_INET6: slice(8, 24)}


class Connector:
    def __init__(self, private_tmp: Path | None, obstacles: Obstacles, *, unix_sockets: bool) -> None:
        self._private_tmp, self._obstacles, self._unix_sockets = private_tmp, obstacles, unix_sockets

    def answer(self, call: HeldCall) -> None:
        """Answer a call to `connect`. This blocks for as long as the call itself would."""
        try:
            number, pointer, length = call.arguments[:3]
            if not 0 <= as_int(length) <= LONGEST_ADDRESS:
                raise OSError(errno.EINVAL, "bad length")
            address = call.memory(pointer, as_int(length))
            family = int.from_bytes(address[:2], sys.byteorder)
            if family == socket.AF_UNIX and self._unix_sockets:
                return call.proceed()
            with contextlib.ExitStack() as opened:
                their_socket = call.descriptor(number)
                opened.callback(os.close, their_socket)
                # An abstract name, which starts with a NUL, is looked up in the sandbox's own network.
                path = address[2:].partition(b"\0")[0]
                if family == socket.AF_UNIX and path:
                    address = self._own_socket(call, os.fsdecode(path), opened)
                self._connect(their_socket, family, address)
        except OSError as error:
            return call.finish(error.errno or errno.EIO)
        return call.finish()

    def _own_socket(self, call: HeldCall, path: str, opened: contextlib.ExitStack) -> bytes:
        """Return an address for the socket at `path` that cannot be redirected, if it is in the private /tmp."""
        place = call.resolve(AT_FDCWD_ARGUMENT, path, follow=True)
        if self._private_tmp and place.startswith("/tmp/"):
            with contextlib.suppress(FileNotFoundError):
                handle = os.open(self._private_tmp / place.removeprefix("/tmp/"), os.O_PATH)
                opened.callback(os.close, handle)
                if Path(f"/proc/self/fd/{handle}").readlink().is_relative_to(self._private_tmp):
                    return struct.pack("H", socket.AF_UNIX) + f"/proc/self/fd/{handle}\0".encode()
        if os.path.exists(place):
            self._obstacles.unix_socket(place)
        raise OSError(errno.EPERM if os.path.exists(call.from_outside(place)) else errno.ENOENT, place)

    def _connect(self, descriptor: int, family: int, address: bytes) -> None:
        failure = 0
        try:
            syscalls.connect(descriptor, address)
        except OSError as error:
            failure = error.errno or 0
            raise
        finally:
            if family in HOST_BYTES and len(address) >= HOST_BYTES[family].stop:
                self._note_outcome(descriptor, address[HOST_BYTES[family]], int.from_bytes(address[2:4]), failure)

    def _note_outcome(self, descriptor: int, packed_host: bytes, port: int, failure: int) -> None:
        if failure == errno.EINPROGRESS:
            # On loopback the result is already known. Poll for it, since reading SO_ERROR would clear it.
            poll = select.poll()
            poll.register(descriptor, select.POLLERR)
            failure = errno.ECONNREFUSED if poll.poll(0) else 0
        if port == DNS_PORT:
            self._obstacles.no_network("a name server")
        elif failure == errno.ENETUNREACH and port:
            self._obstacles.no_network(f"port {port} of {ipaddress.ip_address(packed_host)}")
        elif failure in (0, errno.ECONNREFUSED):
            self._obstacles.loopback(port, reached=not failure)
