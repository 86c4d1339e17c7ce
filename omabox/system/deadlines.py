"""The setting `deadline_factor`, which stretches omabox's own deadlines on a slow machine.

Write a deadline as `stretched(15.0)`, and pass the hint of its error through `naming_the_factor`. A timeout that a
caller can give, its default, and a pause are never stretched.

A process reads the setting once, and a box's server is given its keeper's. Every command loads this module, so it
imports nothing slow.
"""

import os

from omabox.errors import OmaboxError, UsageError
from omabox.system import base_folders

SETTING = "deadline_factor"
VARIABLE = "OMABOX_DEADLINE_FACTOR"
SMALLEST, LARGEST = 1, 100


def parse_factor(text: str, name: str = SETTING) -> float:
    """Return the factor that the text spells. An error calls it by `name`."""
    try:
        factor = float(text)
    except ValueError:
        factor = 0
    if not SMALLEST <= factor <= LARGEST:
        raise UsageError(
            f"{name} is {text!r}, which is not a number from {SMALLEST} to {LARGEST}",
            hint="write one such as 4, for deadlines that are four times as long",
        )
    return factor


def _from_variable() -> str:
    return os.environ.get(VARIABLE, "").strip()


def check_variable() -> None:
    """Raise if the environment variable is set to something that is not a factor."""
    if text := _from_variable():
        parse_factor(text, VARIABLE)


def _from_config_file() -> str:
    """Return the setting's value in config.toml as text, which is empty if it is not set or cannot be read."""
    path = base_folders.config_file()
    try:
        with open(path, "rb") as file:
            content = file.read()
    except OSError:
        return ""
    # Most files lack the setting, and need not wait for the parser to load. In UTF-16, each letter comes with a NUL.
    if SETTING.encode() not in content.replace(b"\0", b""):
        return ""

    import tomllib

    from omabox.text.text_files import decode_text

    try:
        return str(tomllib.loads(decode_text(content, path)).get(SETTING, ""))
    except (tomllib.TOMLDecodeError, OmaboxError):
        return ""


def _configured_factor() -> float:
    """Return the factor, or 1 for a bad value. `up` and `doctor` report that, and `down` and `config` still work."""
    try:
        return parse_factor(_from_variable() or _from_config_file() or "1")
    except UsageError:
        return 1.0


FACTOR = _configured_factor()


def stretched(seconds: float) -> float:
    """Return the length on this machine of a deadline that is `seconds` long on an ordinary one."""
    return seconds * FACTOR


def naming_the_factor(hint: str = "") -> str:
    """Return the hint for a stretched deadline that has passed, which ends by naming the setting."""
    advice = f"on a slow machine, raise the setting {SETTING}"
    return f"{hint}; {advice}" if hint else advice
