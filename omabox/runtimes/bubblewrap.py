"""The default runtime: namespaces around the host's own system."""

import contextlib
import json
import os
import select
import shutil
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from omabox.actions.plan import Bind, Content, Device, Hidden, Mount, Overlay, Symlink
from omabox.errors import OmaboxError, describe_exit
from omabox.runtimes import cgroups
from omabox.runtimes.host_system import python_in_box, system_mounts
from omabox.runtimes.hyprland import find_hyprland
from omabox.runtimes.instance import Instance
from omabox.runtimes.java import java_mounts
from omabox.runtimes.overlays import provide_overlays
from omabox.runtimes.renderers import Ladder, Rung, render_nodes
from omabox.system import box_paths, folders, syscalls
from omabox.system.deadlines import FACTOR, VARIABLE, stretched

NAMESPACES = [
    *("--unshare-user", "--unshare-ipc", "--unshare-pid", "--unshare-uts", "--unshare-cgroup-try"),
    *("--uid", str(box_paths.UID), "--gid", str(box_paths.UID), "--cap-drop", "ALL", "--hostname", box_paths.HOSTNAME),
    # As process 1 the server survives a `pkill python` in the box, and takes every process with it when it ends.
    *("--as-pid-1", "--die-with-parent", "--new-session", "--clearenv", "--chdir", "/"),
    *("--setenv", VARIABLE, str(FACTOR)),
]
MEBIBYTE = 1024 * 1024
# The folders that are held in memory, each with its mode and its size in MiB.
IN_MEMORY = {
    "/tmp": ("1777", 1024),
    "/var/tmp": ("1777", 1024),
    "/dev/shm": ("1777", 1024),
    box_paths.RUNTIME_DIR: ("0700", 512),
}
SCRATCH = ["--proc", "/proc", "--dev", "/dev"]
for place, (mode, size) in IN_MEMORY.items():
    SCRATCH += ["--perms", mode, "--size", str(size * MEBIBYTE), "--tmpfs", place]
EXIT_DEADLINE = stretched(10.0)


def find_bwrap() -> str:
    if not (bwrap := shutil.which("bwrap")):
        raise OmaboxError("bubblewrap is not installed", hint="run `omabox setup`, or install the package bubblewrap")
    return bwrap


class Bubblewrap:
    def __init__(
        self,
        private_under: Callable[[Path], list[Path]],
        code: list[Path],
        render: str,
        *,
        cgroup: cgroups.Wanted,
        isolated: bool,
    ) -> None:
        """Check that the host has what a box needs."""
        self._bwrap = find_bwrap()
        self._cgroup = cgroup
        self._namespaces = [*NAMESPACES, "--unshare-net"] if isolated else NAMESPACES
        self.hyprland = find_hyprland()
        nodes = [] if render == "cpu" else render_nodes()
        self.ladder = Ladder(render, self.hyprland.fingerprint, nodes, has_labwc=bool(shutil.which("labwc")))
        python_mounts, self._server = python_in_box(code)
        self._mounts = [*system_mounts(private_under), *java_mounts(), *python_mounts]

    def start(self, folder: Path, mounts: list[Mount], rung: Rung) -> Instance:
        """Start a box. Call this from the main thread, since the box dies with the thread that starts it."""
        home = folder / "home"
        folders.remove_tree(home)
        home.mkdir()
        hyprland_mounts, hyprland = self.hyprland.in_box(rung)
        descriptors: list[int] = []
        prefix, mounts = provide_overlays(self._bwrap, mounts, folder)
        everything = [*self._mounts, *hyprland_mounts, Bind(str(home), box_paths.HOME, writable=True), *mounts]
        arguments = [*self._namespaces, *SCRATCH, *mount_arguments(everything, descriptors)]
        command = [*prefix, self._bwrap, "--args", _as_memfd("\0".join(arguments) + "\0", descriptors)]
        if self._cgroup.delegated:
            # `systemd --user` takes this folder as the sign that the system was booted with systemd.
            command += ["--dir", "/run/systemd/system"]
        if any(self._cgroup):
            command = cgroups.in_own_cgroup(command, self._cgroup, folder)
        ours, theirs = socket.socketpair()
        info, their_info = os.pipe()
        with theirs:
            process = subprocess.Popen(
                [*command, "--remount-ro", "/", "--remount-ro", "/dev", "--info-fd", str(their_info), *self._server],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                pass_fds=[*descriptors, their_info],
                process_group=0,
            )
        for descriptor in (*descriptors, their_info):
            os.close(descriptor)
        server = _server_pidfd(info)
        link = ours.detach()
        key = f"{self.hyprland.fingerprint}-{rung.node.driver if rung.node else 'cpu'}"
        return Instance(
            link, link, hyprland, key, lambda: _stop(process, server), supervise=lambda: _kill_orphans_on_exit(process)
        )


def mount_arguments(mounts: list[Mount], descriptors: list[int]) -> Iterator[str]:
    hidden_folders = [mount.dest for mount in mounts if isinstance(mount, Hidden) and mount.folder]
    # Parents go first: a later mount hides everything beneath it.
    for mount in sorted(dict.fromkeys(mounts), key=lambda mount: PurePosixPath(mount.dest).parts):
        match mount:
            case Bind(source, dest, writable):
                yield from ("--bind" if writable else "--ro-bind", source, dest)
            case Overlay(dest):
                yield from ("--overlay-src", dest, "--tmp-overlay", dest)
            case Device(dest):
                yield from ("--dev-bind", dest, dest)
            case Symlink(dest, target):
                yield from ("--symlink", target, dest)
            case Content(dest, text, executable):
                mode = "0755" if executable else "0644"
                yield from ("--perms", mode, "--ro-bind-data", _as_memfd(text, descriptors), dest)
            case Hidden(dest, folder) if not any(dest.startswith(f"{other}/") for other in hidden_folders):
                yield from ("--size", str(MEBIBYTE), "--tmpfs", dest) if folder else ("--ro-bind", "/dev/null", dest)


def _as_memfd(text: str, descriptors: list[int]) -> str:
    """Put text in a memfd, add that to `descriptors`, and return its number as an argument for bubblewrap."""
    descriptor = syscalls.memfd_create("omabox-bwrap")
    descriptors.append(descriptor)
    os.pwrite(descriptor, os.fsencode(text), 0)
    return str(descriptor)


def _server_pidfd(info: int) -> int | None:
    """Return a pidfd of the box's process 1, or None if bubblewrap failed before it started one."""
    with open(info, "rb") as file, contextlib.suppress(ValueError, KeyError, OSError):
        return syscalls.pidfd_open(json.load(file)["child-pid"])
    return None


def _kill_orphans_on_exit(bwrap: subprocess.Popen[bytes]) -> None:
    """Kill bubblewrap's process group when it exits. If it is killed early, its child would hold the link open."""
    import asyncio

    loop, handle = asyncio.get_running_loop(), syscalls.pidfd_open(bwrap.pid)

    def end_orphan() -> None:
        loop.remove_reader(handle)
        os.close(handle)
        # Until bubblewrap is reaped, its process group's id cannot be reused.
        if bwrap.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(bwrap.pid, signal.SIGKILL)

    loop.add_reader(handle, end_orphan)


def _stop(bwrap: subprocess.Popen[bytes], server: int | None) -> str:
    if server is not None:
        with contextlib.suppress(ProcessLookupError):
            syscalls.pidfd_send_signal(server, signal.SIGKILL)
        # Process 1 is the last of its namespace to end.
        select.select([server], [], [], EXIT_DEADLINE)
    bwrap.send_signal(signal.SIGCONT)
    try:
        status = bwrap.wait(EXIT_DEADLINE)
    except subprocess.TimeoutExpired:
        bwrap.kill()
        status = bwrap.wait()
    if status > 128:
        return f"its server {describe_exit(128 - status)}"
    return f"bubblewrap {describe_exit(status)}"
