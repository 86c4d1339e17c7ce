"""Finding an installed Chromium or Chrome that a box can run."""

import os
import shutil
from pathlib import Path

from omabox.errors import OmaboxError

PROGRAMS = ("chromium", "chromium-browser", "google-chrome-stable", "google-chrome")
# With this flag, Chromium keeps its pages off the accessibility bus.
NO_ACCESSIBILITY_FLAG = "--disable-renderer-accessibility"


def is_snap(program: str) -> bool:
    """Return whether a program is a snap, or a script that starts one, as Ubuntu's chromium-browser is."""
    target = Path(os.path.realpath(program))
    if target.name == "snap" or target.is_relative_to("/snap"):
        return True
    with target.open("rb") as file:
        start = file.read(8192)
    return start.startswith(b"#!") and b"/snap/bin/" in start


def find_browser(path: str) -> str:
    """Return the first usable browser in the folders of `path`, which is written as PATH is."""
    found = [shutil.which(name, path=folder) for name in PROGRAMS for folder in path.split(":") if folder]
    installed = [program for program in found if program]
    for program in installed:
        if not is_snap(program):
            return program
    if installed:
        raise OmaboxError(
            f"{installed[0]} is a snap, which cannot run in a box",
            hint="install Google Chrome's own package, or a Chromium that is not a snap",
        )
    raise OmaboxError("Chromium is not installed", hint="install the package chromium, or on Ubuntu Google Chrome")
