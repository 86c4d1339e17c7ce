"""The host's half of moving a browser's logins: the storage-state file."""

from pathlib import Path

from omabox.actions import storage_state
from omabox.actions.browser_tools import BrowserLoadState, BrowserSaveState, MovedState
from omabox.api.core import BoxCore
from omabox.box import guard_limits
from omabox.errors import UsageError
from omabox.system import folders
from omabox.text.text_files import read_text_file


def save(box: BoxCore, file: Path, timeout: float | str) -> MovedState:
    guard_limits.writable(file)
    if file.exists() and not file.is_file():
        raise UsageError(f"{file} is not a regular file", hint="name a file, such as login.json")
    saved = box.call(BrowserSaveState(timeout))  # type: ignore[arg-type]
    folders.replace_file(file, saved.state.encode(), keeps_mode=False)
    return _with_notes(box, saved.without_values())


def load(box: BoxCore, file: Path, timeout: float | str) -> MovedState:
    text = read_text_file(guard_limits.readable(file))
    # The keeper checks it too, but cannot name the file.
    storage_state.parse(text, str(file))
    return _with_notes(box, box.call(BrowserLoadState(text, timeout=timeout)))  # type: ignore[arg-type]


def _with_notes(box: BoxCore, moved: MovedState) -> MovedState:
    for what in moved.left_out:
        box.notify(f"left out: {what}")
    return moved
