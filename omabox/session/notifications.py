"""A record of notifications, from watching the bus. The desktop's own daemon still shows them."""

import asyncio
from typing import Literal

from dbus_next.constants import MessageType
from dbus_next.message import Message

from omabox.actions.services import Notification
from omabox.actions.values import utc_text
from omabox.session.bus import Bus

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
RULES = [f"interface='{NAME}'", f"type='method_return',sender='{NAME}'"]
MAX_KEPT = 500
MAX_TEXT_LENGTH = 16384


class NotificationRecord:
    def __init__(self) -> None:
        self.all: list[Notification] = []
        # Notifications that the daemon has not yet given an id, by sender and message serial.
        self._pending: dict[tuple[str, int], Notification] = {}
        self._changed = asyncio.Event()

    async def watch(self) -> None:
        self._monitor = await Bus.connect()
        await self._monitor.become_monitor(RULES, self._on_message)

    async def changed(self) -> None:
        await self._changed.wait()

    def _on_message(self, message: Message) -> None:
        if message.member == "Notify" and message.signature == "susssasa{sv}i":
            self._pending[message.sender, message.serial] = _parse(message)
            for unanswered in list(self._pending)[:-MAX_KEPT]:
                del self._pending[unanswered]
        elif message.message_type is MessageType.METHOD_RETURN and message.signature == "u":
            if shown := self._pending.pop((message.destination, message.reply_serial), None):
                shown.id = message.body[0]
                # A notification replaces an earlier one with the same id.
                self._close(shown.id)
                self.all = [*self.all[1 - MAX_KEPT :], shown]
        elif message.member == "NotificationClosed" and message.body:
            self._close(message.body[0])
        self._changed.set()
        self._changed = asyncio.Event()

    def _close(self, number: int) -> None:
        for notification in self.all:
            if notification.id == number:
                notification.open = False


def _parse(call: Message) -> Notification:
    app, _, _, summary, body, actions, hints, _ = call.body
    level = hints["urgency"].value if "urgency" in hints else 1
    urgency: Literal["low", "normal", "critical"] = "normal"
    if level == 0:
        urgency = "low"
    elif level == 2:
        urgency = "critical"
    return Notification(
        0,
        app[:MAX_TEXT_LENGTH],
        summary[:MAX_TEXT_LENGTH],
        body[:MAX_TEXT_LENGTH],
        urgency,
        dict(zip(actions[::2], actions[1::2], strict=False)),
        utc_text(),
    )
