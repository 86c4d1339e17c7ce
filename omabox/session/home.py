"""The files that a box starts with: its HOME, its keyring and its shims."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from omabox import inside
from omabox.actions.plan import Start

KEYRINGS = ".local/share/keyrings"
# A keyring in plain text has no password, so nothing ever prompts for one.
FRESH_KEYRING = {
    f"{KEYRINGS}/login.keyring": b"[keyring]\ndisplay-name=Login\nlock-on-idle=false\nlock-after=false\n",
    f"{KEYRINGS}/default": b"login",
}
NO_PKEXEC = "echo 'omabox: a box cannot gain privileges, so pkexec is refused' >&2\nexit 127"


def write_files(folder: Path, files: Mapping[str, bytes], mode: int = 0o600) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            file.write(content)


def furnish(plan: Start) -> None:
    home = Path(inside.HOME)
    for folder in (".config", ".cache", ".local/share", ".local/state"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    write_files(home, FRESH_KEYRING | plan.desktop.files)
    shims = {
        "pkexec": NO_PKEXEC,
        "hyprctl": f'exec {shlex.join(plan.hyprland.hyprctl)} "$@"',
    } | plan.desktop.shims
    write_files(Path(inside.SHIMS), {name: f"#!/bin/sh\n{body}\n".encode() for name, body in shims.items()}, 0o700)
