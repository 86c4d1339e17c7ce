"""Omarchy 4: a Lua config, and one Quickshell process for the whole shell."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from omabox.actions.plan import Bind, Hidden, Program
from omabox.desktops import Design, PortableOptions
from omabox.desktops.omarchy import PACKAGED
from omabox.desktops.omarchy.common import CHECK_PLUGIN, HERE, base_design
from omabox.desktops.omarchy.look import SECRET_NAME, Look
from omabox.desktops.omarchy.plugins import Plugin, read_plugin
from omabox.system import box_paths

CURRENT = ".local/state/omarchy/current"
PLUGINS = ".config/omarchy/plugins"
SHELL_CONFIG = ".config/omarchy/shell.json"
SECTIONS = ("left", "center", "right")
# ~/.config is searched before Omarchy's own modules, so an empty file there stands in for one of those.
DISABLED_MODULES = ("default/hypr/autostart", "default/hypr/nvidia", "hypr/autostart", "hypr/monitors")
DISABLED_SERVICES = ("omarchy.idle", "omarchy.lock", "omarchy.polkit", "omarchy.system-update")


def design(root: Path, options: PortableOptions) -> Design:
    result, look = base_design(4, root, str(root), CURRENT, options)
    desktop = result.desktop
    desktop.env["BROWSER"] = "omarchy-launch-browser"
    look.stock("hypr")
    look.own(".config/hypr/looknfeel.lua")
    desktop.files |= {f".config/{module}.lua": b"" for module in DISABLED_MODULES}
    if root != PACKAGED:
        # Omarchy's package would have put these in /usr.
        for font in (root / "default/fonts").glob("*/*.ttf"):
            desktop.links[f".fonts/{font.name}"] = str(font)
        for rules in (root / "default/fontconfig/conf.avail").glob("*.conf"):
            desktop.links[f".config/fontconfig/conf.d/{rules.name}"] = str(rules)
    result.mounts += _hidden_services(root)

    plugins = [read_plugin(Path(path)) for path in options.plugins]
    result.mounts += (Bind(str(plugin.folder), f"{box_paths.HOME}/{PLUGINS}/{plugin.id}") for plugin in plugins)
    config = _shell_config(look, desktop.files, stock=options.stock_bar)
    for name in _named_plugins(config) - {plugin.id for plugin in plugins}:
        look.own(f"{PLUGINS}/{name}")
    for plugin in plugins:
        _enable(config, plugin)
    if plugins:
        config["plugins"].append({"id": CHECK_PLUGIN})
        desktop.files |= _check_plugin_files(plugins)
    desktop.files[SHELL_CONFIG] = json.dumps(config, indent=2).encode()

    own_bar = config["bar"].get("id") not in (None, "", "omarchy.bar")
    shell = Program(
        "shell",
        ["quickshell", "--no-color", "-n", "-p", f"{root}/shell"],
        layers=["omarchy-bar"],
        any_layer=own_bar,
        usual_bus_names=["org.freedesktop.Notifications"],
        usual_layers=["omarchy-background"],
        verdict=f"{CHECK_PLUGIN}: " if plugins else None,
        settles=True,
    )
    desktop.programs = [shell]
    return result


def _hidden_services(root: Path) -> Iterator[Hidden]:
    """Hide the services that must not run. The shell loads every one that it finds, whatever shell.json says."""
    plugins = root / "shell/plugins"
    for manifest in (*plugins.glob("*/manifest.json"), *plugins.glob("services/*/manifest.json")):
        if any(f'"{name}"'.encode() in manifest.read_bytes() for name in DISABLED_SERVICES):
            yield Hidden(str(manifest.parent), folder=True)


def _shell_config(look: Look, files: dict[str, bytes], *, stock: bool) -> dict[str, Any]:
    config = None
    if not stock:
        for name in ("shell.json", "shell.toml", "bar"):
            look.own(f".config/omarchy/{name}")
        config = _parsed(files.get(SHELL_CONFIG, b""))
    if config is None:
        # Fall back to the stock file, as the shell does when it cannot read the user's.
        look.stock("omarchy/shell.json")
        config = _parsed(files.get(SHELL_CONFIG, b"")) or {"version": 1}
    layout = _ensure_member(_ensure_member(config, "bar", dict), "layout", dict)
    for holder, key in (*((layout, section) for section in SECTIONS), (config, "plugins")):
        holder[key] = [entry for entry in _ensure_member(holder, key, list) if _id(entry) not in DISABLED_SERVICES]
    _ensure_member(config, "disabledPlugins", list).extend(DISABLED_SERVICES)
    return config


def _parsed(raw: bytes) -> dict[str, Any] | None:
    def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in settings.items() if not SECRET_NAME.search(key)}

    try:
        config = json.loads(raw, object_hook=without_secrets)
    except ValueError:
        return None
    return config if isinstance(config, dict) and config.get("version") == 1 else None


def _ensure_member(holder: dict[str, Any], key: str, kind: type) -> Any:
    """Return `holder[key]`, after replacing it with an empty `kind` if it is missing or of another type."""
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
        entries = config["bar"]["layout"]["right"] if "bar-widget" in plugin.kinds else config["plugins"]
        entries.append({"id": plugin.id})


def _check_plugin_files(plugins: list[Plugin]) -> dict[str, bytes]:
    """Return the files of omabox's own plugin, which reports whether the caller's plugins compile."""
    manifest = {"schemaVersion": 1, "id": CHECK_PLUGIN, "name": "omabox check", "version": "1", "kinds": ["service"]}
    folder = f"{PLUGINS}/{CHECK_PLUGIN}"
    return {
        f"{folder}/manifest.json": json.dumps(manifest | {"entryPoints": {"service": "Check.qml"}}).encode(),
        f"{folder}/Check.qml": (HERE / "Check.qml").read_bytes(),
        f"{folder}/plugins.json": json.dumps([plugin.id for plugin in plugins]).encode(),
    }
