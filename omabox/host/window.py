"""Starting the helper processes that run on the user's own desktop: a box's window, and the clipboard copy."""

import os
import re
import socket

from msgspec import Struct

from omabox.errors import OmaboxError, UsageError
from omabox.host import detach
from omabox.host.display import real_value
from omabox.system import folders
from omabox.system.deadlines import stretched

DEADLINE = stretched(60.0)
SIGNATURE = "HYPRLAND_INSTANCE_SIGNATURE"


class WindowRequest(Struct):
    box: str
    # The compositor's socket.
    display: str
    screen: int = 0
    # Without one, the window opens where any other would.
    workspace: str | None = None
    focus: bool = False
    from_box: bool = False


def host_display() -> str:
    """Return the path of the user's compositor's socket, or raise if it does not answer. wayland-0 is never assumed."""
    name = real_value("WAYLAND_DISPLAY")
    path = os.path.join(os.environ.get("XDG_RUNTIME_DIR") or folders.runtime().parent, name)
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(path)
    except OSError:
        problem = f"no compositor answers at {path}" if name else "WAYLAND_DISPLAY is not set"
        raise OmaboxError(problem, hint="run this on your Wayland desktop") from None
    return path


def checked_workspace(workspace: str) -> str:
    if not re.fullmatch(r"[1-9][0-9]{0,3}|(name:|special:)[\w-]+|special", workspace, re.ASCII):
        raise UsageError(f"{workspace!r} is not a workspace", hint="write a number, name:NAME or special:NAME")
    return workspace


def run_helper(module: str, request: WindowRequest) -> detach.Outcome:
    # The window needs Hyprland's signature to place itself, and once detached cannot read it from an ancestor.
    signature = {SIGNATURE: real_value(SIGNATURE)}
    with detach.start(f"omabox.peek.{module}", [f"omabox-{module}", request.box], signature) as connection:
        outcome = detach.exchange(connection, request, DEADLINE)
    if outcome is None:
        raise OmaboxError(f"omabox's {module} ended as it started", hint="see `omabox log box`")
    if outcome.failure:
        raise outcome.failure.error()
    return outcome
