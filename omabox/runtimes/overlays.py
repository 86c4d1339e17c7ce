"""Overlays, whose writes are held in memory.

They are mounted in an outer user and mount namespace, where bubblewrap then starts and binds them. bubblewrap can mount
them itself only from 0.11 on, and cannot limit their size, so that is only the fallback if `unshare` fails.
"""

import shutil
import subprocess
from pathlib import Path

from omabox.actions.plan import Bind, Mount, Overlay
from omabox.errors import OmaboxError

# Its arguments are a folder for the writes, each folder to overlay, `--`, and the command to run.
# The symlinks keep commas and colons in those paths out of the mount's options.
MOUNT_THEN_RUN = """set -e
mount -t tmpfs -o mode=700,size=25% omabox "$1"
cd "$1"
shift
number=0
while [ "$1" != -- ]; do
  mkdir $number $number/upper $number/work $number/merged
  chmod --reference="$1" $number/upper
  ln -s "$1" $number/lower
  mount -t overlay -o "userxattr,lowerdir=$number/lower,upperdir=$number/upper,workdir=$number/work" omabox \\
    $number/merged
  number=$((number + 1))
  shift
done
shift
cd /
exec "$@"
"""


def has_overlays(bwrap: str) -> bool:
    usage = subprocess.run([bwrap, "--help"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    return b"--tmp-overlay" in usage.stdout


def _succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


def provide_overlays(bwrap: str, mounts: list[Mount], folder: Path) -> tuple[list[str], list[Mount]]:
    """Return the words to put before bubblewrap's command, and the mounts to give it. `folder` is the box's own."""
    overlaid = list(dict.fromkeys(mount.dest for mount in mounts if isinstance(mount, Overlay)))
    if not overlaid:
        return [], mounts
    namespace = [shutil.which("unshare") or "unshare", "--user", "--map-root-user", "--mount"]
    if not _succeeds([*namespace, "true"]):
        if has_overlays(bwrap):
            return [], mounts
        raise OmaboxError(
            "this bubblewrap has no overlays, and `unshare --user --map-root-user --mount` does not work here",
            hint="see `omabox doctor`, or install util-linux",
        )
    scratch = folder / "overlays"
    scratch.mkdir(exist_ok=True)
    prefix = [*namespace, "/bin/sh", "-c", MOUNT_THEN_RUN, "omabox-overlays", str(scratch), *overlaid, "--"]
    return prefix, [
        Bind(f"{scratch}/{overlaid.index(mount.dest)}/merged", mount.dest, writable=True)
        if isinstance(mount, Overlay)
        else mount
        for mount in mounts
    ]
