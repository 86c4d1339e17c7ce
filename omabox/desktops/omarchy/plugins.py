"""A plugin for Omarchy 4's shell, as `--plugin` names it."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from omabox.errors import OmaboxError


class Manifest(msgspec.Struct, rename="camel"):
    schema_version: Literal[1]
    id: str
    name: str
    version: str | int | float
    kinds: list[str]
    entry_points: dict[str, str]


class Plugin(NamedTuple):
    id: str
    kinds: list[str]
    folder: Path


def read_plugin(folder: Path) -> Plugin:
    """Read a plugin's manifest, and refuse a bad one. The shell would skip such a plugin silently."""
    path, hint = folder / "manifest.json", "see `omarchy plugin validate`"
    try:
        manifest = msgspec.json.decode(path.read_bytes(), type=Manifest)
    except FileNotFoundError:
        raise OmaboxError(f"{folder} has no manifest.json", hint="give --plugin the plugin's own folder") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise OmaboxError(f"{path}: {error}", hint=hint) from None
    if not re.fullmatch(r"(?!omarchy\.|.*\.\.)[A-Za-z0-9][A-Za-z0-9._-]*", manifest.id):
        raise OmaboxError(f"{path}: the id {manifest.id!r} is malformed or reserved", hint=hint)
    if not manifest.kinds or not manifest.entry_points:
        raise OmaboxError(f"{path} has no kind or no entry point", hint=hint)
    return Plugin(manifest.id, manifest.kinds, folder)
