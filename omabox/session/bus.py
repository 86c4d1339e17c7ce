"""The server's connection to the box's session bus."""

import asyncio
from typing import Any

from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import MessageType
from dbus_next.message import Message

from omabox import inside
from omabox.errors import OmaboxError

DAEMON = "org.freedesktop.DBus"
PROPERTIES = "org.freedesktop.DBus.Properties"
# dbus-next fails with many more calls in flight.
MOST_CALLS = 16


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._slots = asyncio.Semaphore(MOST_CALLS)

    @classmethod
    async def connect(cls) -> "Bus":
        return cls(await MessageBus(bus_address=inside.BUS_ADDRESS).connect())

    async def call(self, name: str, path: str, method: str, signature: str = "", *body: object) -> list[Any]:
        """`method` has its interface in front, as in `org.freedesktop.DBus.Peer.Ping`."""
        interface, _, member = method.rpartition(".")
        message = Message(name, path, interface, member, signature=signature, body=list(body))
        async with self._slots:
            reply = await self._connection.call(message)
        assert reply is not None
        if reply.message_type is MessageType.ERROR:
            cause = reply.body[0] if reply.body else reply.error_name
            raise OmaboxError(f"{name} refused {member}: {cause}", hint="see `omabox log dbus`")
        return reply.body

    async def ask_daemon(self, member: str, signature: str, *body: object) -> list[Any]:
        return await self.call(DAEMON, "/org/freedesktop/DBus", f"{DAEMON}.{member}", signature, *body)

    async def property(self, name: str, path: str, qualified: str) -> Any:
        interface, _, member = qualified.rpartition(".")
        return (await self.call(name, path, f"{PROPERTIES}.Get", "ss", interface, member))[0].value

    async def owned(self, name: str) -> None:
        """Return once some program owns `name`."""
        appeared = asyncio.Event()

        def notice(message: Message) -> None:
            if message.member == "NameOwnerChanged" and message.body[0] == name and message.body[2]:
                appeared.set()

        rule = f"type='signal',sender='{DAEMON}',member='NameOwnerChanged',arg0='{name}'"
        self._connection.add_message_handler(notice)
        try:
            await self.ask_daemon("AddMatch", "s", rule)
            if not (await self.ask_daemon("NameHasOwner", "s", name))[0]:
                await appeared.wait()
            await self.ask_daemon("RemoveMatch", "s", rule)
        finally:
            self._connection.remove_message_handler(notice)
