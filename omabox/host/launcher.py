"""The `omabox` program that an installer wrote: how to run it, and how to repair it.

This needs only the standard library, since it must load in an installation whose libraries no longer do.
"""

import contextlib
import os
import sys
from pathlib import Path

from omabox.system import folders

PACKAGE = Path(__file__).parent.parent
ENTRY = "from omabox.cli.entry import main\n"
ARCH_PACKAGE = Path("/usr/lib/omabox")


def _script() -> Path:
    return Path(sys.executable).with_name("omabox")


def own_command() -> list[str]:
    """Return the command that runs this omabox, whatever the PATH and the current folder hold."""
    return [str(_script())] if _script().exists() else [sys.executable, "-P", "-m", "omabox"]


def is_in_own_environment() -> bool:
    """Return whether install.sh made this Python environment."""
    return Path(sys.prefix) == folders.data() / "venv"


def repair_step() -> str:
    """Return what the user does to install omabox again, in the way that it was installed."""
    environment = Path(sys.prefix)
    if (environment / "pipx_metadata.json").exists():
        return "run `pipx reinstall omabox`"
    if (environment / "uv-receipt.toml").exists():
        return "run `uv tool upgrade --reinstall omabox`"
    if PACKAGE.is_relative_to(ARCH_PACKAGE):
        return "run `makepkg -sif` in omabox's checkout"
    if is_in_own_environment():
        return "run ./install.sh in omabox's checkout"
    return f"make the environment {environment} again, and install omabox in it"


def _without_re(script: str) -> str:
    """Drop pip's use of `re`. It matters only on Windows, and the import takes half as long as starting Python."""
    lines = script.splitlines(keepends=True)
    return "".join(line for line in lines if line != "import re\n" and "sys.argv[0] = re.sub(" not in line)


def improve_script() -> None:
    """Make the program start sooner, and find omabox's code under a later Python so that it can say how to repair it.

    A virtual environment keeps its packages in a folder that is named for Python's version. After an upgrade of
    Python, the program that pip wrote would end in a traceback before any of omabox had run.
    """
    fallback = f"sys.path.append({str(PACKAGE.parent)!r})  # For a later Python; added by omabox.\n"
    # An installation that the user may not change is left as it is.
    with contextlib.suppress(OSError, UnicodeError):
        head, entry, rest = _script().read_text().partition(ENTRY)
        is_ours = PACKAGE.is_relative_to(sys.prefix) and _script().stat().st_uid == os.getuid()
        if is_ours and entry and "import sys\n" in head and fallback not in head:
            folders.replace_file(_script(), _without_re(head + fallback + entry + rest).encode())
