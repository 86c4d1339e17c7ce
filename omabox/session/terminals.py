"""The pseudo-terminals that a terminal emulator draws."""

import contextlib
import os
import re
from pathlib import Path
from typing import BinaryIO

from omabox.session.process_table import open_files


def terminals_of(pid: int) -> list[str]:
    """Return the numbers of the pseudo-terminals that the process draws."""
    numbers = []
    for descriptor, file in open_files(pid).items():
        if file.endswith("/ptmx"):
            with contextlib.suppress(OSError):
                numbers += re.findall(r"tty-index:\s*(\d+)", Path(f"/proc/{pid}/fdinfo/{descriptor}").read_text())
    return numbers


def open_terminal(number: str) -> BinaryIO:
    """Open a pseudo-terminal to ask for its size or its modes. It does not become our controlling terminal."""
    return open(os.open(f"/dev/pts/{number}", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK), "rb", buffering=0)
