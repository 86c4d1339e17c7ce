"""The files that a box starts with: its HOME, its keyring and its shims."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from omabox.actions.plan import Start
from omabox.system import box_paths

KEYRINGS = ".local/share/keyrings"
# A keyring in plain text has no password, so nothing ever prompts for one.
FRESH_KEYRING = {
    f"{KEYRINGS}/login.keyring": b"[keyring]\ndisplay-name=Login\nlock-on-idle=false\nlock-after=false\n",
    f"{KEYRINGS}/default": b"login",
}
# It is the same in every box, so that a save can keep an edited one.
PROFILE = f". {box_paths.PRIVATE}/profile  # The box's PATH.\n"
NO_PKEXEC = "echo 'omabox: a box cannot gain privileges, so pkexec is refused' >&2\nexit 127"


def write_files(folder: Path, files: Mapping[str, bytes], mode: int = 0o600) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
            os.fchmod(file.fileno(), mode)
            file.write(content)


def write_initial_files(plan: Start, env: Mapping[str, str]) -> None:
    home, desktop = Path(box_paths.HOME), plan.desktop
    for folder in (".config", ".cache", ".local/share", ".local/state"):
        (home / folder).mkdir(parents=True, exist_ok=True)
    # The host's /etc/profile resets these in a login shell, which is how bars run commands.
    exports = (f"export {name}={shlex.quote(env[name])}\n" for name in ("PATH", "OMARCHY_PATH") if name in env)
    write_files(Path(box_paths.PRIVATE), {"profile": "".join(exports).encode()})
    write_files(home, FRESH_KEYRING | {".profile": PROFILE.encode()} | desktop.files)
    for place in desktop.executables:
        (home / place).chmod(0o700)
    for place, target in desktop.links.items():
        (home / place).parent.mkdir(parents=True, exist_ok=True)
        (home / place).unlink(missing_ok=True)
        (home / place).symlink_to(home / target)
    helpers = {name: f'exec {shlex.join(argv)} "$@"' for name, argv in plan.hyprland.helpers.items()}
    if "Xwayland" in helpers:
        # It needs Hyprland's Mesa. If it is turned on in a running box, Hyprland no longer hands these variables on.
        mesa = plan.hyprland.env | {"MESA_SHADER_CACHE_DIR": box_paths.SHADERS}
        assignments = shlex.join(f"{name}={value}" for name, value in mesa.items())
        helpers["Xwayland"] = f"export {assignments}\n{helpers['Xwayland']}"
    shims = {"pkexec": NO_PKEXEC} | helpers | desktop.shims
    # Hyprland treats Xwayland as missing unless it is executable by everyone.
    write_files(Path(box_paths.SHIMS), {name: f"#!/bin/sh\n{body}\n".encode() for name, body in shims.items()}, 0o755)
