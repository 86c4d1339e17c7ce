"""The user's own Hyprland. Only what a command must have from it comes through here."""

import json
import os
import socket
from pathlib import Path
from typing import Any

from omabox import folders
from omabox.box.real_desktop import real_value
from omabox.errors import OmaboxError

DEADLINE = 5.0


def _sockets() -> list[Path]:
    """The named instance first, then the others from the newest: an agent's shell may have lost the name."""
    named = real_value("HYPRLAND_INSTANCE_SIGNATURE")
    found = Path(os.environ.get("XDG_RUNTIME_DIR") or folders.runtime().parent, "hypr").glob("*/.socket.sock")
    return sorted(found, key=lambda path: (path.parent.name != named, -path.stat().st_mtime))


def connect(name: str) -> socket.socket:
    """To `.socket.sock` for a request, or `.socket2.sock` for events."""
    for path in _sockets():
        folder, connection = os.open(path.parent, os.O_PATH), socket.socket(socket.AF_UNIX)
        try:
            connection.settimeout(DEADLINE)
            connection.connect(f"/proc/self/fd/{folder}/{name}")
            return connection
        except OSError:
            connection.close()
        finally:
            os.close(folder)
    raise OmaboxError("no Hyprland of yours answers", hint="run this in a Hyprland session")


def request(message: str) -> str:
    with connect(".socket.sock") as connection:
        try:
            connection.sendall(message.encode())
            connection.shutdown(socket.SHUT_WR)
            return b"".join(iter(lambda: connection.recv(65536), b"")).decode(errors="replace")
        except OSError:
            raise OmaboxError("your Hyprland does not answer", hint="try again") from None


def query(command: str) -> Any:
    return json.loads(request(f"j/{command}"), strict=False)


def focused_screen() -> tuple[str, float]:
    """Its upright size and its scale."""
    try:
        monitor = max(query("monitors"), key=lambda monitor: monitor["focused"])
    except (OmaboxError, ValueError):
        raise OmaboxError("--size host found no screen of a running Hyprland", hint="give a size as WxH") from None
    sides = (monitor["width"], monitor["height"])[:: -1 if monitor["transform"] % 2 else 1]
    return "{}x{}".format(*sides), monitor["scale"]
