"""The address at which a person reaches a listener, as through a proxy. {port} stands for the listener's port."""

import re

from omabox.errors import UsageError

PORT = "{port}"
FORM = re.compile(r"https?://(?P<host>[\w.-]+|\[[0-9a-f:.]+\])(:(\d{1,5}|\{port\}))?/?", re.ASCII | re.IGNORECASE)


def host_of(url: str) -> str:
    """Return the host's name, which the listener must answer to. Raise if this is no such address."""
    found = FORM.fullmatch(url.strip())
    if not found:
        hint = "write one with no path, such as https://example.org or https://example.org:{port}"
        raise UsageError(f"{url!r} is not a public address", hint=hint)
    return found["host"].strip("[]")


def filled_in(url: str, port: int) -> str:
    return url.strip().rstrip("/").replace(PORT, str(port))
