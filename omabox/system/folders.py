"""Where omabox keeps things on the host, by the XDG rules, and how it writes there."""

import os
import stat
from pathlib import Path

from omabox.system import base_folders


def xdg_home(variable: str, default: str) -> Path:
    return Path(base_folders.xdg_home(variable, default))


def config() -> Path:
    return Path(base_folders.config())


def data() -> Path:
    return xdg_home("XDG_DATA_HOME", ".local/share") / "omabox"


def state() -> Path:
    return Path(base_folders.state())


def cache() -> Path:
    return xdg_home("XDG_CACHE_HOME", ".cache") / "omabox"


def shipped(name: str) -> Path:
    """Return a folder that is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name


def runtime() -> Path:
    return Path(base_folders.runtime())


def replace_file(path: Path, content: bytes, mode: int = 0o600, *, keeps_mode: bool = True) -> None:
    """Write a whole file or none of it. Links to it stay, and with `keeps_mode` so does an existing file's mode."""
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    fresh = target.with_name(f".{target.name}.{os.urandom(4).hex()}")
    try:
        with open(os.open(fresh, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if keeps_mode and target.exists():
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
