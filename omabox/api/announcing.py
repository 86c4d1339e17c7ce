"""Telling a person that an agent waits for them. The request's own process, the announcer, does the work.

That process outlives the command that asks, and it alone knows the link. The caller learns only if anyone was told.
"""

import contextlib
import fcntl
import os
import socket
from pathlib import Path

import msgspec
from msgspec import Struct

from omabox.box import guard_limits, registry
from omabox.box.options import notify_settings, settings
from omabox.box.registry import Record
from omabox.errors import OmaboxError, explained
from omabox.host import detach
from omabox.host.display import desktop_values
from omabox.system import folders
from omabox.system.deadlines import stretched
from omabox.system.descriptors import opened_folder, socket_address

# In a box's folder. Its announcer listens here for a repeated request, and callers take turns by the lock.
SOCKET, LOCK = "announcer", "announcer.lock"
DESKTOP_VARIABLES = ("WAYLAND_DISPLAY", "DISPLAY", "HYPRLAND_INSTANCE_SIGNATURE")
DEADLINE = notify_settings.LONGEST_TIMEOUT + stretched(30.0)
NO_DESKTOP = "no desktop notification could be shown"
NO_COMMAND = "notify_command is not set"


class Announcement(Struct, kw_only=True):
    # One of these names what waits: a box, or the id of a held command.
    box: str = ""
    held: str = ""
    # The address of the user's session bus, and the variables that name their display.
    bus: str | None
    desktop: dict[str, str]
    # The agent can write here, so no program is looked for in them.
    agent_folders: list[str]


class Delivery(Struct):
    """What came of an announcement. An agent may read all of it."""

    reached_someone: bool
    problems: list[str] = []

    def __str__(self) -> str:
        problems = ", and ".join(self.problems)
        return problems if self.reached_someone else f"nobody could be notified ({problems})"


def _session_bus() -> str | None:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    usual = folders.runtime().with_name("bus")
    return f"unix:path={usual}" if usual.is_socket() and usual.stat().st_uid == os.getuid() else None


def _announcement(*, box: str = "", held: str = "", workspace: Path | None = None) -> Announcement | None:
    """Return what to send to an announcer, or None if it would have no way to reach anyone."""
    bus = _session_bus()
    if not bus and not settings.notifying().notify_command:
        return None
    limits = guard_limits.current()
    agent_folders = [str(folder) for folder in (limits.workspace or workspace, *limits.writable) if folder]
    return Announcement(
        box=box, held=held, bus=bus, desktop=desktop_values(DESKTOP_VARIABLES), agent_folders=agent_folders
    )


def _send(connection: socket.socket, announcement: Announcement) -> None:
    connection.settimeout(DEADLINE)
    connection.sendall(msgspec.json.encode(announcement) + b"\n")


def _start_announcer(announcement: Announcement) -> socket.socket:
    connection = detach.start("omabox.announcer.main", ["omabox-announcer", announcement.box or announcement.held])
    _send(connection, announcement)
    return connection


def _receive(connection: socket.socket) -> Delivery | None:
    with contextlib.suppress(OSError, msgspec.DecodeError), connection.makefile("rb") as reader:
        return msgspec.json.decode(reader.readline(), type=Delivery)
    return None


def delivery_from(connection: socket.socket) -> Delivery:
    return _receive(connection) or Delivery(False, ["omabox's announcer ended with no answer"])


def _failed(error: Exception) -> Delivery:
    return Delivery(False, [NO_DESKTOP, explained(error).problem])


def _repeat(folder: int, announcement: Announcement) -> Delivery | None:
    """Have a box's announcer replace its notification. Return None if the box has none, or that was just ending."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(socket_address(folder, SOCKET))
        _send(connection, announcement)
        return _receive(connection)
    return None


def announce_handover(record: Record) -> Delivery:
    """Tell the user of the box's standing request, and return what came of that."""
    place = registry.boxes_folder() / record.info.name
    try:
        announcement = _announcement(box=record.info.name)
        if not announcement:
            return Delivery(False, [NO_DESKTOP, NO_COMMAND])
        with opened_folder(place) as folder, (place / LOCK).open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if delivery := _repeat(folder, announcement):
                return delivery
            with _start_announcer(announcement) as connection:
                return delivery_from(connection)
    except (OmaboxError, OSError, UnicodeError) as error:
        return _failed(error)


def announce_held(identity: str) -> socket.socket | Delivery:
    """Begin to tell the user of a held command. Return a connection for `delivery_from`, or else why that failed."""
    try:
        announcement = _announcement(held=identity, workspace=guard_limits.workspace_here())
        return _start_announcer(announcement) if announcement else Delivery(False, [NO_DESKTOP, NO_COMMAND])
    except (OmaboxError, OSError, UnicodeError) as error:
        return _failed(error)
