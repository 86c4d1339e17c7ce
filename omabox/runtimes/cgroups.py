"""A cgroup of the box's own, which `systemd --user` needs."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from omabox.errors import OmaboxError

SCOPE = ["--user", "--scope", "--quiet", "--collect", "--property=Delegate=yes"]
# A scope's path is known only from inside it. This puts it in place of the argument CGROUP.
FILL_IN = """own=$1$(sed -n s/^0:://p /proc/self/cgroup)
shift
for word; do
  shift
  [ "$word" != CGROUP ] || word=$own
  set -- "$@" "$word"
done
exec "$@"
"""
ENTER = 'echo $$ > "$1/cgroup.procs" && shift && exec "$@"'


def _hierarchy() -> Path | None:
    mounts = (line.split() for line in Path("/proc/self/mounts").read_text().splitlines())
    return next((Path(fields[1]) for fields in mounts if fields[2] == "cgroup2"), None)


def own_cgroup() -> Path | None:
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    place = next((line.removeprefix("0::/") for line in lines if line.startswith("0::")), None)
    return root / place if (root := _hierarchy()) and place is not None else None


def _manager_delegates() -> bool:
    if not shutil.which("systemd-run"):
        return False
    try:
        tried = subprocess.run(["systemd-run", *SCOPE, "true"], capture_output=True, timeout=20, check=False)
    except subprocess.TimeoutExpired:
        return False
    return tried.returncode == 0


def in_own_cgroup(bwrap: list[str], folder: Path) -> list[str]:
    """The start of a bubblewrap command, made to run in a new cgroup that the box may manage."""
    root, own = _hierarchy(), own_cgroup()
    # In a file, since some versions of systemd-run expand the dollars in a command line.
    (script := folder / "enter-cgroup").write_text(FILL_IN)
    bound = ["/bin/sh", str(script), str(root), *bwrap, "--bind", "CGROUP", "/sys/fs/cgroup"]
    if root and _manager_delegates():
        return ["systemd-run", *SCOPE, "--", *bound]
    if root and own and os.access(own, os.W_OK) and os.access(own / "cgroup.procs", os.W_OK):
        release(folder)
        (folder / "cgroup").symlink_to(made := own / f"omabox-{folder.name}")
        made.mkdir()
        return ["/bin/sh", "-c", ENTER, "-", str(made), *bound]
    raise OmaboxError(
        "--systemd needs a cgroup of its own, and this host delegates none to you",
        hint="run it in a login session where `systemd-run --user --scope true` works, or leave --systemd out",
    )


def release(folder: Path) -> None:
    """Remove a cgroup that we made ourselves. systemd removes a scope of its own accord."""
    if (link := folder / "cgroup").is_symlink():
        for place, _, _ in os.walk(link.readlink(), topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(place)
        link.unlink(missing_ok=True)
