"""config.toml: the user's defaults for the options of `up`."""

import re
from pathlib import Path
from typing import Any

from omabox.box.options.given import make_spec
from omabox.box.options.spec import Spec, options, shown
from omabox.errors import OmaboxError, UsageError
from omabox.system import folders
from omabox.text.text_files import read_text_file

KEYS = [name for name, option in options().items() if option.is_setting]


def path() -> Path:
    return folders.config() / "config.toml"


def _text() -> str:
    try:
        return read_text_file(path())
    except FileNotFoundError:
        return ""


def check_key(key: str) -> None:
    if key not in KEYS:
        raise UsageError(f"{key!r} is not a setting", hint=f"choose from {', '.join(KEYS)}")


def _parse(text: str) -> dict[str, Any]:
    if not text:
        return {}
    import tomllib

    try:
        stored = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise OmaboxError(
            f"{path()} is not valid TOML: {error}", hint='write lines such as size = "1280x800"'
        ) from None
    settings = {}
    for key, value in stored.items():
        try:
            check_key(key)
            settings[key] = options()[key].accept(str(value))
        except OmaboxError as error:
            found = re.search(rf"^[ \t\[\"']*{re.escape(key)}\b", text, re.MULTILINE)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise OmaboxError(f"{path()}, line {line}: {error.problem}", hint=error.hint) from None
    return settings


def load() -> dict[str, Any]:
    return _parse(_text())


def current() -> dict[str, Any]:
    """Return every setting as a user would write it, defaults included."""
    spec = Spec(**load())
    return {key: shown(key, getattr(spec, key)) for key in KEYS}


def store(key: str, value: str | None) -> None:
    """Set a key, or with None remove it. Comments and layout stay."""
    import tomlkit

    try:
        document = tomlkit.parse(_text())
    except tomlkit.exceptions.TOMLKitError as error:
        raise OmaboxError(f"{path()} is not valid TOML: {error}", hint="edit that line of the file") from None
    if value is not None or key not in document:
        check_key(key)
    if value is None:
        document.pop(key, None)
    else:
        document[key] = shown(key, options()[key].accept(value))
    text = tomlkit.dumps(document)
    if (stored := _parse(text)).get("size") != "host":
        make_spec(stored, {})
    folders.replace_file(path(), text.encode(), 0o644)
