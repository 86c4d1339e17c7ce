"""Calls on the accessibility bus. A hung app blocks only the calls that are made to it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from enum import IntFlag
from typing import TYPE_CHECKING, Any, TypeVar

from omabox.actions.values import Region

# dbus-fast is a compiled fork of dbus-next, and reads a window twice as fast. Older images have only dbus-next.
try:
    import dbus_fast.aio
except ModuleNotFoundError:
    if not TYPE_CHECKING:
        import dbus_next as dbus_fast
        import dbus_next.aio

T = TypeVar("T")
R = TypeVar("R")

ATSPI = "org.a11y.atspi"
PROPERTIES = "org.freedesktop.DBus.Properties"
DAEMON = ("org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus")
ROOT = "/org/a11y/atspi/accessible/root"
# dbus-next fails with many more than 32 calls in flight, and a hung app never frees its slots.
MAX_CALLS_PER_APP = 12
# AT-SPI's numbers for what a position is relative to.
ON_THE_SCREEN, IN_THE_WINDOW = 0, 1
# GTK 3 gives a widget that it does not draw the lowest 32-bit integer as its position.
NO_POSITION = -(2**30)


class State(IntFlag):
    ACTIVE = 1 << 1
    ARMED = 1 << 2
    CHECKED = 1 << 4
    DEFUNCT = 1 << 6
    EDITABLE = 1 << 7
    ENABLED = 1 << 8
    EXPANDABLE = 1 << 9
    EXPANDED = 1 << 10
    FOCUSABLE = 1 << 11
    FOCUSED = 1 << 12
    MODAL = 1 << 16
    MULTI_LINE = 1 << 17
    PRESSED = 1 << 20
    SELECTABLE = 1 << 22
    SELECTED = 1 << 23
    SENSITIVE = 1 << 24
    SHOWING = 1 << 25
    TRANSIENT = 1 << 28
    VISIBLE = 1 << 30
    MANAGES_DESCENDANTS = 1 << 31
    INDETERMINATE = 1 << 32
    READ_ONLY = 1 << 43

    @classmethod
    def of(cls, words: list[int] | None) -> "State":
        return cls(words[0] | words[1] << 32) if words else cls.DEFUNCT


async def for_each(read: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """Read the items side by side, so that the app always has a call to answer."""
    reads = list(map(read, items))
    if len(reads) == 1:
        return [await reads[0]]
    return await asyncio.gather(*reads)


class AtSpi:
    def __init__(self, connection: dbus_fast.aio.MessageBus) -> None:
        self._connection = connection
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MAX_CALLS_PER_APP))
        # The number of replies from each app, which tells a long read from a hung app.
        self.answers: dict[str, int] = defaultdict(int)
        # The number of events from each app that is watched.
        self.events: dict[str, int] = {}
        connection.add_message_handler(self._count_event)

    @classmethod
    async def connect(cls, address: str) -> "AtSpi":
        return cls(await dbus_fast.aio.MessageBus(bus_address=address).connect())

    async def call(self, name: str, path: str, interface: str, member: str, signature: str = "", *body: object) -> Any:
        """Return the first value of the reply, or None if the object is gone or lacks that method."""
        values = await self.call_for_all(name, path, interface, member, signature, *body)
        if not values:
            return None
        return values[0].value if isinstance(values[0], dbus_fast.Variant) else values[0]

    async def call_for_all(
        self, name: str, path: str, interface: str, member: str, signature: str = "", *body: object
    ) -> list[Any]:
        """Return every value of the reply. There are none if the object is gone or lacks that method."""
        async with self._slots[name]:
            reply = await self._connection.call(
                dbus_fast.Message(name, path, interface, member, signature=signature, body=list(body))
            )
        self.answers[name] += 1
        return reply.body if reply and reply.message_type is not dbus_fast.MessageType.ERROR else []

    async def watch(self, name: str) -> None:
        """Count an app's events. Any that it sent before a reply have been counted when that reply arrives."""
        self.events[name] = 0
        await self.call(*DAEMON, "AddMatch", "s", f"type='signal',sender='{name}'")

    def _count_event(self, message: dbus_fast.Message) -> None:
        if message.message_type is dbus_fast.MessageType.SIGNAL and message.sender in self.events:
            self.events[message.sender] += 1

    def forget(self, name: str) -> None:
        self._slots.pop(name, None)
        self.answers.pop(name, None)
        self.events.pop(name, None)


@dataclass(unsafe_hash=True, slots=True)
class Accessible:
    """An accessible object of an app."""

    bus: AtSpi = field(compare=False)
    app: str
    path: str
    _interfaces: list[str] | None = field(compare=False, default=None)

    async def has(self, interface: str) -> bool:
        """Return whether it has an interface. GTK 3 logs a critical error if it is asked through one that it lacks."""
        if self._interfaces is None:
            self._interfaces = await self.call("Accessible.GetInterfaces") or []
        return f"{ATSPI}.{interface}" in self._interfaces

    def call(self, method: str, signature: str = "", *body: object) -> Awaitable[Any]:
        interface, _, member = method.partition(".")
        return self.bus.call(self.app, self.path, f"{ATSPI}.{interface}", member, signature, *body)

    def get(self, qualified: str) -> Awaitable[Any]:
        interface, _, member = qualified.partition(".")
        return self.bus.call(self.app, self.path, PROPERTIES, "Get", "ss", f"{ATSPI}.{interface}", member)

    def other(self, reference: list[str] | None) -> "Accessible | None":
        """Return the object that a reply refers to, or None for AT-SPI's null reference."""
        if not reference or not reference[0] or reference[1].endswith("/null"):
            return None
        return Accessible(self.bus, reference[0], reference[1])

    async def set_value(self, number: float) -> None:
        value = dbus_fast.Variant("d", number)
        await self.bus.call(self.app, self.path, PROPERTIES, "Set", "ssv", f"{ATSPI}.Value", "CurrentValue", value)

    async def name(self) -> str:
        return " ".join(str(await self.get("Accessible.Name") or "").split())

    async def kind(self) -> int:
        """Return AT-SPI's number for its role."""
        return int(await self.call("Accessible.GetRole") or 0)

    async def state(self) -> State:
        return State.of(await self.call("Accessible.GetState"))

    async def parent(self) -> "Accessible | None":
        return self.other(await self.get("Accessible.Parent"))

    async def child_count(self) -> int:
        return int(await self.get("Accessible.ChildCount") or 0)

    async def child(self, index: int) -> "Accessible | None":
        return self.other(await self.call("Accessible.GetChildAtIndex", "i", index))

    async def children(self) -> list["Accessible"]:
        """Return every child. Look at `child_count` first: a spreadsheet has billions, and would create them all."""
        found = map(self.other, await self.call("Accessible.GetChildren") or [])
        return list(dict.fromkeys(filter(None, found)))

    async def attributes(self) -> dict[str, str]:
        return dict(await self.call("Accessible.GetAttributes") or {})

    async def text(self) -> str | None:
        # GTK 4.8 does not take -1 for the end.
        count = await self.get("Text.CharacterCount") if await self.has("Text") else None
        if count is None:
            return None
        return str(await self.call("Text.GetText", "ii", 0, count) or "") if count else ""

    async def extents(self, relative_to: int) -> Region | None:
        """Return its region as the toolkit gives it, or None if it gives none."""
        found = await self.call("Component.GetExtents", "u", relative_to)
        if not found or found[0] <= NO_POSITION or found[2] < 0 or found[3] < 0:
            return None
        return Region(*found)

    async def line_height(self) -> int | None:
        """Return the height of its first character's line. An empty field has none, nor has one of an older GTK 4."""
        if not await self.has("Text") or not await self.get("Text.CharacterCount"):
            return None
        question = f"{ATSPI}.Text", "GetCharacterExtents", "iu", 0, IN_THE_WINDOW
        extents = await self.bus.call_for_all(self.app, self.path, *question)
        return extents[3] if extents and extents[3] > 0 else None

    async def at_point(self, x: int, y: int, relative_to: int) -> "Accessible | None":
        """Return the child, or the deeper descendant, that the toolkit finds at a point."""
        return self.other(await self.call("Component.GetAccessibleAtPoint", "iiu", x, y, relative_to))
