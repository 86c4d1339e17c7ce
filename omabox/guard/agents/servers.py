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


def _for_claude(text: str, *, wanted: bool) -> str:
    program, *arguments = own_command()
    entry = json.dumps({"type": "stdio", "command": program, "args": [*arguments, "mcp"]})
    root = jsonc.parse(text := text if text.strip() else "{}\n")
    servers = root.get("mcpServers")
    if root.kind != "{" or (servers and servers.kind != "{"):
        raise jsonc.Malformed(text, (servers or root).opens, "should start an object")
    if not (present := servers and servers.get(NAME)):
        member = f'"{NAME}": {entry}'
        added = jsonc.insert_first(text, servers or root, member if servers else f'"mcpServers": {{{member}}}')
        return added if wanted else text
    if wanted or not servers or not _is_ours(json.loads(text[present.opens : present.end])):
        return text
    text = jsonc.remove(text, root, servers) if len(servers.children) == 1 else jsonc.remove(text, servers, present)
    return "" if text == "{}\n" else text


def _for_codex(text: str, *, wanted: bool) -> str:
    import tomlkit

    program, *arguments = own_command()
    document = tomlkit.parse(text.removeprefix(BOM))
    present = document.unwrap().get("mcp_servers", {}).get(NAME)
    if wanted == (present is not None) or not (wanted or _is_ours(present)):
        return text
    if wanted:
        entry = {"command": program, "args": [*arguments, "mcp"], "env_vars": VARIABLES}
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))[NAME] = entry
    else:
        document["mcp_servers"].pop(NAME)
    written = tomlkit.dumps(document).replace("\r\n", "\n")
    written = written.rstrip("\n") + "\n" if written.strip() else ""
    return BOM * text.startswith(BOM) + (written.replace("\n", "\r\n") if "\r\n" in text else written)


def _files() -> dict[str, tuple[Path, Callable[..., str]]]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return {"claude": (claude, _for_claude), "codex": (codex.folder() / "config.toml", _for_codex)}


def installed() -> list[str]:
    return [name for name, (path, _) in _files().items() if path.exists() or shutil.which(name)]


def register(*, wanted: bool) -> list[Path]:
    """Returns the files that changed. All are checked before any is."""
    changes = {}
    for path, edit in map(_files().__getitem__, installed()):
        before = edits.read(path) or ""
        try:
            if (wanted or NAME in before) and (after := edit(before, wanted=wanted)) != before:
                changes[path] = after
        except (ValueError, TypeError, AttributeError) as error:
            raise OmaboxError(f"{path} cannot be edited: {error}", hint="correct it; it was not changed") from None
    for path, text in changes.items():
        folders.replace_file(path, text.encode()) if text or path.is_symlink() else path.unlink()
    return list(changes)
