"""The server's connection to the box's session bus."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import MessageFlag, MessageType
from dbus_next.message import Message

from omabox.errors import OmaboxError
from omabox.system import box_paths

T = TypeVar("T")

DAEMON = "org.freedesktop.DBus"
DAEMON_PATH = "/org/freedesktop/DBus"
PROPERTIES = "org.freedesktop.DBus.Properties"
# dbus-next fails with many more calls in flight.
MOST_CALLS = 16


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._slots = asyncio.Semaphore(MOST_CALLS)

    @classmethod
    async def connect(cls) -> "Bus":
        return cls(await MessageBus(bus_address=box_paths.BUS_ADDRESS).connect())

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
        return await self.call(DAEMON, DAEMON_PATH, f"{DAEMON}.{member}", signature, *body)

    async def property(self, name: str, path: str, qualified: str) -> Any:
        interface, _, member = qualified.rpartition(".")
        return (await self.call(name, path, f"{PROPERTIES}.Get", "ss", interface, member))[0].value

    async def until(self, probe: Callable[[], Awaitable[T | None]], *rules: str) -> T:
        """What `probe` finds, asking it again after each signal that the match rules let through."""
        signalled = asyncio.Event()

        def notice(message: Message) -> None:
            if message.message_type is MessageType.SIGNAL:
                signalled.set()

        self._connection.add_message_handler(notice)
        try:
            for rule in rules:
                self._tell_daemon("AddMatch", rule)
            while (found := await probe()) is None:
                await signalled.wait()
                signalled.clear()
            return found
        finally:
            self._connection.remove_message_handler(notice)
            for rule in rules:
                self._tell_daemon("RemoveMatch", rule)

    def _tell_daemon(self, member: str, rule: str) -> None:
        flags = MessageFlag.NO_REPLY_EXPECTED
        self._connection.send(
            Message(DAEMON, DAEMON_PATH, DAEMON, member, flags=flags, signature="s", body=[f"type='signal',{rule}"])
        )

    async def owned(self, name: str) -> None:
        """Return once some program owns `name`."""

        async def has_owner() -> bool | None:
            return (await self.ask_daemon("NameHasOwner", "s", name))[0] or None

        await self.until(has_owner, f"member='NameOwnerChanged',arg0='{name}'")

    async def become_monitor(self, rules: list[str], see: Callable[[Message], None]) -> None:
        """From now on this connection only listens."""
        await self.call(DAEMON, DAEMON_PATH, f"{DAEMON}.Monitoring.BecomeMonitor", "asu", rules, 0)

        def handled(message: Message) -> bool:
            see(message)
            # Or dbus-next would answer a call that it overheard, and the bus would drop us.
            return True

        self._connection.add_message_handler(handled)
