"""mise's toolchains, so that node, python and uv are the same in a box as outside."""

import os
import shutil
import subprocess
from pathlib import Path

from omabox.system import folders
from omabox.system.deadlines import stretched

MISE_DEADLINE = stretched(10)


def mise_data() -> Path:
    return Path(os.environ.get("MISE_DATA_DIR") or folders.data().parent / "mise")


def mise_installs() -> Path:
    return Path(os.environ.get("MISE_INSTALLS_DIR") or mise_data() / "installs")


def host_path(started_in: str) -> list[str]:
    """Return the host's PATH, with mise's shims replaced by the tools' own folders. Shims need mise's config."""
    entries = []
    for entry in os.environ.get("PATH", "").split(":"):
        entries += _bin_paths(started_in) if Path(entry) == mise_data() / "shims" else [entry]
    return entries


def _bin_paths(started_in: str) -> list[str]:
    if not (mise := shutil.which("mise") or shutil.which(Path.home() / ".local/bin/mise")):
        return []
    try:
        listing = subprocess.run(
            [mise, "bin-paths"],
            cwd=started_in,
            env=os.environ | {"MISE_OFFLINE": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            timeout=MISE_DEADLINE,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(listing.stdout).splitlines()
