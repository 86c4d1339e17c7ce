"""Getting Debian's packages with mmdebstrap, which needs no registry and no root."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

from omabox.errors import OmaboxError

SUITE = "forky"
# On Ubuntu, apt does not trust this unless it is named.
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
NOT_FOR_THE_NETWORK = re.compile(r"Acquire::(IndexTargets|Changelogs|CompressionTypes|cdrom)")
FETCHED, UNPACKED, SET_UP = (re.compile(start) for start in (r"Get:\d+", "Unpacking ", "Setting up "))
PACKAGES_PER_REPORT = 100


def _apt_settings() -> str:
    """Return the host's apt settings for the network, such as a proxy. mmdebstrap does not read them itself."""
    if not shutil.which("apt-config"):
        return ""
    listing = subprocess.run(
        ["apt-config", "dump", "--no-empty", "Acquire"], capture_output=True, text=True, check=False
    )
    return "".join(line for line in listing.stdout.splitlines(keepends=True) if not NOT_FOR_THE_NETWORK.match(line))


def bootstrap(options: Sequence[str], target: Path, progress: Callable[[str], None]) -> None:
    if not (program := shutil.which("mmdebstrap")):
        raise OmaboxError("mmdebstrap is not installed", hint="install that package; on Arch it is in the AUR")
    last_lines: deque[str] = deque(maxlen=12)
    counts = dict.fromkeys([FETCHED, UNPACKED, SET_UP], 0)
    words = {FETCHED: "fetched", UNPACKED: "unpacked", SET_UP: "set up"}
    # The settings go in a file and not on the command line, since a proxy's address may hold a password.
    with tempfile.NamedTemporaryFile("w") as settings:
        print(_apt_settings(), file=settings, flush=True)
        keyring = [f"--keyring={KEYRING}"] if KEYRING.exists() else []
        command = [program, "--verbose", f"--aptopt={settings.name}", *keyring, *options, SUITE, str(target)]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(command, errors="replace", env=os.environ | {"LC_ALL": "C.UTF-8"}, **streams) as running:  # type: ignore[call-overload]
            for line in running.stdout:
                last_lines.append(line.rstrip())
                for stage in counts:
                    if stage.match(line):
                        counts[stage] += 1
                        if counts[stage] % PACKAGES_PER_REPORT == 0:
                            progress(f"{words[stage]} {counts[stage]} packages")
    if running.returncode:
        faults = [line for line in last_lines if re.match(r"E:|\s", line)] or last_lines
        hint = "check the packages' names and the network; without root it needs the package uidmap"
        raise OmaboxError("mmdebstrap failed", hint=hint, detail="\n".join(faults))
