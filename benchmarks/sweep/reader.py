"""Reads a program over AT-SPI. It runs in the box with the system's Python, and shares no code with omabox.

It takes one request as JSON on its input, and prints the answer as JSON.
"""

import importlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Gio = importlib.import_module("gi.repository.Gio")
GLib = importlib.import_module("gi.repository.GLib")

ROOT = "/org/a11y/atspi/accessible/root"
TIMEOUT_MS = 5000
MOST_CHILDREN = 150
STATES = {4: "checked", 12: "focused", 20: "checked", 23: "selected", 25: "showing", 30: "visible", 32: "mixed"}
COMBO_BOX, LABEL, MENU, SCROLL_PANE = 11, 29, 33, 49
FIELDS = {40, 60, 61, 79}
NUMBERS = {15, 51, 52}
ON_THE_SCREEN, IN_THE_WINDOW = 0, 1


def connect() -> Any:
    session = Gio.bus_get_sync(Gio.BusType.SESSION)
    reply = session.call_sync("org.a11y.Bus", "/org/a11y/bus", "org.a11y.Bus", "GetAddress", None, None, 0, TIMEOUT_MS)
    flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
    return Gio.DBusConnection.new_for_address_sync(reply[0], flags)


class App:
    def __init__(self, bus: Any, name: str) -> None:
        self.bus, self.name = bus, name

    def send(self, path: str, method: str, signature: str = "", *values: Any) -> Any:
        """Call a method, and return its first result, or None if it fails."""
        interface, _, member = method.rpartition(".")
        arguments = GLib.Variant(f"({signature})", values)
        try:
            reply = self.bus.call_sync(self.name, path, interface, member, arguments, None, 0, TIMEOUT_MS).unpack()
        except GLib.Error:
            return None
        return reply[0] if reply else None

    def call(self, path: str, method: str, signature: str = "", *values: Any) -> Any:
        return self.send(path, f"org.a11y.atspi.{method}", signature, *values)

    def get(self, path: str, name: str) -> Any:
        interface, member = name.split(".")
        return self.send(path, "org.freedesktop.DBus.Properties.Get", "ss", f"org.a11y.atspi.{interface}", member)

    def children(self, path: str) -> list[str]:
        count = self.get(path, "Accessible.ChildCount") or 0
        found = [self.call(path, "Accessible.GetChildAtIndex", "i", n) for n in range(min(count, MOST_CHILDREN))]
        return [child[1] for child in found if child]

    def states(self, path: str) -> list[str]:
        words = self.call(path, "Accessible.GetState") or [0, 0]
        bits = words[0] | words[1] << 32
        return sorted({name for bit, name in STATES.items() if bits >> bit & 1})

    def text(self, path: str) -> str | None:
        length = self.get(path, "Text.CharacterCount")
        return None if length is None else str(self.call(path, "Text.GetText", "ii", 0, length) or "")

    def survey(self, path: str, parent: str | None, coordinates: int) -> Iterator[dict[str, Any]]:
        """Describe an object and what is in it, in the tree's order."""
        role = self.call(path, "Accessible.GetRole")
        if role is None:
            return
        states = self.states(path)
        yield {
            "path": path,
            "parent": parent,
            "role": role,
            "name": self.get(path, "Accessible.Name") or "",
            "extents": self.call(path, "Component.GetExtents", "u", coordinates) or (0, 0, 0, 0),
            "is_showing": "showing" in states,
        }
        if "visible" in states and role != MENU:
            for child in self.children(path):
                yield from self.survey(child, path, coordinates)

    def state(self, path: str, role: int) -> dict[str, Any]:
        state: dict[str, Any] = {"flags": self.states(path)}
        if role in FIELDS | NUMBERS:
            state["text"] = self.text(path)
            state["length"] = self.get(path, "Text.CharacterCount")
        if role in NUMBERS:
            for key, name in ("number", "Current"), ("lowest", "Minimum"), ("highest", "Maximum"):
                state[key] = self.get(path, f"Value.{name}Value")
        return state

    def choice(self, drop_down: str) -> list[str]:
        """Return the texts that a closed drop-down shows."""
        texts = [self.get(drop_down, "Accessible.Name"), self.text(drop_down), *self.labels(drop_down)]
        if selected := self.call(drop_down, "Selection.GetSelectedChild", "i", 0):
            texts.append(self.get(selected[1], "Accessible.Name"))
        return [text for text in texts if text]

    def labels(self, path: str) -> Iterator[str | None]:
        """Yield the text of each label and field in an object, but not in its pop-up."""
        for child in self.children(path):
            role = self.call(child, "Accessible.GetRole")
            if role == LABEL:
                yield self.text(child) or self.get(child, "Accessible.Name")
            elif role in FIELDS:
                yield self.text(child)
            elif role not in (MENU, SCROLL_PANE):
                yield from self.labels(child)


def survey(bus: Any, pid: int) -> dict[str, Any]:
    registry, daemon = App(bus, "org.a11y.atspi.Registry"), App(bus, "org.freedesktop.DBus")
    for name, _ in registry.call(ROOT, "Accessible.GetChildren"):
        if daemon.send("/org/freedesktop/DBus", "org.freedesktop.DBus.GetConnectionUnixProcessID", "s", name) == pid:
            app = App(bus, name)
            coordinates = ON_THE_SCREEN if app.get(ROOT, "Application.ToolkitName") == "Qt" else IN_THE_WINDOW
            objects = [each for window in app.children(ROOT) for each in app.survey(window, None, coordinates)]
            return {"app": name, "objects": objects}
    return {"app": "", "objects": []}


def read(app: App, roles: dict[str, int], target: str, log: Path) -> dict[str, Any]:
    states = {path: app.state(path, role) for path, role in roles.items()}
    if roles.get(target) == COMBO_BOX:
        states[target]["choice"] = app.choice(target)
        witnessed = Path(f"{log}.{target.rpartition('/')[2]}")
        if witnessed.exists():
            states[target]["choice"] += filter(None, witnessed.read_text().splitlines())
    return {"states": states, "log": log.read_text().splitlines() if log.exists() else []}


def write(app: App, path: str, value: str | float) -> None:
    if isinstance(value, str):
        app.call(path, "EditableText.SetTextContents", "s", value)
    else:
        number = GLib.Variant("d", value)
        app.send(path, "org.freedesktop.DBus.Properties.Set", "ssv", "org.a11y.atspi.Value", "CurrentValue", number)


def answer(request: dict[str, Any]) -> object:
    bus = connect()
    if request["do"] == "survey":
        return survey(bus, request["pid"])
    app = App(bus, request["app"])
    if request["do"] == "read":
        return read(app, request["roles"], request["target"], Path(request["log"]))
    if request["do"] == "act":
        path = request["path"]
        return bool(app.get(path, "Action.NActions") and app.call(path, "Action.DoAction", "i", 0))
    write(app, request["path"], request["value"])
    return None


if __name__ == "__main__":
    json.dump(answer(json.load(sys.stdin)), sys.stdout)
