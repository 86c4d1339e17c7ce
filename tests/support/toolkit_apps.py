"""An app with one button in each toolkit, and a second opinion on what it shows to the accessibility bus."""

import json
import re
from pathlib import Path

from harness import CHROMIUM, eventually

from omabox import Box
from omabox.session.toolkits import toolkit_of

SYSTEM_PYTHON = "/usr/bin/python3"
TITLE = "title:^one button"


def command_for(host, kind):
    """Copy the app into the box, and return the command that starts it."""
    if kind == "swing":
        return ["java", host.put("OneButton.java")]
    if kind == "qt quick":
        return ["/usr/lib/qt6/bin/qml", host.put("one_button.qml")]
    if kind == "chromium":
        return [*CHROMIUM, f"--app=file://{host.put('one_button.html')}"]
    # GTK 4 draws with OpenGL by default, which is slow with no GPU.
    return ["env", "GSK_RENDERER=cairo", SYSTEM_PYTHON, host.put("one_button.py"), kind]


def accessible_names(host, pid):
    """Return the names in a process's tree, as pyatspi reads them, or none if the tree changed under it."""
    done = Box.get().run([SYSTEM_PYTHON, host.put("accessible_names.py"), str(pid)])
    assert "ModuleNotFoundError" not in done.stderr, done.stderr
    return json.loads(done.stdout or "[]")


def await_name(host, window, name):
    eventually(lambda: name in accessible_names(host, window["pid"]))


def toolkit_in_box(host, pid):
    """Return `toolkit_of` for the process that has this id in the box."""
    for outer_pid in host.processes():
        status = Path(f"/proc/{outer_pid}/status")
        if status.exists() and re.search(rf"^NSpid:\t\d+(\t\d+)*\t{pid}$", status.read_text(), re.MULTILINE):
            return toolkit_of(outer_pid)
    raise AssertionError(f"the box has no process {pid}")
