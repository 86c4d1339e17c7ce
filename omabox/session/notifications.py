"""A record of notifications, from watching the bus. The desktop's own daemon still shows them."""

import asyncio

from dbus_next.constants import MessageType
from dbus_next.message import Message

from omabox.actions.services import Notification
from omabox.actions.values import utc_text
from omabox.session.bus import Bus

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
RULES = [f"interface='{NAME}'", f"type='method_return',sender='{NAME}'"]
KEPT = 500
LONGEST_TEXT = 16384


class NotificationRecord:
    def __init__(self) -> None:
        self.all: list[Notification] = []
        # Sent, and not yet given an id. By the caller and its call's number.
        self._pending: dict[tuple[str, int], Notification] = {}
        self._changed = asyncio.Event()

    async def watch(self) -> None:
        self._monitor = await Bus.connect()
        await self._monitor.become_monitor(RULES, self._see)

    async def changed(self) -> None:
        await self._changed.wait()

    def _see(self, message: Message) -> None:
        if message.member == "Notify" and message.signature == "susssasa{sv}i":
            self._pending[message.sender, message.serial] = _parse(message)
            for unanswered in list(self._pending)[:-KEPT]:
                del self._pending[unanswered]
        elif message.message_type is MessageType.METHOD_RETURN and message.signature == "u":
            if shown := self._pending.pop((message.destination, message.reply_serial), None):
                shown.id = message.body[0]
                # One with the same id is replaced on the screen.
                self._close(shown.id)
                self.all = [*self.all[1 - KEPT :], shown]
        elif message.member == "NotificationClosed" and message.body:
            self._close(message.body[0])
        self._changed.set()
        self._changed = asyncio.Event()

    def _close(self, number: int) -> None:
        for notification in self.all:
            notification.open &= notification.id != number


def _parse(call: Message) -> Notification:
    app, _, _, summary, body, actions, hints, _ = call.body
    level = hints["urgency"].value if "urgency" in hints else 1
    return Notification(
        0,
        app[:LONGEST_TEXT],
        summary[:LONGEST_TEXT],
        body[:LONGEST_TEXT],
        "low" if level == 0 else "critical" if level == 2 else "normal",
        dict(zip(actions[::2], actions[1::2], strict=False)),
        utc_text(),
    )
