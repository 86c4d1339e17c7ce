"""Running one line in the sandbox, and saying afterwards what the sandbox did to it."""

import os
import re
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from omabox.actions.network import PROXY_ENV, PROXY_PORT
from omabox.errors import OmaboxError, Refused
from omabox.guard.sandbox import obstacles, seccomp
from omabox.guard.sandbox.held_calls import can_be_monitored
from omabox.guard.sandbox.monitor import Monitor
from omabox.guard.sandbox.mounts import mount_arguments
from omabox.guard.sandbox.private_folders import PrivateFolders
from omabox.guard.sandbox.protected import protected_places
from omabox.guard.sandbox.rules import Rules
from omabox.guard.sandbox.tripwire import Tripwire
from omabox.guard.supervisor import supervise
from omabox.host.confinement import SANDBOX_MARKER
from omabox.host.worktree import current_folder
from omabox.net import allow_list
from omabox.runtimes.bubblewrap import find_bwrap
from omabox.system import syscalls
from omabox.system.deadlines import stretched

SETUP_DEADLINE = stretched(30.0)
# In a line with one of these, a command can fail while the line as a whole succeeds.
HIDES_FAILURE = re.compile(r"[|;\n]")


class CannotConfine(OmaboxError):
    """The sandbox could not be set up, so the command has not run."""


def run_confined(
    argv: Sequence[str], env: Mapping[str, str], line: str, rules: Rules, notify: Callable[[str], None]
) -> int:
    if SANDBOX_MARKER in os.environ:
        raise CannotConfine("this is in a sandbox already", hint="run the line itself")
    try:
        bwrap, base_filter = find_bwrap(), seccomp.base_filter(unix_sockets=rules.unix_sockets)
    except OmaboxError as error:
        raise CannotConfine(error.problem, hint=error.hint) from None
    private, protected = PrivateFolders(rules), protected_places(rules)
    tripwire, monitor = Tripwire(protected), Monitor(rules, protected, private.tmp)
    ports = [PROXY_PORT, *allow_list.ports_of(rules.fence.allow)]
    filter_file = syscalls.memfd_create("seccomp")
    os.pwrite(filter_file, base_filter, 0)
    ours, theirs = socket.socketpair()
    command = [
        *(bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent"),
        *("--seccomp", str(filter_file), *mount_arguments(rules, protected, private)),
        *("--chdir", str(current_folder()), *_first_process(theirs, ports, rules), *argv),
    ]
    # A listening socket for each port, and then the listener for held calls if there is one.
    received: list[int] = []

    def serve() -> None:
        theirs.close()
        os.close(filter_file)
        ours.settimeout(SETUP_DEADLINE)
        received.extend(socket.recv_fds(ours, 2, len(ports) + 1)[1])
        if received:
            threading.Thread(target=_proxy, args=(ports, received[: len(ports)], rules, notify), daemon=True).start()
        if len(received) > len(ports):
            threading.Thread(target=monitor.serve, args=(received[-1],), daemon=True).start()

    secrets = list(filter(rules.hides_variable, env))
    kept = {name: value for name, value in env.items() if name not in secrets and name.lower() != "all_proxy"}
    kept |= PROXY_ENV | private.variables() | {SANDBOX_MARKER: "1"}
    try:
        status = supervise(command, kept, line, sandbox_descriptors=[filter_file, theirs.fileno()], started=serve)
    finally:
        ours.close()
        is_monitored = len(received) > len(ports)
        # The monitor refuses a command's changes, so any that happened came from git or from outside, and can stay.
        # The exception is a new `commondir`, which would lead git to other hooks.
        suspect = [place for place in tripwire.changed() if not is_monitored or _redirects_git(place, monitor)]
        kept_in = tripwire.undo(suspect)
    if not received:
        raise CannotConfine("bubblewrap could not set up the sandbox", hint="see its message, and `omabox doctor`")
    notes = [*monitor.obstacles.refusals(), *_changes_to_protected(tripwire, monitor)]
    if status or HIDES_FAILURE.search(line):
        notes += monitor.obstacles.possible_causes()
    for note in (*notes, *obstacles.hidden_in(line, rules, secrets, private.tmp)):
        notify(note)
    if suspect:
        raise Refused(
            f"the sandbox protects {', '.join(map(str, suspect))}, so what was put there is now in {kept_in}",
            hint="ask the user to make that change",
        )
    return status


def _first_process(outside: socket.socket, ports: list[int], rules: Rules) -> list[str]:
    source = Path(__file__).with_name("first_process.py").read_text(encoding="utf-8")
    return [
        *(os.path.realpath(sys.executable), "-I", "-S", "-c", source),
        *(str(outside.fileno()), ",".join(map(str, ports)), str(seccomp.call_numbers()["seccomp"])),
        seccomp.monitor_filter().hex() if can_be_monitored() else "",
        seccomp.fallback_filter(unix_sockets=rules.unix_sockets).hex(),
    ]


def _redirects_git(place: Path, monitor: Monitor) -> bool:
    return place.name == "commondir" and str(place) not in monitor.checked_out


def _changes_to_protected(tripwire: Tripwire, monitor: Monitor) -> Iterator[str]:
    if files := sorted(filter(os.path.isfile, monitor.checked_out)):
        yield f"git checked out {obstacles.listed(files)}, which programs outside the sandbox act on"
    if others := [place for place in tripwire.changed() if str(place) not in monitor.checked_out]:
        yield f"{obstacles.listed(others)} appeared or changed while the line ran, and has been left alone"


def _proxy(ports: list[int], listeners: list[int], rules: Rules, notify: Callable[[str], None]) -> None:
    import select

    # Most commands never connect, and need not wait for asyncio to load.
    select.select(listeners, [], [])
    from omabox.net.sandbox_proxy import serve

    serve(dict(zip(ports, listeners, strict=True)), rules.fence.allow, rules.fence.deny, notify)
