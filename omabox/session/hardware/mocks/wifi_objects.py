"""The state of a Wi-Fi card, and the objects and signals by which NetworkManager would show it."""

import shutil
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import dbus

from omabox.session.hardware.mocks.service import Interfaces, Properties, paths, strings, variants

MANAGER = "org.freedesktop.NetworkManager"
DEVICE, WIRELESS = f"{MANAGER}.Device", f"{MANAGER}.Device.Wireless"
SETTINGS, CONNECTION = f"{MANAGER}.Settings", f"{MANAGER}.Settings.Connection"
ACTIVE, AGENTS = f"{MANAGER}.Connection.Active", f"{MANAGER}.AgentManager"
ROOT = "/org/freedesktop/NetworkManager"
DEVICE_PATH, SETTINGS_PATH, IP4_PATH = f"{ROOT}/Devices/1", f"{ROOT}/Settings", f"{ROOT}/IP4Config/1"
WIRELESS_SETTING, SECURITY = "802-11-wireless", "802-11-wireless-security"
HARDWARE_ADDRESS = "02:00:00:00:00:02"
# These are reserved for documentation.
ADDRESS, GATEWAY = "192.0.2.10", "192.0.2.1"

# NetworkManager's enumerations: the states of a connection, and the reasons for one to change.
ACTIVATING, ACTIVATED, DEACTIVATED = 1, 2, 4
CONNECTION_NO_REASON, CONNECTION_DEVICE_DISCONNECTED = 1, 3
# The same for a device.
DEVICE_UNAVAILABLE, DEVICE_DISCONNECTED, DEVICE_CONFIG, DEVICE_ACTIVATED, DEVICE_FAILED = 20, 30, 50, 100, 120
NO_REASON, NO_SECRETS, USER_REQUESTED = 0, 7, 39
# The same for the whole machine.
OFFLINE, CONNECTING, ONLINE = 20, 40, 70
NO_CONNECTIVITY, FULL_CONNECTIVITY = 1, 4
TYPE_WIFI, MODE_INFRASTRUCTURE = 2, 2
WPA2_PSK_WITH_CCMP, ALL_CIPHERS_AND_BANDS = 0x188, 0x7FF

# A saved connection's values, by section and key.
Settings = dict[str, Properties]


@dataclass
class Activation:
    path: str
    # The path of its saved connection.
    saved: str
    network: str
    state: int


@dataclass
class Card:
    networks: list[str]
    open: list[str]
    signal: int
    is_enabled: bool = True
    autoconnects: bool = True
    last_scan_ms: int = 0
    saved: dict[str, Settings] = field(default_factory=dict)
    activation: Activation | None = None
    # Why the device's state last changed.
    reason: int = NO_REASON

    @property
    def in_range(self) -> list[str]:
        return self.networks if self.is_enabled else []

    @property
    def access_points(self) -> list[str]:
        return [access_point_of(name) for name in self.in_range]

    @property
    def available(self) -> list[str]:
        """Return the paths of the saved connections whose networks are in range."""
        return [path for path, settings in self.saved.items() if ssid_of(settings) in self.in_range]

    @property
    def connected(self) -> str:
        return self.activation.network if self.activation and self.activation.state == ACTIVATED else ""

    @property
    def device_state(self) -> int:
        if not self.is_enabled:
            return DEVICE_UNAVAILABLE
        if not self.activation:
            return DEVICE_DISCONNECTED
        ended = DEVICE_FAILED if self.reason == NO_SECRETS else DEVICE_DISCONNECTED
        return {ACTIVATING: DEVICE_CONFIG, ACTIVATED: DEVICE_ACTIVATED}.get(self.activation.state, ended)

    @property
    def overall_state(self) -> int:
        return {DEVICE_ACTIVATED: ONLINE, DEVICE_CONFIG: CONNECTING}.get(self.device_state, OFFLINE)

    @property
    def connectivity(self) -> int:
        return FULL_CONNECTIVITY if self.connected else NO_CONNECTIVITY


def ssid_of(settings: Settings) -> str:
    return bytes(settings.get(WIRELESS_SETTING, {}).get("ssid", b"")).decode(errors="replace")


def access_point_of(network: str) -> str:
    return f"{ROOT}/AccessPoint/{zlib.crc32(network.encode())}"


@cache
def _version() -> str:
    """Return the version of the installed nmcli, which warns if the daemon's differs."""
    if not shutil.which("nmcli"):
        return "1.42.0"
    printed = subprocess.run(["nmcli", "--version"], capture_output=True, text=True, check=False).stdout
    return printed.split(" ")[-1].strip()


def objects_of(card: Card) -> dict[str, Interfaces]:
    objects: dict[str, Interfaces] = {}
    for index, name in enumerate(card.in_range):
        objects[access_point_of(name)] = {f"{MANAGER}.AccessPoint": _access_point(card, index, name)}
    for path in card.saved:
        objects[path] = {CONNECTION: {"Unsaved": False, "Flags": dbus.UInt32(0), "Filename": ""}}
    objects[IP4_PATH] = {f"{MANAGER}.IP4Config": _addresses()}
    # Clients look at the device's reason when they hear that a connection has ended, so the device comes first.
    objects[DEVICE_PATH] = {DEVICE: _device(card), WIRELESS: _wireless(card)}
    if card.activation:
        objects[card.activation.path] = {ACTIVE: _active_connection(card, card.activation)}
    objects[SETTINGS_PATH] = {SETTINGS: {"Connections": paths(card.saved), "Hostname": "omabox", "CanModify": True}}
    objects[f"{ROOT}/AgentManager"] = {AGENTS: {}}
    objects[ROOT] = {MANAGER: _manager(card)}
    return objects


def signals_for(
    card: Card, interface: str, before: Properties, changed: Properties
) -> Iterator[tuple[str, str, list[Any]]]:
    """Yield the name, the signature and the arguments of each signal that goes with a change of properties."""
    if "State" in changed:
        state = changed["State"]
        if interface == DEVICE:
            yield "StateChanged", "uuu", [state, before["State"], card.reason]
        elif interface == ACTIVE:
            reason = CONNECTION_DEVICE_DISCONNECTED if state == DEACTIVATED else CONNECTION_NO_REASON
            yield "StateChanged", "uu", [state, reason]
        else:
            yield "StateChanged", "u", [state]
    for name, added, removed in (
        ("AccessPoints", "AccessPointAdded", "AccessPointRemoved"),
        ("Connections", "NewConnection", "ConnectionRemoved"),
    ):
        if name in changed:
            yield from ((added, "o", [path]) for path in changed[name] if path not in before[name])
            yield from ((removed, "o", [path]) for path in before[name] if path not in changed[name])


def _manager(card: Card) -> Properties:
    active = [card.activation.path] if card.activation else []
    return {
        "Devices": paths([DEVICE_PATH]),
        "AllDevices": paths([DEVICE_PATH]),
        "Checkpoints": paths([]),
        "ActiveConnections": paths(active),
        "PrimaryConnection": dbus.ObjectPath(active[0] if card.connected else "/"),
        "PrimaryConnectionType": WIRELESS_SETTING if card.connected else "",
        "ActivatingConnection": dbus.ObjectPath(active[0] if card.overall_state == CONNECTING else "/"),
        "NetworkingEnabled": True,
        "WirelessEnabled": card.is_enabled,
        "WirelessHardwareEnabled": True,
        "WwanEnabled": False,
        "WwanHardwareEnabled": False,
        "RadioFlags": dbus.UInt32(1),
        "Startup": False,
        "Version": _version(),
        "Metered": dbus.UInt32(0),
        "State": dbus.UInt32(card.overall_state),
        "Connectivity": dbus.UInt32(card.connectivity),
        "ConnectivityCheckAvailable": False,
        "ConnectivityCheckEnabled": False,
    }


def _device(card: Card) -> Properties:
    return {
        "Udi": "/omabox/wlan0",
        "Interface": "wlan0",
        "IpInterface": "wlan0",
        "Driver": "omabox",
        "HwAddress": HARDWARE_ADDRESS,
        "DeviceType": dbus.UInt32(TYPE_WIFI),
        "Capabilities": dbus.UInt32(1),
        "InterfaceFlags": dbus.UInt32(card.is_enabled),
        "Mtu": dbus.UInt32(1500),
        "Real": True,
        "Managed": True,
        "Autoconnect": card.autoconnects,
        "State": dbus.UInt32(card.device_state),
        "StateReason": dbus.Struct([dbus.UInt32(card.device_state), dbus.UInt32(card.reason)]),
        "AvailableConnections": paths(card.available),
        "ActiveConnection": dbus.ObjectPath(card.activation.path if card.activation else "/"),
        "Ip4Config": dbus.ObjectPath(IP4_PATH if card.connected else "/"),
        "Ip4Connectivity": dbus.UInt32(card.connectivity),
    }


def _wireless(card: Card) -> Properties:
    return {
        "HwAddress": HARDWARE_ADDRESS,
        "PermHwAddress": HARDWARE_ADDRESS,
        "Mode": dbus.UInt32(MODE_INFRASTRUCTURE),
        "Bitrate": dbus.UInt32(300_000 if card.connected else 0),
        "WirelessCapabilities": dbus.UInt32(ALL_CIPHERS_AND_BANDS),
        "LastScan": dbus.Int64(card.last_scan_ms),
        "AccessPoints": paths(card.access_points),
        "ActiveAccessPoint": dbus.ObjectPath(access_point_of(card.connected) if card.connected else "/"),
    }


def _access_point(card: Card, index: int, name: str) -> Properties:
    is_open = name in card.open
    return {
        "Ssid": dbus.ByteArray(name.encode()),
        "HwAddress": (b"\x02\x01" + zlib.crc32(name.encode()).to_bytes(4, "big")).hex(":").upper(),
        "Strength": dbus.Byte(card.signal if name == card.connected else max(70 - 15 * index, 10)),
        "Flags": dbus.UInt32(0 if is_open else 1),
        "WpaFlags": dbus.UInt32(0),
        "RsnFlags": dbus.UInt32(0 if is_open else WPA2_PSK_WITH_CCMP),
        "Frequency": dbus.UInt32(5180),
        "MaxBitrate": dbus.UInt32(300_000),
        "Mode": dbus.UInt32(MODE_INFRASTRUCTURE),
        "LastSeen": dbus.Int32(card.last_scan_ms // 1000),
    }


def _active_connection(card: Card, activation: Activation) -> Properties:
    identity = card.saved[activation.saved]["connection"]
    is_in_range = activation.network in card.in_range
    return {
        "Connection": dbus.ObjectPath(activation.saved),
        "SpecificObject": dbus.ObjectPath(access_point_of(activation.network) if is_in_range else "/"),
        "Id": str(identity["id"]),
        "Uuid": str(identity["uuid"]),
        "Type": WIRELESS_SETTING,
        "Devices": paths([DEVICE_PATH]),
        "State": dbus.UInt32(activation.state),
        "StateFlags": dbus.UInt32(0),
        "Default": bool(card.connected),
        "Default6": False,
        "Vpn": False,
        "Ip4Config": dbus.ObjectPath(IP4_PATH if card.connected else "/"),
    }


def _addresses() -> Properties:
    return {
        "AddressData": dbus.Array([variants({"address": ADDRESS, "prefix": dbus.UInt32(24)})], signature="a{sv}"),
        "Gateway": GATEWAY,
        "NameserverData": dbus.Array([variants({"address": GATEWAY})], signature="a{sv}"),
        "Domains": strings(),
    }
