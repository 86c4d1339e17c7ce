"""A cgroup of the box's own, for `--memory` and `--cpus`, and for `systemd --user` to manage."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from omabox.errors import OmaboxError, UsageError
from omabox.system import box_paths
from omabox.system.deadlines import stretched

SCOPE = ["--user", "--scope", "--quiet", "--collect", "--property=Delegate=yes"]
CPU_PERIOD = 100_000
# A scope's path is known only from inside it. This puts it in place of CGROUP at the start of each argument.
FILL_IN_SCRIPT = """own=$1$(sed -n s/^0:://p /proc/self/cgroup)
shift
for word; do
  shift
  case $word in CGROUP*) word=$own${word#CGROUP} ;; esac
  set -- "$@" "$word"
done
exec "$@"
"""
ENTER_SCRIPT = 'echo $$ > "$1/cgroup.procs" && shift && exec "$@"'


class Wanted(NamedTuple):
    # Whether the box may manage its cgroup.
    delegated: bool = False
    cpus: float | None = None
    memory: int | None = None  # MiB.

    @property
    def options(self) -> dict[str, str]:
        """Return the option that asks for each controller, keyed by the controller."""
        asked = {"cpu": ("--cpus", self.cpus), "memory": ("--memory", self.memory)}
        return {controller: option for controller, (option, value) in asked.items() if value}

    def files(self, controller: str, *, version: int) -> dict[str, str]:
        """Return what to write in a cgroup's files for one controller's limit."""
        if controller == "cpu":
            quota = round((self.cpus or 0) * CPU_PERIOD)
            return {"cpu.max": f"{quota} {CPU_PERIOD}"} if version == 2 else {"cpu.cfs_quota_us": str(quota)}
        size = str((self.memory or 0) << 20)
        if version == 2:
            return {"memory.max": size, "memory.swap.max": "0"}
        return {"memory.limit_in_bytes": size, "memory.memsw.limit_in_bytes": size}


def _hierarchy(controller: str = "") -> tuple[Path, Path] | None:
    """Return the root of the unified hierarchy, or of a controller's own in version 1, and our cgroup in it."""
    for line in Path("/proc/self/mountinfo").read_text().splitlines():
        fields = line.split()
        kind, _, options = fields[fields.index("-") + 1 :]
        is_wanted = (kind == "cgroup" and controller in options.split(",")) if controller else kind == "cgroup2"
        if is_wanted:
            for entry in Path("/proc/self/cgroup").read_text().splitlines():
                _, controllers, place = entry.split(":", 2)
                if controller in controllers.split(",") and Path(place).is_relative_to(fields[3]):
                    return Path(fields[4]), Path(fields[4]) / Path(place).relative_to(fields[3])
    return None


def own_cgroup() -> Path | None:
    found = _hierarchy()
    return found[1] if found else None


def _is_writable(cgroup: Path) -> bool:
    return os.access(cgroup, os.W_OK) and os.access(cgroup / "cgroup.procs", os.W_OK)


def in_own_cgroup(bwrap: list[str], wanted: Wanted, folder: Path) -> list[str]:
    """Return the start of a bubblewrap command, made to run in a new cgroup. `folder` is the box's own."""
    release(folder)
    prefix, unified = [], wanted.options
    for controller in wanted.options:
        found = _hierarchy(controller)
        if found and _is_writable(found[1]):
            made = _make(found[1], folder, f"cgroup-{controller}", wanted.files(controller, version=1))
            prefix += ["/bin/sh", "-c", ENTER_SCRIPT, "-", str(made)]
            del unified[controller]
            if controller == "memory":
                bwrap = [*bwrap, "--ro-bind", str(made / "memory.oom_control"), box_paths.MEMORY_EVENTS]
    if not unified and not wanted.delegated:
        return [*prefix, *bwrap]
    if wanted.delegated:
        bwrap = [*bwrap, "--bind", "CGROUP", "/sys/fs/cgroup"]
    if "memory" in unified:
        bwrap = [*bwrap, "--ro-bind", "CGROUP/memory.events", box_paths.MEMORY_EVENTS]
    return [*prefix, *_unified_prefix(wanted, unified, folder), *bwrap]


def _unified_prefix(wanted: Wanted, options: dict[str, str], folder: Path) -> list[str]:
    files = {name: value for each in options for name, value in wanted.files(each, version=2).items()}
    if found := _hierarchy():
        root, own = found
        # The script goes in a file, since some versions of systemd-run expand `$` in a command line.
        script = folder / "enter-cgroup"
        script.write_text(FILL_IN_SCRIPT)
        fill_in = ["/bin/sh", str(script), str(root)]
        if scope := _scope(wanted, options, fill_in):
            return [*scope, *fill_in]
        # A cgroup that has processes cannot hand controllers down, so a limit usually needs a sibling of ours.
        for parent in [own, own.parent] if options else [own]:
            if _is_writable(parent) and options.keys() <= set((parent / "cgroup.subtree_control").read_text().split()):
                return ["/bin/sh", "-c", ENTER_SCRIPT, "-", str(_make(parent, folder, "cgroup", files)), *fill_in]
    hint = "run it in a login session where `systemd-run --user --scope true` works"
    if options:
        raise UsageError(
            f"bubblewrap cannot honour {' or '.join(options.values())} here: "
            f"this host gives you no cgroup with the {' and '.join(options)} controller",
            hint=f"{hint}, use another --runtime, or leave that out",
        )
    raise OmaboxError(
        "--systemd needs a cgroup of its own, and this host delegates none to you",
        hint=f"{hint}, or leave --systemd out",
    )


def _scope(wanted: Wanted, options: dict[str, str], fill_in: list[str]) -> list[str] | None:
    """Return the command that starts a scope of the user's systemd, if a trial shows that it gets the limits."""
    if not shutil.which("systemd-run"):
        return None
    command = ["systemd-run", *SCOPE]
    if "cpu" in options:
        command.append(f"--property=CPUQuota={(wanted.cpus or 0) * 100:.1f}%")
    if "memory" in options:
        command += [f"--property=MemoryMax={wanted.memory}M", "--property=MemorySwapMax=0"]
    # systemd silently ignores a limit whose controller was not delegated to it, so read the limits back.
    trial = [*command, "--", *fill_in, "cat", "/dev/null", *(f"CGROUP/{controller}.max" for controller in options)]
    try:
        tried = subprocess.run(
            trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=stretched(20.0), check=False
        )
    except subprocess.TimeoutExpired:
        return None
    return [*command, "--"] if tried.returncode == 0 and b"max" not in tried.stdout else None


def _make(parent: Path, folder: Path, link: str, files: dict[str, str]) -> Path:
    made = parent / f"omabox-{folder.name}"
    (folder / link).symlink_to(made)
    # Two controllers may share a hierarchy.
    made.mkdir(exist_ok=True)
    for name, value in files.items():
        is_for_swap = "swap" in name or "memsw" in name
        # A kernel that does not count swap has no file for it.
        if not is_for_swap or (made / name).exists():
            (made / name).write_text(value)
    return made


def release(folder: Path) -> None:
    """Remove the cgroups that we made ourselves. systemd removes a scope of its own accord."""
    for link in filter(Path.is_symlink, folder.glob("cgroup*")):
        for place, _, _ in os.walk(link.readlink(), topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(place)
        link.unlink(missing_ok=True)
