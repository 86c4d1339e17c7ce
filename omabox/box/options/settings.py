"""config.toml: the user's defaults for `up`, how to reach them when they are away, and how slow the machine is."""

import re
from pathlib import Path
from typing import Any

from omabox.box.options import notify_settings
from omabox.box.options.given import make_spec
from omabox.box.options.notify_settings import NotifySettings
from omabox.box.options.spec import Spec, options, shown
from omabox.errors import OmaboxError, UsageError
from omabox.host.caller import agent_session, require_person
from omabox.system import base_folders, deadlines, folders
from omabox.text.text_files import read_text_file

UP_KEYS = [name for name, option in options().items() if option.is_setting]
KEYS = [*UP_KEYS, *notify_settings.KEYS, deadlines.SETTING]
HIDDEN = "(set, and hidden from agents)"


def path() -> Path:
    return Path(base_folders.config_file())


def _text() -> str:
    try:
        return read_text_file(path())
    except FileNotFoundError:
        return ""


def check_key(key: str) -> None:
    if key not in KEYS:
        raise UsageError(f"{key!r} is not a setting", hint=f"choose from {', '.join(KEYS)}")


def _accept(key: str, value: object) -> Any:
    if key == deadlines.SETTING:
        factor = deadlines.parse_factor(str(value))
        return int(factor) if factor.is_integer() else factor
    return options()[key].accept(str(value)) if key in UP_KEYS else notify_settings.accept(key, value)


def _for_up(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key in UP_KEYS}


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
            settings[key] = _accept(key, value)
        except OmaboxError as error:
            found = re.search(rf"^[ \t\[\"']*{re.escape(key)}\b", text, re.MULTILINE)
            line = text.count("\n", 0, found.start() if found else 0) + 1
            raise OmaboxError(f"{path()}, line {line}: {error.problem}", hint=error.hint) from None
    return settings


def load() -> dict[str, Any]:
    """Return the stored defaults for `up`."""
    return _for_up(_parse(_text()))


def notifying() -> NotifySettings:
    return NotifySettings(**{key: value for key, value in _parse(_text()).items() if key in notify_settings.KEYS})


def current() -> dict[str, Any]:
    """Return every setting as a user would write it, defaults included."""
    spec, notify = Spec(**load()), notifying()
    # The command may name a topic or a hook, from which an agent could read the links.
    if notify.notify_command and agent_session() is not None:
        notify.notify_command = HIDDEN
    for_up = {key: shown(key, getattr(spec, key)) for key in UP_KEYS}
    for_notifying = {key: getattr(notify, key) for key in notify_settings.KEYS}
    return for_up | for_notifying | {deadlines.SETTING: _parse(_text()).get(deadlines.SETTING, 1)}


def store(key: str, value: str | None) -> None:
    """Set a key, or with None remove it. Comments and layout stay."""
    import tomlkit

    # These decide who gets the links that take over and approve.
    if key in notify_settings.KEYS:
        require_person(f"changing {key}")
    try:
        document = tomlkit.parse(_text())
    except tomlkit.exceptions.TOMLKitError as error:
        raise OmaboxError(f"{path()} is not valid TOML: {error}", hint="edit that line of the file") from None
    if value is not None or key not in document:
        check_key(key)
    if value is None:
        document.pop(key, None)
    elif key in UP_KEYS:
        document[key] = shown(key, _accept(key, value))
    else:
        document[key] = _accept(key, value)
    text = tomlkit.dumps(document)
    stored = _parse(text)
    if stored.get("size") != "host":
        make_spec(_for_up(stored), {})
    is_private = "notify_command" in stored
    folders.replace_file(path(), text.encode(), 0o600 if is_private else 0o644, keeps_mode=not is_private)
