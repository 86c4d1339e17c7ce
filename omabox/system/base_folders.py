"""The folders that a routine command needs, as plain strings, since pathlib is slow to import. See `folders`."""

import os
import stat

from omabox.errors import OmaboxError


def xdg_home(variable: str, default: str) -> str:
    value = os.environ.get(variable, "")
    return os.path.normpath(value if os.path.isabs(value) else os.path.expanduser(f"~/{default}"))


def config() -> str:
    return os.path.join(xdg_home("XDG_CONFIG_HOME", ".config"), "omabox")


def config_file() -> str:
    return os.path.join(config(), "config.toml")


def state() -> str:
    return os.path.join(xdg_home("XDG_STATE_HOME", ".local/state"), "omabox")


def runtime() -> str:
    """Return the folder of the running boxes. It is made if missing, and refused if anyone else could write in it."""
    user = os.getuid()
    # A shell that lost the variable should still find the user's boxes.
    bases = (os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{user}")
    base = next((base for base in bases if os.path.isabs(base) and os.access(base, os.W_OK)), None)
    folder = os.path.join(base, "omabox") if base else f"/tmp/omabox-{user}"
    os.makedirs(folder, mode=0o700, exist_ok=True)
    found = os.lstat(folder)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != user or found.st_mode & 0o077:
        raise OmaboxError(f"{folder} is not a folder of yours alone", hint="remove it, or set XDG_RUNTIME_DIR")
    return folder
