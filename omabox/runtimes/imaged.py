"""What the runtimes with an image share. Each is a few commands, one of which has the link as its stdin and stdout."""

import contextlib
import importlib
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Protocol, cast

from omabox.actions.plan import Bind, Copy, Hidden, Hyprland, Mount
from omabox.errors import OmaboxError, describe_exit
from omabox.runtimes import OFFERS, payload
from omabox.runtimes.instance import Instance
from omabox.runtimes.renderers import Ladder, Rung
from omabox.system.deadlines import naming_the_factor, stretched

LOADERS = {"x86_64": "/lib64/ld-linux-x86-64.so.2", "aarch64": "/lib/ld-linux-aarch64.so.1"}
COMMAND_TIMEOUT, LOAD_TIMEOUT, STOP_TIMEOUT = stretched(20.0), stretched(600.0), stretched(12.0)
# Defaults for the runtimes that require a CPU count and a memory size (MiB).
CPUS, MEMORY = 2, 4096


@dataclass(frozen=True)
class Wanted:
    runtime: str
    image: str | None
    cpus: float | None
    # MiB.
    memory: int | None
    isolated: bool


@dataclass(frozen=True)
class Site:
    """One box as a runtime needs to know it: its names, its folder on the host and its mounts."""

    box: str
    # What the runtime's own tools will list it as.
    label: str
    folder: Path
    mounts: list[Mount]

    @property
    def binds(self) -> list[Bind]:
        return sorted(
            (each for each in self.mounts if isinstance(each, Bind)), key=lambda b: PurePosixPath(b.dest).parts
        )

    @property
    def copies(self) -> list[str]:
        return [each.dest for each in self.mounts if isinstance(each, Copy)]

    def volumes(self, runtime: str, *options: str) -> list[str]:
        """Return the mounts as a microVM's `--volume` arguments, each with these options, or raise if it cannot."""
        for bind in self.binds:
            if not os.path.isdir(bind.source) or ":" in bind.source + bind.dest:
                raise OmaboxError(f"{runtime} cannot mount {bind.source}", hint="give --ro-bind a folder with no colon")
        for hidden in (each.dest for each in self.mounts if isinstance(each, Hidden)):
            if any(PurePosixPath(hidden).is_relative_to(bind.dest) for bind in self.binds):
                raise OmaboxError(f"{runtime} cannot hide {hidden}, as the sandbox asks", hint="use another --runtime")
        arguments = []
        for bind in self.binds:
            flags = ",".join(options if bind.writable else ("ro", *options))
            arguments += ["--volume", ":".join(filter(None, (bind.source, bind.dest, flags)))]
        return arguments


@dataclass(frozen=True)
class Commands:
    link: list[str]
    before: list[list[str]] = field(default_factory=list)
    # It must do no harm where there is nothing left to remove.
    removal: list[str] = field(default_factory=lambda: ["true"])
    stays_root: bool = False
    # Whether each read of the command's stdin must return at most 4 KiB.
    reads_in_packets: bool = False


class Vendor(Protocol):
    """A runtime's module."""

    def check(self, runtime: str) -> str:
        """Return a description of the runtime as installed, or raise if it is not usable."""

    def commands(self, wanted: Wanted, site: Site) -> Commands: ...


def vendor(runtime: str) -> Vendor:
    return cast(Vendor, importlib.import_module(f"omabox.runtimes.{OFFERS[runtime].module}"))


def program(name: str, hint: str) -> str:
    beside_omabox = str(Path(sys.executable).parent)
    if not (found := shutil.which(name) or shutil.which(name, path=beside_omabox)):
        raise OmaboxError(f"{name} is not installed", hint=hint)
    return found


def ask(command: Sequence[str], problem: str, hint: str, deadline: float = COMMAND_TIMEOUT) -> str:
    """Run a command and return its output. If it fails or times out, raise `problem` with `hint`."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=deadline, check=False)
    except subprocess.TimeoutExpired:
        raise OmaboxError(f"{problem} in {deadline:g}s", hint=naming_the_factor(hint)) from None
    if done.returncode:
        raise OmaboxError(problem, hint=hint, detail=done.stderr.decode(errors="replace").strip()[-1000:])
    return done.stdout.decode(errors="replace")


def load(name: str, inspect: Sequence[str], loading: Sequence[str]) -> None:
    """Load the image into an engine, unless the `inspect` command finds it there."""
    try:
        ask(inspect, "", "")
    except OmaboxError:
        ask(loading, f"{name} did not load the image", "see its message below", LOAD_TIMEOUT)


def own_module(module: str, *arguments: str) -> list[str]:
    search_path = os.pathsep.join(filter(os.path.isabs, sys.path))
    return ["env", f"PYTHONPATH={search_path}", sys.executable, "-P", "-m", module, *arguments]


class Imaged:
    def __init__(self, wanted: Wanted, box: str) -> None:
        self._wanted, self._box = wanted, box
        self.ladder = Ladder("cpu", "", [], has_labwc=False)

    def start(self, folder: Path, mounts: list[Mount], rung: Rung) -> Instance:
        site = Site(self._box, f"omabox-{folder.name.rpartition('-')[2]}", folder, mounts)
        commands = vendor(self._wanted.runtime).commands(self._wanted, site)
        steps = [*(f"{shlex.join(each)} </dev/null >&2" for each in commands.before), shlex.join(commands.link)]
        # This shell outlives a keeper that is killed, and still runs the removal.
        script = f"{' && '.join(steps)}; s=$?; exec </dev/null >/dev/null 2>&1; {shlex.join(commands.removal)}; exit $s"
        preamble = payload.preamble(site.copies, stays_root=commands.stays_root)
        ours, theirs = socket.socketpair()
        # A pipe with O_DIRECT gives its reader one packet at a time, each of at most a page.
        their_input, our_output = os.pipe2(os.O_DIRECT | os.O_CLOEXEC) if commands.reads_in_packets else (None, None)
        with theirs:
            shell = subprocess.Popen(
                ["sh", "-c", script],
                stdin=their_input or theirs.fileno(),
                stdout=theirs.fileno(),
                start_new_session=True,
                preexec_fn=_unblock_signals,
            )
        if their_input:
            os.close(their_input)
        argv = [LOADERS[os.uname().machine], "--preload", f"{payload.IN_BOX}/preload.so", "/usr/bin/Hyprland"]
        link, key = ours.detach(), f"image-{zlib.crc32((self._wanted.image or '').encode()):08x}"
        hyprland = Hyprland("cpu", argv, {}, {})
        stop = partial(self._stop, shell, commands)
        return Instance(link, our_output or link, hyprland, key, stop, preamble, is_leased=True)

    def _stop(self, shell: subprocess.Popen[bytes], commands: Commands) -> str:
        """Wait for the command to end now that its link is closed, and kill it if it does not. Return how it ended."""
        for number in (0, signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                shell.wait(STOP_TIMEOUT / 3)
                break
        if shell.returncode is None or shell.returncode < 0:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            with contextlib.suppress(OmaboxError):
                ask(commands.removal, "", "", STOP_TIMEOUT)
        return f"the link through {self._wanted.runtime} ended: its command {describe_exit(shell.returncode or 0)}"


def _unblock_signals() -> None:
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
