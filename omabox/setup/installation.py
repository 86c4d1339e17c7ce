"""What `setup` adds to the machine and the shells, and what `uninstall` takes away."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from omabox.errors import OmaboxError, UsageError
from omabox.host import launcher
from omabox.system import folders

COMPLETIONS = {
    "bash": "bash-completion/completions/omabox",
    "fish": "fish/vendor_completions.d/omabox.fish",
    "zsh": "zsh/site-functions/_omabox",
}


def complete_system(*, unasked: bool, needs_namespaces: bool, hyprland_suite: str | None = None) -> None:
    """Install the system's packages, and a private Hyprland if the host has none that will do or a suite is named."""
    if hyprland_suite is not None and not re.fullmatch("[a-z]+(-backports)?", hyprland_suite):
        raise UsageError(f"{hyprland_suite!r} is not a Debian suite", hint="write forky, sid or trixie-backports")
    launcher.improve_script()
    env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path))}
    command = ["bash", str(folders.shipped("installer") / "system.sh"), sys.executable, str(folders.data())]
    if unasked:
        command.append("--yes")
    if needs_namespaces:
        command.append("--check-namespaces")
    if hyprland_suite:
        command += ["--hyprland", hyprland_suite]
    if subprocess.run(command, stdout=sys.stderr, env=env, check=False).returncode:
        raise OmaboxError("the system is not ready for boxes", hint="see above, and run `omabox setup` again")


def completion_script(shell: str) -> str:
    from typer._completion_shared import get_completion_script

    return get_completion_script(prog_name="omabox", complete_var="_OMABOX_COMPLETE", shell=shell) + "\n"


def set_completions(*, wanted: bool) -> list[Path]:
    """Add or remove completion for the shells that are installed. Return the files that changed."""
    changed = []
    for shell, place in COMPLETIONS.items():
        path, script = folders.data().parent / place, completion_script(shell).encode()
        if wanted and shutil.which(shell) and not (path.exists() and path.read_bytes() == script):
            folders.replace_file(path, script, 0o644)
            changed.append(path)
        elif not wanted and path.exists():
            path.unlink()
            changed.append(path)
    return changed


def removable(*, purge: bool) -> list[Path]:
    """Return omabox's own files and folders. Without `purge`, that is only what can be made again."""
    data = folders.data()
    found = (shutil.which("omabox"), Path.home() / ".local/bin/omabox", "/usr/local/bin/omabox")
    links = {
        Path(each) for each in found if each and os.path.islink(each) and Path(each).resolve().is_relative_to(data)
    }
    replaceable = [data / name for name in ("hyprland", "retired", "images", "venv")]
    own = [data, folders.state(), folders.config()] if purge else replaceable
    return [place for place in (*sorted(links), folders.cache(), *own) if os.path.lexists(place)]


def remove(places: list[Path]) -> list[Path]:
    """Remove files and folders, and return those that could not be removed."""
    for place in places:
        with contextlib.suppress(OSError):
            if place.is_symlink():
                place.unlink()
            else:
                folders.remove_tree(place)
    return list(filter(os.path.lexists, places))
