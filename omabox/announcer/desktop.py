"""One notification on the user's desktop, which can be clicked, replaced and withdrawn."""

import asyncio
import contextlib
import html
import json
import shlex
import subprocess
from collections.abc import Callable
from typing import Any

from dbus_fast import Message, MessageType, Variant
from dbus_fast.aio import MessageBus
from dbus_fast.auth import UID_NOT_SPECIFIED, AuthExternal
from dbus_fast.errors import DBusFastError

from omabox.announcer.subjects import Wording
from omabox.api.announcing import NO_DESKTOP
from omabox.errors import OmaboxError
from omabox.system.deadlines import stretched

BUS = "org.freedesktop.DBus"
NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
# The interface of the signal that a click in Omarchy's shell sends to us.
CLICKS = "org.omabox.Notification"
LOW, CRITICAL = 0, 2
UNTIL_CLOSED = 0
DEADLINE = stretched(10.0)
BUS_FAILURES = (OSError, EOFError, DBusFastError)


async def _ask_omarchy(*words: str) -> str:
    """Call the notification service of Omarchy's shell, and return its answer, which is empty if there is none."""
    command = ["omarchy-shell", "notifications", *words]
    try:
        done = await asyncio.to_thread(
            subprocess.run, command, stdin=subprocess.DEVNULL, capture_output=True, timeout=DEADLINE
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()


class DesktopNotification:
    def __init__(self, on_click: Callable[[], object]) -> None:
        self._on_click = on_click
        self._bus: MessageBus | None = None
        self._one_change = asyncio.Lock()
        # The daemon's unique name. A daemon that starts later gives the same ids to other notifications.
        self._daemon = ""
        self._is_quickshell = False
        # 0 while nothing is on show.
        self._id = 0
        self._title = ""

    async def show(self, bus_address: str | None, wording: Wording) -> None:
        """Show the notification in place of any earlier one, or raise if the user cannot see it."""
        if not bus_address:
            raise OmaboxError(NO_DESKTOP, hint="")
        async with self._one_change:
            try:
                async with asyncio.timeout(DEADLINE):
                    await self._connect(bus_address)
                    await self._show(wording)
            except BUS_FAILURES:
                raise OmaboxError(NO_DESKTOP, hint="") from None
        if self._is_quickshell and await _ask_omarchy("isDnd") == "on":
            raise OmaboxError("the desktop is set to Do Not Disturb", hint="")

    async def withdraw(self) -> None:
        async with self._one_change:
            if self._id:
                with contextlib.suppress(*BUS_FAILURES):
                    await self._withdraw()

    async def _connect(self, address: str) -> None:
        if not self._bus or not self._bus.connected:
            self._bus = await MessageBus(address, auth=AuthExternal(UID_NOT_SPECIFIED)).connect()
            self._bus.add_message_handler(self._on_message)
            rule = f"type='signal',interface='{NAME}'"
            await self._bus.call(Message(BUS, "/org/freedesktop/DBus", BUS, "AddMatch", signature="s", body=[rule]))

    async def _call(self, destination: str, member: str, signature: str = "", *arguments: Any) -> Message:
        assert self._bus
        call = Message(destination, PATH, NAME, member, signature=signature, body=list(arguments))
        async with asyncio.timeout(DEADLINE):
            reply = await self._bus.call(call)
        if not reply or reply.message_type is MessageType.ERROR:
            raise ConnectionError(f"the notification daemon refused {member}")
        return reply

    async def _show(self, wording: Wording) -> None:
        server = await self._call(NAME, "GetServerInformation")
        if self._id and server.sender != self._daemon:
            with contextlib.suppress(*BUS_FAILURES):
                await self._withdraw()
        self._daemon, self._is_quickshell = server.sender, server.body[0] == "quickshell"
        capabilities = (await self._call(self._daemon, "GetCapabilities")).body[0]
        how = wording.click_does if "actions" in capabilities else f"run `{wording.command}`"
        body = html.escape(wording.reason, quote=False) if "body-markup" in capabilities else wording.reason
        hints = {"urgency": Variant("y", CRITICAL), **self._omarchy_hints()}
        self._title = wording.title
        await self._notify(f"{wording.title}: {how}", body, ["default", wording.button], hints, UNTIL_CLOSED)

    def _omarchy_hints(self) -> dict[str, Variant]:
        """Return the hints for a click in Omarchy's shell. Unlike an action, they still work after it restarts.

        The shell saves them in a file that anyone can read, so the command only signals this process.
        """
        assert self._bus
        command = ["dbus-send", "--session", f"--dest={self._bus.unique_name}", PATH, f"{CLICKS}.Clicked"]
        return {
            "omarchy-exec": Variant("s", shlex.join(command)),
            "omarchy-exec-argv": Variant("s", json.dumps(command)),
        }

    async def _notify(
        self, summary: str, body: str, actions: list[str], hints: dict[str, Variant], milliseconds: int
    ) -> None:
        arguments = ("omabox", self._id, "", summary, body, actions, hints, milliseconds)
        self._id = (await self._call(self._daemon, "Notify", "susssasa{sv}i", *arguments)).body[0]

    async def _withdraw(self) -> None:
        try:
            # Omarchy's shell keeps a critical toast on show after CloseNotification.
            if self._is_quickshell and await _ask_omarchy("dismiss", self._title) != "ok" and self._id:
                # The shell's own command is out of reach. A toast of low urgency goes by itself in five seconds.
                await self._notify("The agent no longer waits", "", [], {"urgency": Variant("y", LOW)}, 1)
            if self._id:
                await self._call(self._daemon, "CloseNotification", "u", self._id)
        finally:
            self._id = 0

    def _on_message(self, message: Message) -> None:
        if message.message_type is not MessageType.SIGNAL:
            return
        is_about_ours = message.sender == self._daemon and message.body[:1] == [self._id]
        if message.interface == CLICKS or (is_about_ours and message.member == "ActionInvoked"):
            self._on_click()
        elif is_about_ours and message.member == "NotificationClosed":
            self._id = 0
