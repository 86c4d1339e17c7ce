"""Why a box went down by itself, kept by its name for the next command that looks for it."""

from pathlib import Path

from omabox.system import folders


def _path(name: str) -> Path:
    return folders.runtime() / "ended" / name


def write(name: str, reason: str) -> None:
    folders.replace_file(_path(name), reason.encode())


def read(name: str) -> str | None:
    try:
        return _path(name).read_text()
    except FileNotFoundError:
        return None


def forget(name: str) -> None:
    _path(name).unlink(missing_ok=True)
