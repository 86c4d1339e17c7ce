"""Calls on the accessibility bus. A hung app blocks only the calls that are made to it."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntFlag
from typing import Any

from dbus_next.aio.message_bus import MessageBus
from dbus_next.constants import MessageType
from dbus_next.message import Message
from dbus_next.signature import Variant

from omabox.actions.values import Region

ATSPI = "org.a11y.atspi"
PROPERTIES = "org.freedesktop.DBus.Properties"
ROOT = "/org/a11y/atspi/accessible/root"
# dbus-next fails with many more than 32 calls in flight, and a hung app never frees its slots.
MAX_CALLS_PER_APP = 12
IN_THE_WINDOW = 1
# GTK 3 gives an off-screen widget the lowest 32-bit integer as its position.
OFF_SCREEN = -(2**30)


class State(IntFlag):
    ACTIVE = 1 << 1
    CHECKED = 1 << 4
    DEFUNCT = 1 << 6
    EDITABLE = 1 << 7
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


class AtSpi:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._slots: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(MAX_CALLS_PER_APP))
        # The number of replies from each app, which tells a long read from a hung app.
        self.answers: dict[str, int] = defaultdict(int)

    @classmethod
    async def connect(cls, address: str) -> "AtSpi":
        return cls(await MessageBus(bus_address=address).connect())

    async def call(self, name: str, path: str, interface: str, member: str, signature: str = "", *body: object) -> Any:
        """Return the first value of the reply, or None if the object is gone or lacks that method."""
        async with self._slots[name]:
            reply = await self._connection.call(
                Message(name, path, interface, member, signature=signature, body=list(body))
            )
        self.answers[name] += 1
        if not reply or reply.message_type is MessageType.ERROR or not reply.body:
            return None
        return reply.body[0].value if isinstance(reply.body[0], Variant) else reply.body[0]

    def forget(self, name: str) -> None:
        self._slots.pop(name, None)
        self.answers.pop(name, None)


@dataclass(unsafe_hash=True, slots=True)
class Widget:
    """An accessible object of an app. It is the `key` of the element's Node."""

    bus: AtSpi = field(compare=False)
    app: str
    path: str
    parent: "Widget | None" = field(compare=False, default=None)
    # AT-SPI's number for its role, once it has been read.
    kind: int = field(compare=False, default=0)

    async def call(self, method: str, signature: str = "", *body: object) -> Any:
        interface, _, member = method.partition(".")
        return await self.bus.call(self.app, self.path, f"{ATSPI}.{interface}", member, signature, *body)

    async def get(self, qualified: str) -> Any:
        interface, _, member = qualified.partition(".")
        return await self.bus.call(self.app, self.path, PROPERTIES, "Get", "ss", f"{ATSPI}.{interface}", member)

    async def set_value(self, number: float) -> None:
        await self.bus.call(
            self.app, self.path, PROPERTIES, "Set", "ssv", f"{ATSPI}.Value", "CurrentValue", Variant("d", number)
        )

    async def name(self) -> str:
        return " ".join(str(await self.get("Accessible.Name") or "").split())

    async def is_qt(self) -> bool:
        return bool(await Widget(self.bus, self.app, ROOT).get("Application.ToolkitName") == "Qt")

    async def state(self) -> State:
        words = await self.call("Accessible.GetState")
        return State(words[0] | words[1] << 32) if words else State.DEFUNCT

    async def children(self) -> list["Widget"]:
        found = await self.call("Accessible.GetChildren") or []
        return [
            Widget(self.bus, app, path, self)
            for app, path in dict.fromkeys(map(tuple, found))
            if not path.endswith("/null")
        ]

    async def text(self) -> str | None:
        # GTK 4.8 does not take -1 for the end.
        count = await self.get("Text.CharacterCount")
        if count is None:
            return None
        return str(await self.call("Text.GetText", "ii", 0, count) or "") if count else ""

    async def extents(self) -> Region | None:
        """Return the widget's region in logical pixels of its window, or None if it is off screen or has no size."""
        found = await self.call("Component.GetExtents", "u", IN_THE_WINDOW)
        return Region(*found) if found and found[0] > OFF_SCREEN and found[2] > 0 and found[3] > 0 else None

    def ancestors(self) -> list["Widget"]:
        """Return the widget's ancestors, from its parent up to its window."""
        found, above = [], self.parent
        while above and above.path != ROOT:
            found.append(above)
            above = above.parent
        return found
