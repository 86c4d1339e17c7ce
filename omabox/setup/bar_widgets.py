"""Adding the widget to the user's bar, and taking it out."""

import json
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from omabox.desktops.omarchy.installed import find_omarchy
from omabox.errors import OmaboxError
from omabox.guard.agents.edits import FIX_FILE_HINT
from omabox.host.launcher import own_command
from omabox.system import folders
from omabox.text import jsonc

MODULE, PLUGIN = "custom/omabox", "omabox"
STYLE_BLOCK = re.compile(r"\r?\n?/\* omabox \*/.*?/\* end of omabox \*/\r?\n", re.DOTALL)
# Version 0.1 had no class `stopped`. Only this selector is replaced, since the user may have changed the colours.
OLD_SELECTOR, SELECTOR = "\n#custom-omabox.requested {", "\n#custom-omabox.requested, #custom-omabox.stopped {"


def _holds(path: Path, is_there: Callable[[str], bool]) -> bool:
    """Return whether a config has our entry. A malformed one is reported only when it is to be edited."""
    try:
        return is_there(path.read_bytes().decode(errors="surrogateescape"))
    except (FileNotFoundError, jsonc.Malformed, RecursionError):
        return False


def _edit(path: Path, change: Callable[[str], str], start: str = "") -> bool:
    # Read it as bytes, so that line endings and any byte order mark are kept.
    before = path.read_bytes().decode(errors="surrogateescape") if path.exists() else start
    try:
        after = change(before)
    except (jsonc.Malformed, RecursionError) as error:
        raise OmaboxError(f"{path}: {error}", hint=FIX_FILE_HINT) from None
    if after != before:
        folders.replace_file(path, after.encode(errors="surrogateescape"), 0o644)
    return after != before


class WaybarModule:
    name = "Waybar"
    afterwards = "restart Waybar to see the change"

    def __init__(self) -> None:
        folder = folders.config().parent / "waybar"
        self.config = next(
            (path for path in (folder / "config", folder / "config.jsonc") if path.is_file()), folder / "config"
        )
        self._style = folder / "style.css"

    @staticmethod
    def _first_bar(text: str) -> jsonc.Node:
        root = jsonc.parse(text)
        return root.children[0] if root.kind == "[" and root.children else root

    def _has_module(self, text: str) -> bool:
        return self._first_bar(text).get(MODULE) is not None

    def is_added(self) -> bool:
        return _holds(self.config, self._has_module)

    def update(self) -> list[Path]:
        """Bring our part of the style up to date, and return the changed files."""

        def change(text: str) -> str:
            return STYLE_BLOCK.sub(lambda block: block[0].replace(OLD_SELECTOR, SELECTOR), text)

        return [self._style] if _edit(self._style, change) else []

    def add(self) -> bool:
        definition = json.loads((folders.shipped("share") / "waybar/module.json").read_text())[MODULE]
        for key in ("exec", "on-click"):
            definition[key] = definition[key].replace("omabox", shlex.join(own_command()), 1)

        def change(text: str) -> str:
            if self._has_module(text):
                return text
            text = jsonc.insert_within(text, self._first_bar, ["modules-right"], f'"{MODULE}"')
            return jsonc.insert_first(text, self._first_bar(text), f'"{MODULE}": {json.dumps(definition)}')

        block = f"\n/* omabox */\n{(folders.shipped('share') / 'waybar/style.css').read_text()}/* end of omabox */\n"
        changed = _edit(self.config, change)
        # A new style.css would replace Waybar's default one.
        if self._style.is_file():
            changed |= _edit(self._style, lambda text: text if STYLE_BLOCK.search(text) else text + block)
        return changed

    def remove(self) -> bool:
        def change(text: str) -> str:
            if MODULE not in text:
                return text
            return jsonc.remove_all(text, lambda node: node.key == MODULE or node.kind == f'"{MODULE}"')

        return _edit(self.config, change) | _edit(self._style, lambda text: STYLE_BLOCK.sub("", text))


class ShellPlugin:
    name = "Omarchy's shell"
    afterwards = "run omarchy-restart-shell to see the change"

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self.config = Path.home() / ".config/omarchy/shell.json"
        self._folder = self.config.with_name("plugins") / PLUGIN

    @staticmethod
    def _without_our_entry(text: str) -> str:
        def is_our_entry(node: jsonc.Node) -> bool:
            name = node.get("id")
            return not node.key and name is not None and name.kind == f'"{PLUGIN}"'

        return jsonc.remove_all(text, is_our_entry) if PLUGIN in text else text

    def _has_our_entry(self, text: str) -> bool:
        return self._without_our_entry(text) != text

    def is_added(self) -> bool:
        return _holds(self.config, self._has_our_entry)

    def update(self) -> list[Path]:
        """Write those of the plugin's files that differ from this version's, and return them."""
        changed = []
        for source in (folders.shipped("share") / "omarchy").iterdir():
            copy, content = self._folder / source.name, source.read_bytes()
            if not copy.exists() or copy.read_bytes() != content:
                folders.replace_file(copy, content, 0o644)
                changed.append(copy)
        return changed

    def add(self) -> bool:
        entry = json.dumps({"id": PLUGIN, "command": shlex.join(own_command())})

        def change(text: str) -> str:
            if self._has_our_entry(text):
                return text
            return jsonc.insert_within(text, jsonc.parse, ["bar", "layout", "right"], entry)

        # The user's file wholly replaces Omarchy's, so a new one starts as a copy of that.
        stock = (self._root / "config/omarchy/shell.json").read_text() if self._root else ""
        changed = _edit(self.config, change, stock)
        self.update()
        return changed

    def remove(self) -> bool:
        changed = _edit(self.config, self._without_our_entry) | self._folder.is_dir()
        if self._folder.is_symlink():
            self._folder.unlink()
        folders.remove_tree(self._folder)
        return changed


Widget = WaybarModule | ShellPlugin


def widget_for_this_desktop() -> Widget | None:
    if (omarchy := find_omarchy()) and omarchy.version == 4:
        return ShellPlugin(omarchy.root)
    module = WaybarModule()
    return module if module.config.is_file() else None
