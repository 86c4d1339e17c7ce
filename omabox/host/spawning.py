"""The first half of starting a detached process. This imports nothing slow, so that `up` can do it before all else."""

import os
import socket
import sys

import omabox

BOOTSTRAP = "import sys; sys.path += sys.argv[1].split(':'); import omabox.host.detached_main"
KEEPER = "omabox.box.keeper.main"

# The connection to it, the process to reap, and a pipe with what it printed if it failed to detach.
Spawned = tuple[socket.socket, int, int]
# A keeper that is loading, in case this command needs one. It exits if it gets no order.
spare_keepers: list[Spawned] = []


def spawn(module: str, label: list[str], env: dict[str, str] | None = None) -> Spawned:
    """Start a Python that detaches itself and runs the module's `main`. `label` is for people who read `ps`."""
    (ours, theirs), (our_stderr, their_stderr) = socket.socketpair(), os.pipe()
    search_path = [os.path.dirname(omabox.__path__[0]), *filter(os.path.isabs, sys.path)]
    streams = [
        (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0),
        (os.POSIX_SPAWN_DUP2, their_stderr, 2),
        (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
    ]
    argv = [sys.executable, "-I", "-S", "-c", BOOTSTRAP, ":".join(search_path), module, *label]
    try:
        return ours, os.posix_spawn(argv[0], argv, os.environ | (env or {}), file_actions=streams), our_stderr
    finally:
        theirs.close()
        os.close(their_stderr)
