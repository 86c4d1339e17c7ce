"""Where omabox keeps things on the host, by the XDG rules, and how it writes there."""

import os
import stat
from pathlib import Path

from omabox.errors import OmaboxError


def xdg_home(variable: str, default: str) -> Path:
    value = os.environ.get(variable, "")
    return Path(value) if os.path.isabs(value) else Path.home() / default


def config() -> Path:
    return xdg_home("XDG_CONFIG_HOME", ".config") / "omabox"


def data() -> Path:
    return xdg_home("XDG_DATA_HOME", ".local/share") / "omabox"


def state() -> Path:
    return xdg_home("XDG_STATE_HOME", ".local/state") / "omabox"


def cache() -> Path:
    return xdg_home("XDG_CACHE_HOME", ".cache") / "omabox"


def shipped(name: str) -> Path:
    """A folder that is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name


def runtime() -> Path:
    """Holds the running boxes. It is made if missing, and refused if anyone else could write in it."""
    user = os.getuid()
    # A shell that lost the variable should still find the user's boxes.
    bases = (os.environ.get("XDG_RUNTIME_DIR", ""), f"/run/user/{user}")
    base = next((base for base in bases if os.path.isabs(base) and os.access(base, os.W_OK)), None)
    folder = Path(base, "omabox") if base else Path(f"/tmp/omabox-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != user or found.st_mode & 0o077:
        raise OmaboxError(f"{folder} is not a folder of yours alone", hint="remove it, or set XDG_RUNTIME_DIR")
    return folder


def replace_file(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Write a whole file or none of it. Links to it stay, and an existing file keeps its mode."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    fresh = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(fresh, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if target.exists():
                os.fchmod(file.fileno(), stat.S_IMODE(target.stat().st_mode))
            file.write(content)
        fresh.replace(target)
    except OSError as error:
        fresh.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_private(path: Path, content: bytes) -> None:
    """Write a file that only its owner may read, even if it existed and others could."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)
        file.write(content)


def remove_tree(folder: Path) -> None:
    """Remove what a box wrote, which may be unreadable or very deep. No link is followed."""
    import shutil
    import subprocess

    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        if not os.path.lexists(folder):
            return
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)
