"""The pages of the `miniwob` package, which `tests/prepare` installs."""

import os
from pathlib import Path

from omabox import Box

VARIABLE = "OMABOX_TEST_MINIWOB"
FOLDERS = ("core", "common", "miniwob")


def html_folder() -> Path:
    """Return the folder that holds the pages and their scripts."""
    installed = os.environ.get(VARIABLE)
    if not installed or not Path(installed).is_dir():
        raise FileNotFoundError("MiniWoB++ is not installed; run tests/prepare, then `source tests/environment.sh`")
    return Path(installed, "miniwob/html")


def task_names() -> list[str]:
    """Return the name of every task that the package has a page for."""
    return sorted(page.stem for page in (html_folder() / "miniwob").glob("*.html"))


def copy_into(box: Box) -> str:
    """Copy the pages into the box, and return the URL of the folder of tasks."""
    copies = {folder: box.put(html_folder() / folder, "miniwob/").path for folder in FOLDERS}
    return f"file://{copies['miniwob']}"
