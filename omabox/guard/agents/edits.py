"""Changing an agent's settings file so that the change can be undone.

A file that nobody has touched since is restored exactly. From any other, only our keys are removed.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from omabox.errors import OmaboxError
from omabox.system import folders
from omabox.text.text_files import decode_text

BOM = "\ufeff"
FIX_FILE_HINT = "fix that in the file, which was not changed, and run the command again"


@dataclass
class Guards:
    display: bool = False
    approval: bool = False
    sandbox: bool = False


@dataclass
class Receipt:
    """The record of our last change to a file."""

    # None if there was no file.
    original: str | None
    written: str
    made_folder: bool = False


def _receipt_path(path: Path) -> Path:
    return folders.state() / "guard" / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:16]}.json"


def read(path: Path) -> str | None:
    """Return a file's text with its line endings and any byte order mark intact, or None if it is missing."""
    try:
        raw = path.read_bytes()
    except FileNotFoundError:
        return None
    try:
        return raw.decode()
    except UnicodeDecodeError:
        # This raises for anything but UTF-16.
        decode_text(raw, path)
        raise OmaboxError(f"{path} is in UTF-16", hint="save it as UTF-8") from None


def in_style_of(original: str, text: str) -> str:
    """Return the text with Windows line endings and a byte order mark, if the original has them."""
    if "\r\n" in original:
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    return BOM + text if original.startswith(BOM) else text


@dataclass
class Change:
    path: Path
    before: str | None
    receipt: Receipt | None
    after: str | None
    removes_folder: bool

    def apply(self) -> bool:
        if self.receipt:
            folders.replace_file(_receipt_path(self.path), json.dumps(asdict(self.receipt)).encode())
        if self.after is None:
            Path(os.path.realpath(self.path)).unlink(missing_ok=True)
        elif self.after != self.before:
            folders.replace_file(self.path, self.after.encode())
        if not self.receipt:
            _receipt_path(self.path).unlink(missing_ok=True)
            if self.removes_folder:
                with contextlib.suppress(OSError):
                    self.path.parent.rmdir()
        return self.after != self.before


def plan(path: Path, strip: Callable[[str, str], str], add: Callable[[str], str] | None) -> Change:
    """Work out a change without writing it, so that every file is checked before any is changed.

    `strip(text, original)` removes our entries. `add(text)` then adds the new ones, unless it is None.
    """
    before = read(path)
    try:
        last = Receipt(**json.loads(_receipt_path(path).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        last = None
    original = last.original if last else None
    without_ours = before
    if last and last.written == before:
        without_ours = original
    elif before:
        without_ours = strip(before, original or "")
    made_folder = last.made_folder if last else not path.parent.exists()
    if add is None:
        return Change(path, before, None, without_ours, made_folder)
    after = add(without_ours or "")
    return Change(path, before, Receipt(without_ours, after, made_folder), after, False)
