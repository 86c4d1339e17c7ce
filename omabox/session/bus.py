"""The server's connection to the box's session bus."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import ErrorType, MessageFlag, MessageType
from dbus_next.message import Message

from omabox.errors import OmaboxError
from omabox.system import box_paths

T = TypeVar("T")

DAEMON = "org.freedesktop.DBus"
DAEMON_PATH = "/org/freedesktop/DBus"
PROPERTIES = "org.freedesktop.DBus.Properties"
# dbus-next fails with many more calls in flight.
MAX_CALLS = 16


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._slots = asyncio.Semaphore(MAX_CALLS)
        connection.add_message_handler(_refuse_call)

    @classmethod
    async def connect(cls, address: str = box_paths.BUS_ADDRESS) -> "Bus":
        return cls(await MessageBus(bus_address=address).connect())

    def disconnect(self) -> None:
        self._connection.disconnect()  # type: ignore[no-untyped-call]

    async def call(self, name: str, path: str, method: str, signature: str = "", *body: object) -> list[Any]:
        """Call a method, named with its interface as in `org.freedesktop.DBus.Peer.Ping`. Return the reply's body."""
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
        """Return the first result of `probe` that is not None. It runs again after each signal that matches a rule."""
        signalled = asyncio.Event()

        def on_message(message: Message) -> None:
            if message.message_type is MessageType.SIGNAL:
                signalled.set()

        self._connection.add_message_handler(on_message)
        try:
            for rule in rules:
                self._send_to_daemon("AddMatch", rule)
            while (found := await probe()) is None:
                await signalled.wait()
                signalled.clear()
            return found
        finally:
            self._connection.remove_message_handler(on_message)
            for rule in rules:
                self._send_to_daemon("RemoveMatch", rule)

    def _send_to_daemon(self, member: str, rule: str) -> None:
        flags = MessageFlag.NO_REPLY_EXPECTED
        self._connection.send(
            Message(DAEMON, DAEMON_PATH, DAEMON, member, flags=flags, signature="s", body=[f"type='signal',{rule}"])
        )

    async def owned(self, name: str) -> None:
        """Return once some program owns `name`."""

        async def has_owner() -> bool | None:
            return (await self.ask_daemon("NameHasOwner", "s", name))[0] or None

        await self.until(has_owner, f"member='NameOwnerChanged',arg0='{name}'")

    async def become_monitor(self, rules: list[str], on_message: Callable[[Message], None]) -> None:
        """Pass each message that matches a rule to `on_message`. The connection can make no calls afterwards."""
        await self.call(DAEMON, DAEMON_PATH, f"{DAEMON}.Monitoring.BecomeMonitor", "asu", rules, 0)

        def handled(message: Message) -> bool:
            on_message(message)
            # Otherwise dbus-next would reply to a monitored call, and the bus would disconnect us.
            return True

        self._connection.remove_message_handler(_refuse_call)
        self._connection.add_message_handler(handled)


def _refuse_call(message: Message) -> Message | None:
    """Answer a call with an error, since the server offers no objects. dbus-next would also log a traceback."""
    if message.message_type is not MessageType.METHOD_CALL:
        return None
    return Message.new_error(message, ErrorType.UNKNOWN_METHOD.value, f"there is no object at {message.path}")
