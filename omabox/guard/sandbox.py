"""The command sandbox: the host's files, mostly read-only, with no network but a proxy."""

import contextlib
import os
import re
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from omabox import folders, syscalls
from omabox.actions.network import PROXY_ENV, PROXY_PORT
from omabox.box import network
from omabox.box.confinement import SANDBOX_MARKER
from omabox.box.repo import current_folder
from omabox.errors import OmaboxError, Refused
from omabox.guard import seccomp
from omabox.guard.protected import Tripwire, protected_places
from omabox.guard.rules import Rules
from omabox.guard.supervisor import supervise
from omabox.runtimes.bubblewrap import find_bwrap

SCRATCH = "/run/omabox-tmp"
DRIVES = "/run/media"
SETUP_DEADLINE = 30.0

# The sandbox's first process. Only from inside can its loopback be listened on; the sockets are served outside.
FIRST = """
import array, os, signal, sys, _socket as s
outside, listeners = s.socket(fileno=int(sys.argv[1])), []
for port in sys.argv[2].split(","):
    listeners.append(listener := s.socket())
    listener.bind(("127.0.0.1", int(port)))
    listener.listen(128)
outside.sendmsg([b"up"], [(s.SOL_SOCKET, s.SCM_RIGHTS, array.array("i", map(s.socket.fileno, listeners)))])
outside.close()
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
os.execv(sys.argv[3], sys.argv[3:])
"""


class CannotConfine(OmaboxError):
    """Nothing has run."""


def own_places() -> list[Path]:
    """Hidden whatever the rules say. They are made, so that no command can make them first."""
    for folder in (folders.config(), folders.state()):
        with contextlib.suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    session = [Path(named)] if os.path.isabs(named := os.environ.get("XDG_RUNTIME_DIR", "")) else []
    return [folders.runtime(), folders.state(), folders.data() / "saves", *session]


def run_confined(
    argv: Sequence[str], env: Mapping[str, str], line: str, rules: Rules, notify: Callable[[str], None]
) -> int:
    if SANDBOX_MARKER in os.environ:
        raise CannotConfine("this is in a sandbox already", hint="run the line itself")
    try:
        bwrap, calls = find_bwrap(), seccomp.program(unix_sockets=rules.unix_sockets)
    except OmaboxError as error:
        raise CannotConfine(error.problem, hint=error.hint) from None
    hidden = own_places()
    protected = protected_places(rules)
    tripwire = Tripwire(protected)
    ports = [PROXY_PORT, *network.ports_of(rules.fence.allow)]
    os.pwrite(filter_file := syscalls.memfd_create("seccomp"), calls, 0)
    ours, theirs = socket.socketpair()
    command = [
        *(bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"),
        *("--seccomp", str(filter_file), *_mounts(rules, protected, hidden), "--chdir", str(current_folder())),
        *(os.path.realpath(sys.executable), "-I", "-S", "-c", FIRST, str(theirs.fileno()), ",".join(map(str, ports))),
        *argv,
    ]
    listeners: list[int] = []

    def serve_network() -> None:
        theirs.close()
        os.close(filter_file)
        ours.settimeout(SETUP_DEADLINE)
        listeners.extend(socket.recv_fds(ours, 2, len(ports))[1])
        if listeners:
            threading.Thread(target=_proxy, args=(ports, listeners, rules, notify), daemon=True).start()

    kept = {name: value for name, value in env.items() if not re.fullmatch(rules.secret_variable, name)}
    kept = {name: value for name, value in kept.items() if name.lower() != "all_proxy"}
    kept |= PROXY_ENV | {"TMPDIR": SCRATCH, SANDBOX_MARKER: "1"}
    try:
        status = supervise(
            command, kept, line, sandbox_descriptors=[filter_file, theirs.fileno()], started=serve_network
        )
    finally:
        ours.close()
        changed, kept_in = tripwire.undo()
    if not listeners:
        raise CannotConfine("bubblewrap could not set up the sandbox", hint="see its message, and `omabox doctor`")
    if changed:
        raise Refused(
            f"the sandbox protects {', '.join(map(str, changed))}, so what was put there is now in {kept_in}",
            hint="ask the user to make that change",
        )
    return status


def _proxy(ports: list[int], listeners: list[int], rules: Rules, notify: Callable[[str], None]) -> None:
    import select

    # Most commands never connect, and need not wait for asyncio to load.
    select.select(listeners, [], [])
    from omabox.guard.proxy import serve

    serve(dict(zip(ports, listeners, strict=True)), rules.fence, notify)


def _mounts(rules: Rules, protected: list[Path], own_hidden: list[Path]) -> Iterator[str]:
    def real(places: Sequence[Path]) -> set[Path]:
        return {Path(os.path.realpath(place)) for place in places if os.path.exists(place)}

    def under(place: Path, parents: set[Path]) -> bool:
        return not parents.isdisjoint([place, *place.parents])

    python = [Path(sys.base_prefix, sys.platlibdir), Path(sys.executable)]
    own, read_only = real(own_hidden), real([*protected, folders.config()])
    closed = real(rules.read_only)
    writable = {place for place in real(rules.writable) if not under(place, own | closed)}
    hidden = own | (real(rules.hidden) - real(rules.shown))
    shown = {place for place in real([*rules.shown, *python]) if under(place, hidden) and not under(place, own)}

    def is_open(place: Path) -> bool:
        """By the most specific rule over it."""
        nearest = next((p for p in (place, *place.parents) if p in hidden | shown | writable), None)
        return nearest not in hidden

    read_only = {place for place in read_only if is_open(place)}
    # A mount point cannot be renamed, and so neither can the way to a protected place.
    pinned = {up for place in read_only | hidden for up in place.parents if under(up, writable) and is_open(up)}
    kinds = dict.fromkeys(shown, "--ro-bind")
    kinds |= dict.fromkeys(
        [*writable, *(p for p in pinned | shown if under(p, writable) and not under(p, read_only))], "--bind"
    )
    kinds |= dict.fromkeys(read_only, "--ro-bind")
    kinds |= {place: "hide" for place in hidden if is_open(place.parent)}

    if kinds.pop(root := Path("/"), None) == "--bind":
        yield from ("--bind", str(root), str(root))
    else:
        yield from ("--ro-bind", str(root), str(root))
    yield from ("--dev", "/dev", "--proc", "/proc", "--tmpfs", "/run", "--ro-bind-try", DRIVES, DRIVES)
    yield from ("--tmpfs", SCRATCH)
    for place in sorted(kinds, key=lambda place: place.parts):
        if kinds[place] != "hide":
            yield from (kinds[place], str(place), str(place))
        else:
            yield from ("--tmpfs", str(place)) if place.is_dir() else ("--ro-bind", "/dev/null", str(place))
    for place in (Path("/run"), *(place for place, kind in kinds.items() if kind == "hide" and place.is_dir())):
        yield from ("--remount-ro", str(place))
