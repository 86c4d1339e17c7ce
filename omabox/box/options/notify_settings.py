"""The settings for reaching a person who is away from the desktop."""

import re
from collections.abc import Callable

from msgspec import Struct

from omabox.actions.values import parse_duration
from omabox.errors import UsageError

LONGEST_TIMEOUT = 120
MOST_PORTS = 1000


class NotifySettings(Struct):
    """Each value is as the user wrote it."""

    # A shell line, run when an agent asks for a person or for approval.
    notify_command: str | None = None
    notify_timeout: str = "15s"
    # Where the link that the command gets listens, and the address at which the person reaches that.
    notify_listen: str | None = None
    notify_url: str | None = None


KEYS = NotifySettings.__struct_fields__


def listen_addresses(text: str) -> tuple[str, range]:
    """Return the host and the ports of an address to listen on, whose port may be a range such as 7800-7809."""
    from omabox.net import http_listener

    ranged = re.fullmatch(r"((?:.*:)?\d{1,5})-(\d{1,5})", text.strip(), re.ASCII)
    host, first = http_listener.parse_listen(ranged[1] if ranged else text)
    last = int(ranged[2]) if ranged else first
    if ranged and not 0 < first <= last <= min(first + MOST_PORTS - 1, 65535):
        raise UsageError(f"{text!r} is not a range of up to {MOST_PORTS} ports", hint="write one such as 7800-7809")
    return host, range(first, last + 1)


def _check_command(text: str) -> None:
    if "\0" in text:
        raise UsageError("a command cannot hold a NUL character", hint="remove it")


def _check_timeout(text: str) -> None:
    if not 0 < parse_duration(text) <= LONGEST_TIMEOUT:
        raise UsageError(f"{text!r} is not above 0 and at most {LONGEST_TIMEOUT}s", hint="write a time such as 15s")


def _check_url(text: str) -> None:
    from omabox.net import public_url

    public_url.host_of(text)


CHECKS: dict[str, Callable[[str], object]] = {
    "notify_command": _check_command,
    "notify_timeout": _check_timeout,
    "notify_listen": listen_addresses,
    "notify_url": _check_url,
}


def accept(key: str, value: object) -> str:
    """Check a setting's value, and return it without stray spaces."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if not isinstance(value, str) and (key == "notify_command" or not is_number):
        raise UsageError(f"{key} is not a string", hint=f'write {key} = "..."')
    text = str(value).replace("\r\n", "\n").strip()
    if not text:
        raise UsageError(f"{key} is empty", hint=f"remove it with `omabox config {key} --unset`")
    CHECKS[key](text)
    return text
