"""Registering omabox's MCP server with the agents that are installed, and taking it out again."""

import json
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from omabox.errors import OmaboxError
from omabox.guard.agents import codex, edits
from omabox.guard.agents.edits import BOM
from omabox.host.launcher import own_command
from omabox.system import folders
from omabox.text import jsonc

NAME = "omabox"
# Codex hands a server only the variables that are listed.
VARIABLES = [
    "DBUS_SESSION_BUS_ADDRESS",
    *(f"XDG_{name}" for name in ("RUNTIME_DIR", "CONFIG_HOME", "DATA_HOME", "STATE_HOME", "CACHE_HOME")),
]


def _is_ours(entry: object) -> bool:
    return isinstance(entry, dict) and NAME in str(entry) and entry.get("args", [])[-1:] == ["mcp"]


def _edit_claude_config(text: str, *, wanted: bool) -> str:
    program, *arguments = own_command()
    entry = json.dumps({"type": "stdio", "command": program, "args": [*arguments, "mcp"]})
    if not text.strip():
        text = "{}\n"
    root = jsonc.parse(text)
    servers = root.get("mcpServers")
    if root.kind != "{" or (servers and servers.kind != "{"):
        raise jsonc.Malformed(text, (servers or root).opens, "should start an object")
    present = servers.get(NAME) if servers else None
    if not present:
        member = f'"{NAME}": {entry}'
        added = jsonc.insert_first(text, servers or root, member if servers else f'"mcpServers": {{{member}}}')
        return added if wanted else text
    if wanted or not servers or not _is_ours(json.loads(text[present.opens : present.end])):
        return text
    text = jsonc.remove(text, root, servers) if len(servers.children) == 1 else jsonc.remove(text, servers, present)
    return "" if text == "{}\n" else text


def _edit_codex_config(text: str, *, wanted: bool) -> str:
    import tomlkit

    program, *arguments = own_command()
    document = tomlkit.parse(text.removeprefix(BOM))
    present = document.unwrap().get("mcp_servers", {}).get(NAME)
    if wanted and present is not None:
        return text
    if not wanted and not _is_ours(present):
        return text
    if wanted:
        entry = {"command": program, "args": [*arguments, "mcp"], "env_vars": VARIABLES}
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[NAME] = entry
    else:
        document["mcp_servers"].pop(NAME)
    written = tomlkit.dumps(document).replace("\r\n", "\n")
    written = written.rstrip("\n") + "\n" if written.strip() else ""
    return edits.in_style_of(text, written)


def _files() -> dict[str, tuple[Path, Callable[..., str]]]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return {"claude": (claude, _edit_claude_config), "codex": (codex.folder() / "config.toml", _edit_codex_config)}


def installed() -> list[str]:
    return [name for name, (path, _) in _files().items() if path.exists() or shutil.which(name)]


def _edited_files(*, wanted: bool) -> dict[Path, str]:
    """Return the new text of each file that must change."""
    changes = {}
    for agent in installed():
        path, edit = _files()[agent]
        before = edits.read(path) or ""
        try:
            if (wanted or NAME in before) and (after := edit(before, wanted=wanted)) != before:
                changes[path] = after
        except (ValueError, TypeError, AttributeError) as error:
            raise OmaboxError(f"{path} cannot be edited: {error}", hint=edits.FIX_FILE_HINT) from None
    return changes


def is_registered() -> bool:
    """Return whether each installed agent has the server already. One whose file cannot be read does not."""
    try:
        return not _edited_files(wanted=True)
    except OmaboxError:
        return False


def register(*, wanted: bool) -> list[Path]:
    """Add or remove the server in each installed agent, and return the changed files. All are checked first."""
    changes = _edited_files(wanted=wanted)
    for path, text in changes.items():
        if text or path.is_symlink():
            folders.replace_file(path, text.encode())
        else:
            path.unlink()
    return list(changes)
