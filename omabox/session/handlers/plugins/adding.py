"""Adding a plugin to a running box, and changing its settings."""

import asyncio
import contextlib
import difflib
import json
import os
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from omabox.actions.base import Done
from omabox.actions.plugins import AddedPlugin, AddPlugin, SetPlugin
from omabox.desktops.omarchy import shell_config
from omabox.desktops.omarchy.plugins import Plugin, read_plugin
from omabox.elements.retries import comes_true
from omabox.elements.shell import probe
from omabox.errors import OmaboxError, UsageError
from omabox.session.handlers.registry import handler
from omabox.session.problems.searching import mention_new_errors
from omabox.session.programs import settle
from omabox.session.session import Session
from omabox.session.shell import starting
from omabox.session.shell.watched import FOLDER, WatchedPlugins
from omabox.system import box_paths
from omabox.system.deadlines import stretched

# How long the shell gets to notice that its config has changed.
RELOAD_TIMEOUT = stretched(3.0)


def watched_plugins(session: Session) -> WatchedPlugins:
    if not session.watched_plugins:
        hint = "start a box with `omabox up --desktop omarchy`, where Omarchy 4 is installed"
        raise OmaboxError(f"plugins are for Omarchy 4's shell, and this box has {session.plan.desktop.name}", hint=hint)
    return session.watched_plugins


def no_such_plugin(plugin_id: str, known: Collection[str], where: str) -> OmaboxError:
    near = [each for each in known if plugin_id.casefold() in each.casefold()]
    near = near or difflib.get_close_matches(plugin_id, list(known))
    hint = (
        f"these come near: {', '.join(near[:5])}"
        if near
        else "see `omabox widget snapshot`, or use `omabox plugin add PATH`"
    )
    return OmaboxError(f"{where} has no plugin with the id {plugin_id!r}", hint=hint)


async def load(session: Session, path: str, cwd: str | None) -> tuple[Plugin, bool]:
    """Turn a plugin on and restart the shell. Return the plugin, and whether it can be loaded."""
    watched, desktop = watched_plugins(session), session.plan.desktop
    folder = Path(box_paths.place_of(cwd or ""), path)
    if not folder.exists():
        hint = "name a folder in the box's repo, or else copy it in with the command line's plugin add"
        raise OmaboxError(f"the box does not see {folder}", hint=hint)
    plugin = read_plugin(folder)
    _link(plugin)
    if plugin.id not in watched.ids:
        watched.ids.append(plugin.id)
    if "bar" in plugin.kinds:
        desktop.programs[0].any_layer = True

    def enable(config: shell_config.Config) -> None:
        assert desktop.shell
        shell_config.enable(config, plugin, has_later_sections=desktop.shell.has_later_sections)

    # Cut short, it would leave the box with no bar.
    broken = await asyncio.shield(starting.restart(session, enable))
    return plugin, plugin.id not in broken


def _link(plugin: Plugin) -> None:
    """Make the plugin's place among the shell's own lead to its folder."""
    place = FOLDER / plugin.id
    if place.exists() and place.samefile(plugin.folder):
        return
    if os.path.ismount(place):
        hint = "name that folder, or take the box down first"
        raise OmaboxError(f"the box was started with another folder for the plugin {plugin.id}", hint=hint)
    # It is the box's copy of the version that the user has installed.
    if place.is_dir() and not place.is_symlink():
        shutil.rmtree(place)
    place.unlink(missing_ok=True)
    place.symlink_to(plugin.folder)


@handler
async def add_plugin(session: Session, action: AddPlugin) -> AddedPlugin:
    plugin, _ = await load(session, action.path, action.cwd)
    if plugin.folder.is_relative_to(Path(box_paths.HOME, shell_config.COPIES)):
        session.notices.append("the box does not see that folder, and has a copy; after an edit, add it again")
    starting.raise_for_errors(session)
    return AddedPlugin(plugin.id)


def _parsed(action: SetPlugin) -> Any:
    try:
        return action.value if action.secret else msgspec.json.decode(action.value)
    except msgspec.DecodeError:
        return action.value


def _mention_unlisted_setting(session: Session, action: SetPlugin) -> None:
    with contextlib.suppress(OmaboxError):
        listed = read_plugin(FOLDER / action.id).settings
        if listed and action.key not in listed:
            session.notices.append(f"the plugin may ignore {action.key}, as its manifest lists {', '.join(listed)}")


@handler
async def set_plugin(session: Session, action: SetPlugin) -> Done:
    watched_plugins(session)
    if action.key == "id":
        raise UsageError("a plugin's id is not a setting", hint="change it in the manifest, and add the plugin anew")
    if action.secret:
        session.by_name.redactor.keep(action.value)
    value = _parsed(action)

    def set_it(config: shell_config.Config) -> None:
        entries = shell_config.entries_of(config, action.id)
        if not entries:
            raise no_such_plugin(action.id, shell_config.named_plugins(config), "shell.json")
        for entry in entries:
            entry[action.key] = value

    async def shell_has_it() -> bool:
        config = shell_config.parse(json.dumps(await probe.ask(object, "settings")).encode())
        entries = shell_config.entries_of(config, action.id) if config else []
        return bool(entries) and all(action.key in entry and entry[action.key] == value for entry in entries)

    starting.change_config(set_it)
    _mention_unlisted_setting(session, action)
    # With no shell, the setting holds from its next start.
    if "shell" in session.daemons:
        if not await comes_true(shell_has_it, RELOAD_TIMEOUT):
            await asyncio.shield(starting.restart(session))
        await settle(session.compositor)
        mention_new_errors(session)
    return Done()
