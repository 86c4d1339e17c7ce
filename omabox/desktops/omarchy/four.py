"""Omarchy 4: a Lua config, and one Quickshell process for the whole shell."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from omabox.actions.plan import Bind, Hidden, Program
from omabox.desktops import Design, PortableOptions
from omabox.desktops.omarchy import PACKAGED
from omabox.desktops.omarchy.common import CHECK, HERE, begin
from omabox.desktops.omarchy.look import SECRET_NAME, Look
from omabox.desktops.omarchy.plugins import Plugin, read_plugin
from omabox.system import box_paths

CURRENT = ".local/state/omarchy/current"
PLUGINS = ".config/omarchy/plugins"
SHELL_CONFIG = ".config/omarchy/shell.json"
SECTIONS = ("left", "center", "right")
# ~/.config is searched before Omarchy's own modules, so an empty file there stands in for one of those.
EMPTIED = ("default/hypr/autostart", "default/hypr/nvidia", "hypr/autostart", "hypr/monitors")
NEVER_RUN = ("omarchy.idle", "omarchy.lock", "omarchy.polkit", "omarchy.system-update")


def design(root: Path, wishes: PortableOptions) -> Design:
    made, look = begin(4, root, str(root), CURRENT, wishes)
    desktop = made.desktop
    desktop.env["BROWSER"] = "omarchy-launch-browser"
    look.stock("hypr")
    look.own(".config/hypr/looknfeel.lua")
    desktop.files |= {f".config/{module}.lua": b"" for module in EMPTIED}
    if root != PACKAGED:
        # Omarchy's package would have put these in /usr.
        for font in (root / "default/fonts").glob("*/*.ttf"):
            desktop.links[f".fonts/{font.name}"] = str(font)
        for rules in (root / "default/fontconfig/conf.avail").glob("*.conf"):
            desktop.links[f".config/fontconfig/conf.d/{rules.name}"] = str(rules)
    made.mounts += _hidden_services(root)

    plugins = [read_plugin(Path(path)) for path in wishes.plugins]
    made.mounts += (Bind(str(plugin.folder), f"{box_paths.HOME}/{PLUGINS}/{plugin.id}") for plugin in plugins)
    config = _shell_config(look, desktop.files, stock=wishes.stock_bar)
    for name in _named_plugins(config) - {plugin.id for plugin in plugins}:
        look.own(f"{PLUGINS}/{name}")
    for plugin in plugins:
        _enable(config, plugin)
    if plugins:
        config["plugins"].append({"id": CHECK})
        desktop.files |= _check_plugin(plugins)
    desktop.files[SHELL_CONFIG] = json.dumps(config, indent=2).encode()

    own_bar = config["bar"].get("id") not in (None, "", "omarchy.bar")
    shell = Program(
        "shell",
        ["quickshell", "--no-color", "-n", "-p", f"{root}/shell"],
        layers=["omarchy-bar"],
        any_layer=own_bar,
        usual_bus_names=["org.freedesktop.Notifications"],
        usual_layers=["omarchy-background"],
        verdict=f"{CHECK}: " if plugins else None,
        settles=True,
    )
    desktop.programs = [shell]
    return made


def _hidden_services(root: Path) -> Iterator[Hidden]:
    """The shell loads each of its own services that it finds, whatever shell.json says."""
    plugins = root / "shell/plugins"
    for manifest in (*plugins.glob("*/manifest.json"), *plugins.glob("services/*/manifest.json")):
        if any(f'"{name}"'.encode() in manifest.read_bytes() for name in NEVER_RUN):
            yield Hidden(str(manifest.parent), folder=True)


def _shell_config(look: Look, files: dict[str, bytes], *, stock: bool) -> dict[str, Any]:
    config = None
    if not stock:
        for name in ("shell.json", "shell.toml", "bar"):
            look.own(f".config/omarchy/{name}")
        config = _parsed(files.get(SHELL_CONFIG, b""))
    if config is None:
        # As the shell does with a file that it cannot read.
        look.stock("omarchy/shell.json")
        config = _parsed(files.get(SHELL_CONFIG, b"")) or {"version": 1}
    layout = _member(_member(config, "bar", dict), "layout", dict)
    for holder, key in (*((layout, section) for section in SECTIONS), (config, "plugins")):
        holder[key] = [entry for entry in _member(holder, key, list) if _id(entry) not in NEVER_RUN]
    _member(config, "disabledPlugins", list).extend(NEVER_RUN)
    return config


def _parsed(raw: bytes) -> dict[str, Any] | None:
    def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if not SECRET_NAME.search(key)}

    try:
        config = json.loads(raw, object_hook=without_secrets)
    except ValueError:
        return None
    return config if isinstance(config, dict) and config.get("version") == 1 else None


def _member(holder: dict[str, Any], key: str, kind: type) -> Any:
    if not isinstance(holder.get(key), kind):
        holder[key] = kind()
    return holder[key]


def _id(entry: object) -> str:
    return str(entry.get("id", "") if isinstance(entry, dict) else entry)


def _named_plugins(config: dict[str, Any]) -> set[str]:
    layout = config["bar"]["layout"]
    entries = [config["bar"], *config["plugins"], *(entry for section in SECTIONS for entry in layout[section])]
    return {name for name in map(_id, entries) if name and os.sep not in name and not name.startswith(".")}


def _enable(config: dict[str, Any], plugin: Plugin) -> None:
    if "bar" in plugin.kinds:
        config["bar"]["id"] = plugin.id
    elif plugin.id not in _named_plugins(config):
        is_widget = "bar-widget" in plugin.kinds
        (config["bar"]["layout"]["right"] if is_widget else config["plugins"]).append({"id": plugin.id})


def _check_plugin(plugins: list[Plugin]) -> dict[str, bytes]:
    """A plugin of ours that says whether the caller's plugins compile."""
    manifest = {"schemaVersion": 1, "id": CHECK, "name": "omabox check", "version": "1", "kinds": ["service"]}
    return {
        f"{PLUGINS}/{CHECK}/manifest.json": json.dumps(manifest | {"entryPoints": {"service": "Check.qml"}}).encode(),
        f"{PLUGINS}/{CHECK}/Check.qml": (HERE / "Check.qml").read_bytes(),
        f"{PLUGINS}/{CHECK}/plugins.json": json.dumps([plugin.id for plugin in plugins]).encode(),
    }
