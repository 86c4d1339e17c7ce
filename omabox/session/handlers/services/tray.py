"""Tray items and their menus, over StatusNotifierItem and dbusmenu."""

import asyncio
import contextlib
import re
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

from dbus_next.signature import Variant

from omabox.actions.base import Done
from omabox.actions.services import ClickTray, MenuEntry, Tray, TrayItem, TrayMenu, WaitTray
from omabox.compositor.patterns import searcher
from omabox.errors import OmaboxError, TimedOut, UsageError
from omabox.session.bus import PROPERTIES, Bus
from omabox.session.handlers.registry import handler
from omabox.session.session import Session
from omabox.system.deadlines import naming_the_factor, stretched

WATCHER = "org.kde.StatusNotifierWatcher"
ITEM = "org.kde.StatusNotifierItem"
MENU = "com.canonical.dbusmenu"
METHODS = {"left": "Activate", "middle": "SecondaryActivate", "right": "ContextMenu"}
APP_DEADLINE = stretched(5.0)
MAX_DEPTH = 8


class Item(NamedTuple):
    info: TrayItem
    name: str
    path: str
    menu: str


@contextlib.asynccontextmanager
async def _reply_deadline(item: Item) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(APP_DEADLINE):
            yield
    except TimeoutError:
        raise TimedOut(
            f"the tray item {item.info.id!r}, process {item.info.pid}, does not answer",
            hint=naming_the_factor("see its log"),
        ) from None


async def _read(bus: Bus, address: str) -> Item | None:
    name, slash, path = address.partition("/")
    path = slash + path or "/StatusNotifierItem"
    try:
        [pid] = await bus.ask_daemon("GetConnectionUnixProcessID", "s", name)
        [variants] = await asyncio.wait_for(bus.call(name, path, f"{PROPERTIES}.GetAll", "s", ITEM), APP_DEADLINE)
    except OmaboxError:
        return None  # The item has just left the bus.
    except TimeoutError:
        variants = {"Id": Variant("s", name), "Status": Variant("s", "Unresponsive")}
    values = {key: variant.value for key, variant in variants.items()}
    identity, title, status, menu = (str(values.get(key, "")) for key in ("Id", "Title", "Status", "Menu"))
    tip = values.get("ToolTip")  # An icon's name, its pixmaps, a title and a description.
    tooltip = " ".join(str(text) for text in tip[2:] if text != "") if isinstance(tip, list) else ""
    has_menu = menu not in ("", "/", "/NO_DBUSMENU")
    return Item(TrayItem(identity, title, tooltip, status, pid, name + path, has_menu), name, path, menu)


async def _items(bus: Bus) -> list[Item]:
    if not (await bus.ask_daemon("NameHasOwner", "s", WATCHER))[0]:
        raise OmaboxError("the box's bar has no tray", hint="use `omabox restart-shell`, or `omabox up --stock-bar`")
    addresses = await bus.property(WATCHER, "/StatusNotifierWatcher", f"{WATCHER}.RegisteredStatusNotifierItems")
    return [item for item in await asyncio.gather(*(_read(bus, address) for address in addresses)) if item]


async def owners_of_items(bus: Bus) -> set[int]:
    """Return the processes that have a tray item. A bar with no tray has none."""
    with contextlib.suppress(OmaboxError):
        return {item.info.pid for item in await _items(bus)}
    return set()


def _matching(items: list[Item], pattern: str) -> list[Item]:
    if exact := [item for item in items if pattern in (item.info.id, item.info.title, item.info.address)]:
        return exact
    search = searcher(pattern)
    return [item for item in items if any(map(search, (item.info.id, item.info.title, item.info.tooltip)))]


def _names(items: list[Item]) -> str:
    return ", ".join(f"{item.info.id!r} at {item.info.address}" for item in items) or "no items"


async def _find(bus: Bus, pattern: str) -> Item:
    items = await _items(bus)
    found = _matching(items, pattern)
    if len(found) > 1:
        raise UsageError(f"{pattern!r} matches {_names(found)}", hint="pick one by its address")
    if not found:
        stuck = any(item.info.status == "Unresponsive" for item in items)
        problem = f"no tray item matches {pattern!r}" + (", and one does not answer" if stuck else "")
        raise (TimedOut if stuck else OmaboxError)(problem, hint=f"the tray has {_names(items)}")
    return found[0]


@handler
async def tray(session: Session, action: Tray) -> list[TrayItem]:
    return [item.info for item in await _items(session.bus)]


@handler
async def wait_tray(session: Session, action: WaitTray) -> list[TrayItem]:
    async def as_wanted() -> list[TrayItem] | None:
        found = [item.info for item in _matching(await _items(session.bus), action.pattern)]
        return found if bool(found) != action.gone else None

    if (found := await as_wanted()) is not None:
        return found
    try:
        async with asyncio.timeout(action.timeout):
            return await session.bus.until(
                as_wanted, f"interface='{WATCHER}'", f"interface='{ITEM}'", "member='NameOwnerChanged'"
            )
    except TimeoutError:
        problem = "is still in" if action.gone else "did not appear in"
        raise TimedOut(
            f"{action.pattern!r} {problem} the tray in {action.timeout:g}s", hint="see `omabox tray list`"
        ) from None


async def _send_click(bus: Bus, item: Item, path: str, method: str, signature: str, *body: object) -> None:
    try:
        await bus.call(item.name, path, method, signature, *body)
    except OmaboxError:
        # An app that quits on a click has no time to answer.
        if (await bus.ask_daemon("NameHasOwner", "s", item.name))[0]:
            raise


@handler
async def click_tray(session: Session, action: ClickTray) -> Done:
    item = await _find(session.bus, action.item)
    async with _reply_deadline(item):
        await _send_click(session.bus, item, item.path, f"{ITEM}.{METHODS[action.button]}", "ii", 0, 0)
    return Done()


async def _entries(bus: Bus, item: Item, parent: int) -> list[tuple[int, MenuEntry]]:
    # A menu that is built on demand is empty until AboutToShow is called, even if that call fails.
    with contextlib.suppress(OmaboxError):
        await bus.call(item.name, item.menu, f"{MENU}.AboutToShow", "i", parent)
    _, (_, _, children) = await bus.call(item.name, item.menu, f"{MENU}.GetLayout", "iias", parent, 1, [])
    found = []
    for number, variants, _ in (child.value for child in children):
        values: dict[str, Any] = {key: variant.value for key, variant in variants.items()}
        if values.get("visible", True) and values.get("type") != "separator":
            # An underscore marks the access key, and two stand for one.
            label = re.sub("_(.)", r"\1", str(values.get("label", "")))
            checked = values.get("toggle-state") == 1 if values.get("toggle-type") else None
            submenu: list[MenuEntry] | None = [] if values.get("children-display") == "submenu" else None
            found.append((number, MenuEntry(label, bool(values.get("enabled", True)), checked, submenu)))
    return found


async def _tree(bus: Bus, item: Item, parent: int, depth: int = 0) -> list[MenuEntry]:
    entries = await _entries(bus, item, parent)
    for number, entry in entries:
        if entry.entries is not None and depth < MAX_DEPTH:
            entry.entries = await _tree(bus, item, number, depth + 1)
    return [entry for _, entry in entries]


def _pick(entries: list[tuple[int, MenuEntry]], label: str) -> tuple[int, MenuEntry]:
    def plain(text: str) -> str:
        return text.casefold().strip().rstrip(".…")

    found = [(number, entry) for number, entry in entries if entry.label == label]
    if not found:
        found = [(number, entry) for number, entry in entries if plain(entry.label) == plain(label)]
    if not found:
        raise OmaboxError(
            f"the menu has no entry {label!r}", hint=f"it has {', '.join(repr(entry.label) for _, entry in entries)}"
        )
    if len(found) > 1:
        raise UsageError(f"the menu has {len(found)} entries {label!r}", hint="click one by its pixels")
    if not found[0][1].enabled:
        raise OmaboxError(f"the entry {found[0][1].label!r} is disabled", hint="a person could not choose it either")
    return found[0]


@handler
async def tray_menu(session: Session, action: TrayMenu) -> list[MenuEntry]:
    bus = session.bus
    item = await _find(bus, action.item)
    if not item.info.has_menu:
        raise OmaboxError(f"the tray item {item.info.id!r} has no menu", hint="use `omabox tray click ITEM`")
    async with _reply_deadline(item):
        number, is_menu = 0, True
        for label in action.path:
            if not is_menu:
                raise OmaboxError(
                    f"{label!r} follows an entry that is not a submenu", hint="see `omabox tray menu ITEM`"
                )
            number, entry = _pick(await _entries(bus, item, number), label)
            is_menu = entry.entries is not None
        if is_menu:
            return await _tree(bus, item, number)
        await _send_click(bus, item, item.menu, f"{MENU}.Event", "isvu", number, "clicked", Variant("i", 0), 0)
    return []
