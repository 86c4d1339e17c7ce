"""What an isolated box may reach, and which of a box's ports the host may."""

import ipaddress
import re
from collections.abc import Iterable

from omabox.actions.network import PROXY_PORT
from omabox.errors import UsageError

LABEL = r"[a-z0-9_]([a-z0-9_-]{0,61}[a-z0-9])?"


def parse_port(text: str) -> int:
    if not re.fullmatch("[0-9]{1,5}", text) or not 1 <= int(text) <= 65535:
        raise UsageError(f"{text!r} is not a port", hint="use 1 to 65535")
    return int(text)


def is_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def _split(target: str) -> tuple[str, str]:
    """Split a target into a host and a port, either of which may be empty."""
    if target.isdecimal():
        return "", target
    found = re.fullmatch(r"\[(.*)\](?::(.*))?|([^:]*):([^:]*)", target)
    if not found:
        return target, ""
    return found[1] or found[3] or "", found[2] or found[4] or ""


def parse_target(text: str) -> str:
    """Validate and normalise a port, or a domain, `*.domain` or address with an optional port."""
    host, port = _split(text.strip().lower())
    if "/" not in text and port and host in ("", "localhost", "127.0.0.1", "::1"):
        number = parse_port(port)
        if number < 1024 or number == PROXY_PORT:
            raise UsageError(f"a box cannot pass on port {port}", hint=f"use one from 1024 up, other than {PROXY_PORT}")
        return str(number)
    host = host.removesuffix(".")
    if not host.isascii():
        host = ".".join(
            label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in host.split(".")
        )
    if "/" in text or not (is_address(host) or re.fullmatch(rf"(\*\.{LABEL}\.)?({LABEL}\.)*{LABEL}", host)):
        raise UsageError(
            f"{text!r} is not a port or a domain", hint="write 8081, example.org, '*.example.org' or example.org:443"
        )
    return (f"[{host}]" if ":" in host else host) + (f":{parse_port(port)}" if port else "")


def parse_targets(values: Iterable[str | int]) -> list[str]:
    return list(dict.fromkeys(parse_target(part) for value in values for part in str(value).split(",")))


def parse_publish(text: str) -> str:
    outer, _, inner = text.strip().partition(":")
    return f"{parse_port(outer)}:{parse_port(inner or outer)}"


def ports_of(targets: Iterable[str]) -> list[int]:
    return [int(target) for target in targets if target.isdecimal()]


def check_no_loop(targets: Iterable[str], published: Iterable[str]) -> None:
    if both := set(ports_of(targets)) & {int(pair.partition(":")[2]) for pair in published}:
        problem = f"port {next(iter(both))} of the box cannot both lead to the host and be published"
        raise UsageError(problem, hint="use another port for one of the two")


def allows(targets: Iterable[str], host: str, port: int) -> bool:
    return any(
        allowed_port in ("", str(port)) and (host == pattern or (pattern[0] == "*" and host.endswith(pattern[1:])))
        for pattern, allowed_port in map(_split, targets)
        if pattern
    )


def covers(targets: list[str], target: str) -> bool:
    """Return whether `targets` allow everything that `target` does."""
    host, port = _split(target)
    return target in targets or bool(host and allows(targets, host, int(port or 0)))
