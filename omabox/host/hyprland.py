"""The user's own Hyprland. Only what a command must have from it comes through here."""

import os
import socket
from pathlib import Path
from typing import TypeVar

from omabox.errors import OmaboxError
from omabox.host.display import real_value
from omabox.system import folders
from omabox.system.deadlines import naming_the_factor, stretched
from omabox.system.descriptors import socket_address
from omabox.system.hyprland_replies import MONITORS, Query

T = TypeVar("T")

DEADLINE = stretched(5.0)


class NoHyprland(OmaboxError):
    """The user's compositor is another one, or is out of reach."""


def _sockets() -> list[Path]:
    """Return each Hyprland's socket: the named instance first, then the newest. An agent's shell may lack the name."""
    named = real_value("HYPRLAND_INSTANCE_SIGNATURE")
    found = Path(os.environ.get("XDG_RUNTIME_DIR") or folders.runtime().parent, "hypr").glob("*/.socket.sock")
    return sorted(found, key=lambda path: (path.parent.name != named, -path.stat().st_mtime))


def connect(name: str) -> socket.socket:
    """Connect to one of Hyprland's sockets: `.socket.sock` for a request, or `.socket2.sock` for events."""
    for path in _sockets():
        folder, connection = os.open(path.parent, os.O_PATH), socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(DEADLINE)
            connection.connect(socket_address(folder, name))
            return connection
        except OSError:
            connection.close()
        finally:
            os.close(folder)
    raise NoHyprland("no Hyprland of yours answers", hint="run this in a Hyprland session")


def request(message: str) -> str:
    with connect(".socket.sock") as connection:
        try:
            connection.sendall(message.encode())
            connection.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: connection.recv(65536), b"")).decode(errors="replace")
        except OSError:
            raise OmaboxError("your Hyprland does not answer", hint=naming_the_factor()) from None


def query(question: Query[T]) -> T:
    return question.decode(request(f"j/{question.command}"))


def focused_screen() -> tuple[str, float]:
    """Return the upright size and the scale of the user's focused screen."""
    try:
        monitors = query(MONITORS)
    except OmaboxError as error:
        raise OmaboxError(f"--size host found no screen: {error.problem}", hint="give a size as WxH") from None
    if not monitors:
        raise OmaboxError("--size host found no screen: your Hyprland has none", hint="give a size as WxH")
    monitor = max(monitors, key=lambda monitor: monitor.focused)
    return "{}x{}".format(*monitor.upright_size), monitor.scale
