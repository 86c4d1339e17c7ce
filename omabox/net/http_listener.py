"""Where an HTTP server of omabox listens, and which requests it lets in. Boxes and web pages share loopback with it."""

import ipaddress
import re
import secrets
import socket
from collections.abc import Collection
from urllib.parse import urlsplit

from omabox.errors import OmaboxError, UsageError

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = ("localhost", LOOPBACK, "::1")


def parse_listen(text: str, default_port: int = 0) -> tuple[str, int]:
    """Return the host and port from HOST, PORT, HOST:PORT or an empty string."""
    found = re.fullmatch(r"(?:(\d{1,5})|(?:\[([\w:.]+)\]|([\w.-]+))(?::(\d{1,5}))?)?", text.strip(), re.ASCII)
    if not found or (port := int(found[1] or found[4] or default_port)) > 65535:
        raise UsageError(f"{text!r} is not an address to listen on", hint="write one such as 8080 or 192.0.2.7:8080")
    return found[2] or found[3] or LOOPBACK, port


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OmaboxError(f"cannot listen on {host}:{port}: {cause}", hint="choose another port") from None


def url_of(listener: socket.socket, hosts: Collection[str]) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = next(iter(hosts), LOOPBACK)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def path_is_token(path: str, token: str) -> bool:
    """Return whether a request's path, without its query, is the token. The comparison takes constant time."""
    given = path.partition("?")[0].strip("/")
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())


def objection(host: str, origin: str | None, allowed: Collection[str]) -> str | None:
    """Return why a request with these headers is refused, or None. Checking the Host stops DNS rebinding."""
    try:
        name = urlsplit(f"//{host}").hostname
        own_page = origin is None or urlsplit(origin).netloc.lower() == host.lower()
    except ValueError:
        return "the Host or the Origin is malformed"
    if name not in (*LOOPBACK_NAMES, *(each.lower() for each in allowed)):
        return f"the host {host[:100]!r} is not allowed"
    return None if own_page else "a page from elsewhere may not call this"
